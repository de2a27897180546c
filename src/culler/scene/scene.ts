import type { CullError } from '../../errors.js';
import type { Allocation, Allocator } from '../../gpu/allocation.js';
import { isBufferArgument, type Records } from '../../gpu/buffer-arguments.js';
import { type Recording, trySubmit } from '../../gpu/recording.js';
import { UploadArena } from '../../gpu/upload-arena.js';
import { badArgument } from '../../validate/arguments.js';
import { needsDoublePrecision } from '../../validate/precision.js';
import type { SceneReader } from '../live-scene.js';
import {
  checkCallersBuffer,
  checkIntegers,
  checkRemoval,
  checkUpdate,
  readInstances,
} from './arguments.js';
import { bindingsFor, InstanceBuffers, MeshBuffers, type SceneBindings } from './buffers.js';
import { Drives, recordDrive } from './drives.js';
import { Forks } from './forks.js';
import { InstanceTable } from './instance-table.js';
import { DRIVEN, type SceneSizes } from './layout.js';
import { type CheckedMesh, drawAlike } from './mesh-arguments.js';
import { MeshSlots } from './mesh-slots.js';
import type { MeshTable } from './mesh-table.js';
import { SortHeuristic } from './sort-heuristic.js';
import { SceneSort } from './sort.js';
import { StagedEdits } from './staged-edits.js';
import type { DriveOptions, Instances, InstanceUpdate } from './types.js';

/** What the calls have left for the next update, besides the staged edits. */
interface Dirty {
  isEdited: boolean;
  /** About how many boxes will change. */
  boxes: number;
  /** All ids must be taken from the instance table. */
  needsLoad: boolean;
  needsSort: boolean;
  /** A cull that was recorded before these calls could not draw what they make of the scene. */
  outdatesCulls: boolean;
  /** Ids that were in use may have other meshes. That outdates a cull in the order of the ids. */
  hasRemeshed: boolean;
  /** The meshes whose bounds have changed. */
  readonly rebounded: Set<number>;
}

function clean(): Dirty {
  return {
    isEdited: false,
    boxes: 0,
    needsLoad: false,
    needsSort: false,
    outdatesCulls: false,
    hasRemeshed: false,
    rebounded: new Set(),
  };
}

/** A culler's meshes and instances. A call is checked and staged here, and scene-update.ts applies it. */
export class Scene {
  sizes: SceneSizes;
  readonly meshes: MeshTable;
  readonly instances = new InstanceTable();
  readonly drives = new Drives();
  readonly forks = new Forks();
  readonly meshSlots: MeshSlots;
  readonly sortHeuristic = new SortHeuristic(this.instances);
  readonly sort: SceneSort;

  readonly allocator: Allocator;
  /** It has no buffers: it holds the failure of an edit, for whoever reads the scene next. */
  readonly allocation: Allocation;
  /** For submits of ours. */
  readonly arena: UploadArena;
  instanceBuffers: InstanceBuffers;
  meshBuffers: MeshBuffers;
  /** The buffers as of the last update, which are what culls and queries read. */
  bindings: SceneBindings;

  edits: StagedEdits;
  dirty = clean();
  /** Rises whenever edits are applied. */
  version = 0;
  /** Some id may have other layers than the default. */
  hasLayers = false;
  readonly readers = new Set<SceneReader>();

  /** All that the caller's buffer holds, if the matrices are there. */
  #borrowed?: Records;
  /** Our matrices may be in the caller's bind groups or encoders, and so must stay. */
  #ownIsOut = false;
  #isLent = false;

  constructor(allocator: Allocator, sizes: SceneSizes, meshes: MeshTable) {
    const { capacity, meshCapacity } = sizes;
    this.sizes = sizes;
    this.meshes = meshes;
    this.allocator = allocator;
    this.allocation = allocator.allocate();
    this.arena = new UploadArena(allocator.device);
    this.instanceBuffers = new InstanceBuffers(allocator.allocate(), capacity);
    this.meshBuffers = new MeshBuffers(allocator.allocate(), meshCapacity, this.instanceBuffers);
    this.bindings = bindingsFor(this.instanceBuffers, this.meshBuffers, false);
    this.edits = new StagedEdits(this.allocation, capacity);
    this.meshSlots = new MeshSlots(this.instances, sizes);
    this.sort = new SceneSort(this.arena, this.instances, this.sortHeuristic);
    this.resize(sizes);
  }

  get borrowed(): Records | undefined {
    const held = this.#borrowed;
    return held && { ...held, count: Math.min(held.count, this.sizes.capacity) };
  }

