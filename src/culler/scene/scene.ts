import type { CullError } from '../../errors.js';
import { isBufferArgument, type Records } from '../../gpu/buffer-arguments.js';
import type { Recording } from '../../gpu/recording.js';
import { needsDoublePrecision } from '../../validate/precision.js';
import { badArgument } from '../../validate/arguments.js';
import { FEW_ITEMS } from '../../gpu/primitives/spatial-sort.js';
import { checkIntegers, checkRemoval, checkUpdate, readInstances } from './arguments.js';
import { Drives, recordDrive } from './drives.js';
import { CLUSTER_SIZE, type Sizes } from './layout.js';
import type { CheckedMesh } from './mesh-arguments.js';
import type { MeshTable } from './meshes.js';
import { Roster } from './roster.js';
import type { Slots } from './slots.js';
import { type Memory, Storage } from './storage.js';
import type { DriveOptions, Instances, InstanceUpdate } from './types.js';
import { entryBase, type History, Upkeep } from './upkeep.js';
import { Wear } from './wear.js';

/** A run of driven ids that could spoil this share of the clusters is sorted out of them at once. */
const SPOILT_SHARE = 1 / 8;

/** What reads the scene's boxes outside a cull. */
export interface SceneReader {
  /** Edits to about this many boxes are about to be applied. */
  beforeChange(boxes: number): void;
  beforeDestroy(error: CullError): void;
}

/** A culler's instances. The CPU checks the calls and hands out places; the GPU does the rest. */
export class Scene {
  sizes: Sizes;
  readonly meshes: MeshTable;
  readonly roster = new Roster();
  readonly drives = new Drives();
  readonly wear = new Wear(this.roster);
  readonly storage: Storage;
  readonly readers = new Set<SceneReader>();
  history?: History;
  /** Rises whenever edits are applied. */
  version = 0;
  /** Some id may have other layers than the default. */
  hasLayers = false;
  readonly #memory: Memory;
  readonly #upkeep: Upkeep;
  #isEdited = true;
  #changedBoxes = 0;
  /** All that the caller's buffer holds, if the matrices are there. */
  #borrowed?: Records;
  /** Our matrices may be in the caller's bind groups or encoders, and so must stay. */
  #ownIsOut = false;
  #isLent = false;

  constructor(memory: Memory, sizes: Sizes, meshes: MeshTable) {
    this.sizes = sizes;
    this.meshes = meshes;
    this.storage = new Storage(memory, sizes);
    this.#memory = memory;
    this.#upkeep = new Upkeep(this, sizes);
    this.resize(sizes);
  }

  get slots(): Slots {
    return this.#upkeep.slots;
  }

  get borrowed(): Records | undefined {
    const held = this.#borrowed;
    return held && { ...held, count: Math.min(held.count, this.sizes.capacity) };
  }

