import type { Allocation } from '../gpu/allocation.js';
import { isBufferArgument, type Records } from '../gpu/buffer-arguments.js';
import { STORAGE_USAGE, Usage, whole, writeBytes } from '../gpu/buffers.js';
import { captureErrors } from '../gpu/failures.js';
import { Recording } from '../gpu/recording.js';
import { Transients } from '../gpu/transients.js';
import { MATRIX_BYTES } from '../packing/matrices.js';
import { needsDoublePrecision } from '../packing/precision.js';
import type { Chunk } from '../primitives/journal.js';
import { checkIntegers, checkUpdate, readInstances } from './arguments.js';
import { Edits } from './edits.js';
import { DRIVEN } from './layout.js';
import type { MeshTable } from './meshes.js';
import { Order } from './order.js';
import { Partition } from './partition.js';
import { Roster } from './roster.js';
import { Slots } from './slots.js';
import type { Instances, InstanceUpdate } from './types.js';
import { Wear } from './wear.js';

/** Memory that edits and sorts no longer need is freed once in this many culls. */
const TRIM_CULLS = 64;
/** Edits that pile up with no cull are folded once they pass both this and twice the capacity. */
const LEAST_BACKLOG = 65536;

/** What is remembered by id, and must not outlast its removal. */
interface History {
  readonly isEmpty: boolean;
  forget(recording: Recording, ids: readonly Chunk[]): void;
}

/** A culler's instances. The CPU checks the calls and hands out places; the GPU does the rest. */
export class Scene {
  readonly capacity: number;
  readonly meshes: MeshTable;
  readonly roster: Roster;
  readonly slots: Slots;
  /** Rises at each cull that follows edits. */
  version = 0;
  history?: History;
  readonly #allocation: Allocation;
  readonly #transients: Transients;
  readonly #edits: Edits;
  readonly #order: Order;
  readonly #wear: Wear;
  readonly #meshSlots: Partition;
  /** The meshes that have taken places since edits were last applied, with how many they had. */
  readonly #grown = new Map<number, number>();
  #sentSlotsVersion = -1;
  #edited = false;
  /** The caller's matrices, if it drives the instances, and ours. */
  #driven?: Records;
  #own?: Records;
  /** Our matrices may be in the caller's bind groups or encoders, and so must stay. */
  #ownIsOut = false;

  constructor(device: GPUDevice, allocation: Allocation, capacity: number, meshes: MeshTable) {
    this.capacity = capacity;
    this.meshes = meshes;
    this.roster = new Roster(capacity, meshes.count);
    this.slots = new Slots(device, allocation, capacity, meshes);
    this.#allocation = allocation;
    this.#transients = new Transients(device);
    this.#edits = new Edits(device, capacity, (action) => allocation.guard(action));
    this.#wear = new Wear(this.roster);
    this.#order = new Order(this.#transients, this.slots, this.roster, this.#wear);
    // The end of a mesh's slots has a rank too, so it must be a slot.
    this.#meshSlots = new Partition(meshes.count, this.slots.layout.slotCount - 1, 1, 0);
  }