  /** An id's entry in the directory is its mesh plus this. */
  get entryBase(): number {
    return this.#borrowed ? DRIVEN + 1 : 1;
  }

  /** How many instances can change with no call. */
  get drivenCount(): number {
    return this.#borrowed ? this.instances.count : this.drives.count;
  }

  get bufferFailure(): CullError | undefined {
    return this.instanceBuffers.allocation.failure ?? this.meshBuffers.allocation.failure;
  }

  /** With `inPlace` false, the matrices are staged even if they could go straight to their buffer. */
  set(given: Instances, { inPlace }: { inPlace: boolean }): void {
    const { count, counts, borrowed } = readInstances(given, this);
    const { matrices, meshIds, layers, bounds } = given;
    const buffers = this.instanceBuffers;
    const own = isBufferArgument(matrices) ? undefined : buffers.makeMatrices();
    const uploaded = own && {
      matrices: matrices as ArrayLike<number>,
      precise: this.#followPrecision(matrices as ArrayLike<number>),
      target: inPlace && !this.#ownIsOut ? own.buffer : undefined,
    };
    if (bounds) buffers.makeBounds();
    this.dirty.outdatesCulls ||= borrowed?.buffer !== this.#borrowed?.buffer;
    this.#borrowed = borrowed;
    this.hasLayers = layers !== undefined;
    this.dirty.hasRemeshed = true;
    this.instances.load(count, meshIds, counts);
    this.edits.load({ layers, bounds }, uploaded);
    if (borrowed && !this.#ownIsOut) buffers.dropMatrices();
    this.sortAfresh({ load: true });
    this.sortHeuristic.noteLoaded();
    this.#noteEdit(this.sizes.capacity);
  }

  /** Returns the meshes that have gained instances. */
  edit(update: InstanceUpdate): readonly number[] | undefined {
    checkUpdate(update, this);
    const { ids, matrices, meshIds, layers, bounds } = update;
    if (ids.length === 0) return undefined;
    const { edits, instanceBuffers: buffers } = this;
    // A buffer of theirs may be what failed, and no cull will follow.
    if (this.allocation.failure) edits.destroy();
    const precise = matrices !== undefined && this.#followPrecision(matrices);
    if (matrices) buffers.makeMatrices();
    if (bounds) buffers.makeBounds();

    let mayRelocate = true;
    if (matrices || bounds !== undefined) {
      const allInUse = this.sortHeuristic.noteMoved(ids);
      mayRelocate = !allInUse || meshIds !== undefined;
    }
    if (matrices) edits.move(ids, matrices, precise);
    const gained = mayRelocate ? this.#relocate(update) : undefined;
    if (layers) edits.relayer(ids, layers);
    if (bounds !== undefined && buffers.bounds) edits.rebound(ids, bounds ?? undefined);
    this.hasLayers ||= layers !== undefined;
    this.#noteEdit(ids.length);
    return gained;
  }

  /** `isRemembered` says that views keep something by id, which they will have to forget. */
  remove(ids: ArrayLike<number>, options: { isRemembered: boolean }): void {
    checkIntegers('ids', ids, 0, this.sizes.capacity - 1);
    checkRemoval(ids, this.drives);
    if (ids.length === 0) return;
    const removed = this.instances.remove(ids);
    this.edits.remove(removed, options);
    this.sortHeuristic.noteEdits(removed.length);
    this.#noteEdit(removed.length);
  }

  /** Returns what ends it. */
  drive(options: DriveOptions): () => void {
    const { instances, drives, sortHeuristic, instanceBuffers: buffers } = this;
    if (this.#borrowed)
      throw badArgument(
        'all ids are driven already, by the buffer of setInstances; pass that an array first',
      );
    const drive = drives.read(options, instances, this.sizes.capacity);
    for (const name of ['matrices', 'bounds', 'layers'] as const)
      if (drive[name]) checkCallersBuffer(name, drive[name], this.allocator);
    const { count } = drive;
    if (count === 0) return () => {};
    if (drive.bounds) buffers.makeBounds();
    drives.begin(drive);
    // Commands that are still to run will copy to them.
    this.#ownIsOut = true;
    this.hasLayers ||= drive.layers !== undefined;
    const sortsAtOnce = sortHeuristic.noteDriven(count);
    if (sortsAtOnce) this.sortAfresh({ load: false });
    this.#noteEdit(count);
    return () => {
      if (!drives.release(drive)) return;
      sortHeuristic.noteEdits(count, count);
      this.dirty.boxes += count;
      this.dirty.isEdited = true;
    };
  }

  /** Adds, replaces or removes a mesh. */
  putMesh(id: number, mesh: CheckedMesh | undefined): void {
    const count = this.instances.counts[id];
    const before = this.meshes.list[id];
    if (mesh && !(before && drawAlike(before, mesh))) this.dirty.outdatesCulls = true;
    if (count > 0 && mesh!.box !== before!.box) {
      this.dirty.rebounded.add(id);
      this.dirty.boxes += count;
    }
    if (!mesh) this.meshSlots.release(id);
    this.meshes.put(id, mesh);
    this.dirty.isEdited = true;
  }

  /** Has the next update sort from the start, and with `load` take all ids from the instance table. */
  sortAfresh({ load }: { load: boolean }): void {
    this.sort.abandon();
    this.dirty.needsSort = true;
    this.dirty.needsLoad ||= load;
  }

  takeDirty(): Dirty {
    const { dirty } = this;
    this.dirty = clean();
    return dirty;
  }

  /** Where every id's matrix is, for use outside the scene. */
  lendMatrices(): Records {
    if (this.#borrowed) return this.borrowed!;
    const own = this.instanceBuffers.makeMatrices();
    // Whoever asks first may read it before any cull. The edits stay staged too.
    if (!this.#isLent && !this.edits.isEmpty)
      trySubmit(this.arena, (recording) => this.edits.scatterMatrices(recording, own));
    this.#isLent = true;
    this.#ownIsOut = true;
    return own;
  }

  /** Gives what records the reading of the instances that are driven now. */
  drivenReader(): ((recording: Recording) => void) | undefined {
    const { bindings, borrowed } = this;
    if (!borrowed && this.drives.count === 0) return undefined;
    // All ids, as more may be added before the commands run.
    const runs = borrowed
      ? [{ first: 0, count: borrowed.count, matrices: borrowed }]
      : [...this.drives.active];
    const kept = borrowed ? undefined : bindings.instanceBuffers.matrices;
    return (recording) => runs.forEach((run) => recordDrive(recording, bindings, run, kept));
  }

  /** Call `resize` next. */
  useBuffers(instanceBuffers: InstanceBuffers, meshBuffers: MeshBuffers): void {
    if (instanceBuffers === this.instanceBuffers) this.meshSlots.alsoSendTo(this.meshBuffers);
    else this.meshSlots.forgetOtherBuffers();
    this.instanceBuffers = instanceBuffers;
    this.meshBuffers = meshBuffers;
    this.edits.reserve(instanceBuffers.capacity);
  }

  /** Follows the buffers to other sizes, which hold all that is in use. */
  resize(sizes: SceneSizes): void {
    this.sizes = sizes;
    // Staged edits may name ids that no longer fit.
    if (this.instances.idEnd > sizes.capacity) this.sortAfresh({ load: true });
    this.meshes.resize(sizes);
    this.instances.resize(sizes);
    this.drives.resize(this.instances.inUse.length);
    this.sortHeuristic.motion.resize(this.instances.inUse.length);
    // Its working space has the old size.
    if (sizes.capacity !== this.bindings.instanceBuffers.capacity) this.sort.destroy();
    this.meshSlots.follow(sizes);
    this.dirty.isEdited = true;
  }

  destroy(error: CullError): void {
    for (const reader of this.readers) reader.beforeDestroy(error);
    this.sort.destroy();
    this.edits.destroy();
    this.arena.clear();
  }

  /** Says whether translations have low parts. Once they do, they always will. */
  #followPrecision(matrices: ArrayLike<number>): boolean {
    const buffers = this.instanceBuffers;
    if (!buffers.translationLows && needsDoublePrecision(matrices)) {
      buffers.makeLows();
      this.dirty.outdatesCulls = true;
    }
    return buffers.translationLows !== undefined;
  }

  #relocate({ ids: given, matrices, meshIds, layers, bounds }: InstanceUpdate): readonly number[] {
    const { edits } = this;
    const { ids, values, added, gained } = this.instances.relocate(given, meshIds, this.entryBase);
    edits.relocate(ids, values);
    this.dirty.hasRemeshed ||= ids.length > added.length;
    edits.placesNeedBoxes ||= !matrices && ids.length > 0;
    // An id that is used again starts with the defaults.
    if (!layers && this.hasLayers) edits.relayer(added);
    if (bounds === undefined && this.instanceBuffers.bounds) edits.rebound(added);
    if (ids.length > 0) this.sortHeuristic.noteEdits(ids.length, ids.length);
    return gained;
  }

  #noteEdit(boxes: number): void {
    this.dirty.isEdited = true;
    this.dirty.boxes += boxes;
    this.edits.boundBacklog(this.arena, this.instanceBuffers.capacity);
  }
}