  /** How many instances can change with no call. */
  get drivenCount(): number {
    if (this.#borrowed) return this.roster.count;
    return this.drives.active.reduce((sum, { count }) => sum + count, 0);
  }

  /** Follows the storage to other sizes, which hold all that is in use. */
  resize(sizes: Sizes): void {
    this.sizes = sizes;
    // Edits that wait may name ids that no longer fit.
    if (this.roster.idEnd > sizes.capacity) this.#upkeep.sortAfresh({ load: true });
    this.meshes.resize(sizes);
    this.roster.resize(sizes);
    this.wear.movers.resize(this.roster.inUse.length);
    this.#upkeep.resize(sizes);
    this.#isEdited = true;
  }

  /** Where every id's matrix is, for use outside the scene. */
  lendMatrices(): Records {
    if (this.#borrowed) return this.borrowed!;
    const own = this.storage.instances.makeMatrices();
    // Whoever asks first may read it before any cull.
    if (!this.#isLent) this.storage.showMatrices(own);
    this.#isLent = this.#ownIsOut = true;
    return own;
  }

  /** Adds, replaces or removes a mesh. */
  putMesh(id: number, mesh: CheckedMesh | undefined): void {
    const instances = this.roster.counts[id];
    if (instances > 0 && mesh!.box !== this.meshes.list[id]!.box) {
      this.#upkeep.rebounded.add(id);
      this.#changedBoxes += instances;
    }
    if (!mesh) this.#upkeep.meshSlots.release(id);
    this.meshes.put(id, mesh);
    this.#isEdited = true;
  }

  set(given: Instances): void {
    const { count, counts, borrowed } = readInstances(given, this);
    const { matrices, meshIds, layers, bounds } = given;
    const { storage } = this;
    const { instances } = storage;
    const own = isBufferArgument(matrices) ? undefined : instances.makeMatrices();
    const uploaded = own && {
      matrices: matrices as ArrayLike<number>,
      precise: this.#followPrecision(matrices as ArrayLike<number>),
      target: this.#ownIsOut || !storage.isConfirmed ? undefined : own.buffer,
    };
    if (bounds) instances.makeBounds();
    this.#borrowed = borrowed;
    this.hasLayers = layers !== undefined;
    this.roster.load(count, meshIds, counts);
    storage.dropKept();
    storage.edits.load({ layers, bounds }, uploaded);
    if (borrowed && !this.#ownIsOut) instances.dropMatrices();
    this.#upkeep.sortAfresh({ load: true });
    this.wear.noteLoaded();
    this.#noteEdit(this.sizes.capacity);
  }

  /** Returns the meshes that have gained instances. */
  update(update: InstanceUpdate): readonly number[] | undefined {
    checkUpdate(update, this);
    const { ids, matrices, meshIds, layers, bounds } = update;
    if (ids.length === 0) return undefined;
    const { edits, instances } = this.storage;
    // A buffer of theirs may be what failed, and no cull will follow.
    if (this.#memory.allocation.failure) edits.destroy();
    const precise = matrices !== undefined && this.#followPrecision(matrices);
    if (matrices) instances.makeMatrices();
    if (bounds) instances.makeBounds();

    let mayRelocate = true;
    if (matrices || bounds !== undefined) {
      mayRelocate = !this.wear.movers.note(ids, this.roster) || meshIds !== undefined;
      this.wear.noteEdits(ids.length);
    }
    if (matrices) edits.move(ids, matrices, precise);
    const gained = mayRelocate ? this.#relocate(update) : undefined;
    if (layers) edits.relayer(ids, layers);
    if (bounds !== undefined && instances.bounds) edits.rebound(ids, bounds ?? undefined);
    this.hasLayers ||= layers !== undefined;
    this.#noteEdit(ids.length);
    return gained;
  }

  remove(ids: ArrayLike<number>): void {
    checkIntegers('ids', ids, 0, this.sizes.capacity - 1);
    checkRemoval(ids, this.drives);
    if (ids.length === 0) return;
    const removed = this.roster.remove(ids);
    this.storage.edits.remove(removed, { isRemembered: this.history?.isEmpty === false });
    this.wear.noteEdits(removed.length);
    this.#noteEdit(removed.length);
  }

  /** Returns what ends it. */
  drive(options: DriveOptions): () => void {
    const { roster, drives, wear } = this;
    if (this.#borrowed)
      throw badArgument(
        'all ids are driven already, by the buffer of setInstances; pass that an array first',
      );
    const drive = drives.read(options, roster, this.sizes.capacity);
    const { instances } = this.storage;
    if (
      [drive.matrices, drive.bounds, drive.layers].some(
        (part) => part && part.buffer === instances.matrices?.buffer,
      )
    )
      throw badArgument(
        'a buffer is culler.matrixBuffer, which driven ids are copied to; use one of your own',
      );
    const { count } = drive;
    if (count === 0) return () => {};
    if (drive.bounds) instances.makeBounds();
    drives.begin(drive);
    // Commands that are still to run will copy to them.
    this.#ownIsOut = true;
    this.hasLayers ||= drive.layers !== undefined;
    wear.noteStrays(count);
    if (roster.count > FEW_ITEMS && count * CLUSTER_SIZE > roster.count * SPOILT_SHARE)
      this.#upkeep.sortAfresh({ load: false });
    this.#noteEdit(count);
    return () => {
      if (!drives.release(drive)) return;
      wear.noteEdits(count, count);
      this.#changedBoxes += count;
      this.#isEdited = true;
    };
  }

  applyEdits(): void {
    if (!this.#isEdited && !this.storage.isBehind) return;
    for (const reader of this.readers) reader.beforeChange(this.#changedBoxes);
    this.#upkeep.apply();
    this.version++;
    this.#isEdited = false;
    this.#changedBoxes = 0;
  }

  /** Applies the edits, and a share of any sort. */
  beginCull(views: number): void {
    this.applyEdits();
    if (this.#upkeep.isSortReady) this.#upkeep.apply();
    this.#upkeep.advance(views);
  }

  /** Gives what records the reading of the instances that are driven now. */
  drivenReader(): ((recording: Recording) => void) | undefined {
    const { slots, borrowed } = this;
    // All ids, as more may be added before the commands run.
    const runs = borrowed
      ? [{ first: 0, count: borrowed.count, matrices: borrowed }]
      : this.drives.active.slice();
    const kept = borrowed ? undefined : slots.instances.matrices;
    if (runs.length === 0) return undefined;
    return (recording) => runs.forEach((run) => recordDrive(recording, slots, run, kept));
  }

  destroy(error: CullError): void {
    for (const reader of this.readers) reader.beforeDestroy(error);
    this.#upkeep.destroy();
    this.storage.destroy();
  }

  /** Says whether translations have low parts. Once they do, they always will. */
  #followPrecision(matrices: ArrayLike<number>): boolean {
    const { instances } = this.storage;
    if (!instances.translationLows && needsDoublePrecision(matrices)) instances.makeLows();
    return instances.translationLows !== undefined;
  }

  #relocate({ ids: given, matrices, meshIds, layers, bounds }: InstanceUpdate): readonly number[] {
    const { edits, instances } = this.storage;
    const { ids, values, added, gained } = this.roster.relocate(given, meshIds, entryBase(this));
    edits.relocate(ids, values);
    edits.placesNeedBoxes ||= !matrices && ids.length > 0;
    // An id that is used again starts with the defaults.
    if (!layers && this.hasLayers) edits.relayer(added);
    if (bounds === undefined && instances.bounds) edits.rebound(added);
    if (ids.length > 0) this.wear.noteEdits(ids.length, ids.length);
    return gained;
  }

  #noteEdit(boxes: number): void {
    this.#isEdited = true;
    this.#changedBoxes += boxes;
    this.storage.boundBacklog();
  }
}