  /** Where every id's matrix is, for use outside the scene. */
  lendMatrices(): Records {
    if (this.#driven) return this.#driven;
    const own = this.#ownMatrices();
    // Whoever asks first may read it before any cull.
    if (!this.#ownIsOut && this.#edits.matrices.length > 0)
      this.#submit((recording) => this.#edits.matrices.scatter(recording, whole(own.buffer)));
    this.#ownIsOut = true;
    return own;
  }

  set(instances: Instances): void {
    const { count, driven } = readInstances(instances, this.capacity, this.meshes.count);
    const { matrices, meshIds, layers } = instances;
    const uploaded = isBufferArgument(matrices)
      ? undefined
      : {
          matrices,
          precise: this.#followPrecision(matrices),
          target: this.#ownIsOut ? undefined : this.#ownMatrices().buffer,
        };
    this.#driven = driven;
    this.roster.load(count, meshIds);
    this.#edits.load(
      { meshIds: this.roster.meshOf, count, base: this.#entryBase },
      layers,
      uploaded,
    );
    if (driven && this.#own && !this.#ownIsOut) {
      this.#allocation.disown(this.#own.buffer).destroy();
      this.#own = undefined;
    }
    this.#order.abandon();
    this.#wear.noteLoaded();
    this.#edited = true;
  }

  /** Returns the meshes that may have gained instances. */
  update(update: InstanceUpdate): ReadonlySet<number> | undefined {
    checkUpdate(update, this.roster, this.#driven, this.capacity);
    const { ids, matrices, meshIds, layers } = update;
    if (ids.length === 0) return undefined;
    // A buffer of theirs may be what failed, and no cull will follow.
    if (this.#allocation.failure) this.#edits.destroy();
    let mayRelocate = true;
    if (matrices) {
      const precise = this.#followPrecision(matrices);
      this.#ownMatrices();
      mayRelocate = !this.#wear.movers.note(ids, this.roster.inUse) || meshIds !== undefined;
      this.#wear.noteEdits(ids.length);
      this.#edits.move(ids, matrices, precise);
    }
    const gained = mayRelocate ? this.#relocate(update) : undefined;
    if (layers) this.#edits.relayer(ids, layers);
    this.#noteEdit();
    return gained;
  }

  remove(ids: ArrayLike<number>): void {
    checkIntegers('ids', ids, 0, this.capacity - 1);
    if (ids.length === 0) return;
    const removed = new Uint32Array(ids.length);
    let count = 0;
    for (let i = 0; i < ids.length; i++) {
      if (!this.roster.has(ids[i])) continue;
      this.roster.remove(ids[i]);
      removed[count++] = ids[i];
    }
    this.#edits.relocate(removed.subarray(0, count), new Uint32Array(2 * count));
    if (this.history?.isEmpty === false)
      this.#edits.removed.append(removed.subarray(0, count), new Uint32Array(count));
    this.#wear.noteEdits(count);
    this.#noteEdit();
  }

  /** Applies the edits and a share of any sort, in submits of ours: an abandoned encoder loses none. */
  beginCull(views: number): void {
    const { roster } = this;
    const order = this.#order;
    this.#applyEdits(order.isReady);
    if (this.#edited) this.version++;
    this.#edited = false;

    const holes = roster.placeCount - roster.count;
    const isCrowded = 2 * holes > this.#meshSlots.total - roster.count;
    const isWorn = this.#wear.isDue(views);
    if (!this.#driven && roster.count > 0 && (order.isUnderWay || isWorn || isCrowded)) {
      order.step(this.#ownMatrices());
    }
    if (this.#wear.clock % TRIM_CULLS > 0) return;
    this.#edits.trim();
    order.trim();
  }

  /** Makes the boxes of driven instances, from their matrices as they are when the commands run. */
  recordDriven(recording: Recording): void {
    // All ids, as more may be added before then.
    if (this.#driven) this.slots.makeBoxes(recording, this.#driven, this.#driven.count, true);
  }

  destroy(): void {
    this.#edits.destroy();
    this.#order.destroy();
    this.#transients.clear();
  }

  /** An id's entry is its mesh plus this. */
  get #entryBase(): number {
    return this.#driven ? DRIVEN + 1 : 1;
  }

  #ownMatrices(): Records {
    const count = this.capacity;
    return (this.#own ??= {
      buffer: this.#allocation.create(
        'matrices',
        count * MATRIX_BYTES,
        STORAGE_USAGE | Usage.VERTEX,
      ),
      offset: 0,
      stride: MATRIX_BYTES,
      count,
    });
  }

  /** Says whether translations have low parts. Once they do, they always will. */
  #followPrecision(matrices: ArrayLike<number>): boolean {
    if (!this.slots.translationLows && needsDoublePrecision(matrices)) this.slots.makeLows();
    return this.slots.translationLows !== undefined;
  }

  /** Gives a new place to each id that is added or changes its mesh. */
  #relocate({ ids, meshIds, layers }: InstanceUpdate): Set<number> {
    const { roster } = this;
    const gained = new Set<number>();
    const relocated = new Uint32Array(ids.length);
    const values = new Uint32Array(2 * ids.length);
    const added: number[] = [];
    let count = 0;
    for (let i = 0; i < ids.length; i++) {
      const id = ids[i];
      const isNew = !roster.has(id);
      const mesh = meshIds ? meshIds[i] : isNew ? 0 : roster.meshOf[id];
      if (!isNew && mesh === roster.meshOf[id]) continue;
      if (isNew && !layers) added.push(id);
      if (!this.#grown.has(mesh)) this.#grown.set(mesh, roster.places[mesh]);
      gained.add(mesh);
      values[2 * count] = this.#entryBase + mesh;
      values[2 * count + 1] = roster.place(id, mesh);
      relocated[count++] = id;
    }
    this.#edits.relocate(relocated.subarray(0, count), values.subarray(0, 2 * count));
    this.#edits.relayer(added);
    if (count > 0) this.#wear.noteEdits(count, count);
    return gained;
  }

  #noteEdit(): void {
    this.#edited = true;
    for (const journal of this.#edits.journals) {
      if (journal.length > Math.max(2 * this.capacity, LEAST_BACKLOG))
        this.#submit((recording) => journal.fold(recording));
    }
  }

  #submit(record: (recording: Recording) => unknown): void {
    this.#allocation.guard(() => {
      const recording = new Recording(this.#transients);
      record(recording);
      recording.submit();
    });
  }

