import type { Records } from '../../gpu/buffer-arguments.js';
import { writeBytes } from '../../gpu/buffers.js';
import type { Recording } from '../../gpu/recording.js';
import type { Chunk } from '../../gpu/primitives/journal.js';
import type { Drives } from './drives.js';
import type { Touched } from './edits.js';
import { DRIVEN, type Sizes } from './layout.js';
import { MeshSlots } from './mesh-slots.js';
import { MESH_BYTES, type MeshTable } from './meshes.js';
import { Order } from './order.js';
import type { Roster } from './roster.js';
import { type Ids, Slots } from './slots.js';
import type { Storage } from './storage.js';
import type { Wear } from './wear.js';

/** Memory that edits and sorts no longer need is freed once in this many culls. */
const TRIM_CULLS = 64;
/** When more meshes than this change their bounds, one pass over all ids is cheaper. */
const FEW_MESHES = 16;

/** What is remembered by id, and must not outlast its removal. */
export interface History {
  readonly isEmpty: boolean;
  forget(recording: Recording, ids: readonly Chunk[]): void;
}

/** What the calls have left for the GPU to follow. */
interface SceneState {
  readonly meshes: MeshTable;
  readonly roster: Roster;
  readonly drives: Drives;
  readonly wear: Wear;
  readonly storage: Storage;
  /** Set if all matrices are in a buffer of the caller's. */
  readonly borrowed: Records | undefined;
  readonly history?: History;
}

/** An id's entry is its mesh plus this. */
export const entryBase = ({ borrowed }: SceneState): number => (borrowed ? DRIVEN + 1 : 1);

/** Brings the GPU's scene up to date, in submits of ours: an abandoned encoder loses nothing. */
export class Upkeep {
  slots: Slots;
  /** The meshes whose bounds have changed. */
  readonly rebounded = new Set<number>();
  readonly meshSlots: MeshSlots;
  readonly #scene: SceneState;
  readonly #order: Order;
  #loads = false;
  #sorts = false;

  constructor(scene: SceneState, sizes: Sizes) {
    const { storage, roster, wear } = scene;
    this.slots = new Slots(storage.instances, storage.meshes, false);
    this.#scene = scene;
    this.#order = new Order(storage.transients, roster, wear);
    this.meshSlots = new MeshSlots(roster, sizes);
  }

  /** Only the end of a sort is left, which `apply` runs. */
  get isSortReady(): boolean {
    return this.#order.isReady;
  }

  resize(sizes: Sizes): void {
    // Its working space has the old size.
    if (sizes.capacity !== this.slots.instances.capacity) this.#order.destroy();
    this.meshSlots.follow(sizes);
  }

  /** Has the next `apply` sort from the start, and with `load` take all ids from the roster. */
  sortAfresh({ load }: { load: boolean }): void {
    this.#order.abandon();
    this.#sorts = true;
    this.#loads ||= load;
  }

  apply(): void {
    const { storage, roster, meshes, drives, borrowed, history } = this.#scene;
    const { instances, edits } = storage;
    if (storage.isBehind) {
      // Its working space may be what failed.
      this.#order.destroy();
      this.sortAfresh({ load: true });
    }
    const loads = this.#loads;
    const sorts = this.#sorts || this.#order.isReady || this.meshSlots.isFull;
    const precise = !borrowed && instances.translationLows !== undefined;
    if (!this.slots.isOf(instances, storage.meshes, precise))
      this.slots = new Slots(instances, storage.meshes, precise);
    const { slots } = this;
    const matrices = borrowed ? undefined : instances.matrices;
    if (sorts) this.meshSlots.pack();
    const shifts = sorts ? undefined : this.meshSlots.makeRoom();

    const record = (recording: Recording, touched: Touched): void => {
      const { moved, vacated, relocated, relayered, rebounded } = touched;
      const records = slots.resources.meshes;
      meshes.unsent.send(meshes.records, MESH_BYTES / 4, (offset, words) =>
        writeBytes(recording.device, records.buffer, offset, words),
      );
      this.meshSlots.send(recording.device, storage);
      if (shifts) slots.shift(recording, roster.idEnd, shifts);
      if (loads) slots.load(recording, roster, entryBase(this.#scene));
      else slots.relocate(recording, [...vacated, ...relocated]);
      const runs = drives.recordFlags(recording, slots, loads);
      if (sorts) this.#order.finish(recording, slots, matrices);

      const all = [{ first: 0, count: roster.idEnd }];
      const isRelaid = sorts || shifts !== undefined;
      const isWhole = isRelaid || this.rebounded.size > FEW_MESHES;
      const reshaped = isWhole ? [] : [...rebounded, ...this.#slotsOfRebounded()];
      const boxless = [...moved, ...reshaped, ...(edits.placesNeedBoxes ? relocated : [])];
      if (isRelaid) slots.clear(recording);
      slots.fill(recording, isWhole ? all : [...relocated, ...reshaped, ...relayered, ...runs]);
      if (matrices) slots.makeBoxes(recording, matrices, isWhole ? all : boxless);
      slots.fit(recording);
    };
    storage.applyEdits(matrices, record, () => {
      // Apart from the edits, which a view's failed buffer must not take with it.
      if (edits.removed.length > 0)
        storage.attempt((recording) => history!.forget(recording, edits.removed.seal()));
    });
    this.rebounded.clear();
    this.#loads = this.#sorts = false;
  }

  /** Counts a cull of some views, and runs a share of a sort if one is due. */
  advance(views: number): void {
    const { storage, roster, wear, borrowed } = this.#scene;
    const order = this.#order;
    const isDue = wear.isDue(views) || order.isUnderWay || this.meshSlots.isCrowded;
    if (isDue && !borrowed && roster.count > 0)
      order.step(this.slots, storage.instances.makeMatrices());
    storage.edits.age();
    if (wear.clock % TRIM_CULLS > 0) return;
    storage.edits.trim();
    order.trim();
  }

  destroy(): void {
    this.#order.destroy();
  }

  #slotsOfRebounded(): Ids[] {
    return Array.from(this.rebounded, (mesh) => ({
      first: this.meshSlots.firstOf(mesh),
      count: this.#scene.roster.places[mesh] ?? 0,
      inSlots: true,
    }));
  }
}