  #applyEdits(finishSort: boolean): void {
    const edits = this.#edits;
    if (!finishSort && edits.isEmpty) return;
    const { slots, roster } = this;
    slots.precise = !this.#driven && slots.translationLows !== undefined;
    const matrices = this.#driven ? undefined : this.#own;
    const sorts = finishSort || edits.hasLoad || roster.placeCount > this.#meshSlots.total;
    const isRelaid = this.#laySlotsOut(sorts);

    this.#submit((recording) => {
      this.#sendMeshSlots(recording.device);
      const { moved, relocated, relayered } = edits.record(
        recording,
        slots,
        matrices && whole(matrices.buffer),
      );
      if (sorts) this.#order.finish(recording, matrices);
      if (isRelaid) slots.clear(recording);
      slots.fill(recording, isRelaid ? roster.idEnd : [...relocated, ...relayered]);
      if (matrices)
        slots.makeBoxes(recording, matrices, isRelaid ? roster.idEnd : [...moved, ...relocated]);
      slots.fit(recording);
    });
    if (edits.removed.length > 0) {
      // Apart from the edits, which a view's failed buffer must not take with it.
      void captureErrors(this.#transients.device, () => {
        const recording = new Recording(this.#transients);
        this.history!.forget(recording, edits.removed.seal());
        recording.submit();
      });
    }
    edits.clear();
  }

  /** Gives each mesh slots for its places, and says whether any instance's slot has moved. */
  #laySlotsOut(sorts: boolean): boolean {
    const parts = this.#meshSlots;
    const occupied = [...this.#grown]
      .filter(([, before]) => before > 0)
      .map(([mesh]) => [mesh, parts.firstOf(mesh)]);
    if (sorts) {
      this.roster.closeHoles();
      parts.share(this.roster.places, { keepTail: true });
    }
    const changed = parts.fit(this.roster.places, this.#grown.keys());
    this.#grown.clear();
    return (
      sorts || changed === 'all' || occupied.some(([mesh, first]) => parts.firstOf(mesh) !== first)
    );
  }

  #sendMeshSlots(device: GPUDevice): void {
    const { version, bounds } = this.#meshSlots;
    if (version !== this.#sentSlotsVersion)
      writeBytes(device, this.slots.resources.mesh_slots.buffer, 0, bounds);
    this.#sentSlotsVersion = version;
  }
}
