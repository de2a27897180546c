import { CullError } from '../errors.js';
import type { Allocation, Allocator } from '../gpu/allocation.js';
import { captureErrors } from '../gpu/failures.js';
import type { Scheduler } from '../gpu/readback/scheduler.js';
import { Recording } from '../gpu/recording.js';
import { allocationsOf, type BufferSet, fork, type Move, resize, swapBuffers } from './resize.js';
import { announceUpdate, submitUpdate } from './scene-update.js';
import { areSame, checkLimits, type SceneSizes } from './scene/layout.js';
import { sizesHolding } from './scene/mesh-table.js';
import type { Scene } from './scene/scene.js';
import { StagedEdits } from './scene/staged-edits.js';
import type { ViewSet } from './views/view-set.js';
import type { ViewState } from './views/view-state.js';

/** Bounds a loop that grows the scene, and then edits and culls without ever yielding. */
const MAX_KEPT_EDITS = 64;
/** With no cull to free them, the buffers of this many growths are kept. */
const KEPT_GROWTHS = 2;

/**
 * Makes a growth lose nothing. Larger buffers are used at once, though WebGPU says only later
 * whether they found memory, so the last sound ones are kept until then, with the edits applied since.
 * After a failure those take over again as soon as they can hold all that is in use. Until then the
 * edits wait, and each cull tries again.
 */
export class Recovery {
  readonly #allocator: Allocator;
  readonly #scene: Scene;
  readonly #views: ViewSet;
  readonly #scheduler: Scheduler;

  /** What unconfirmed buffers have replaced, and the sizes that the scene had then. */
  #sound: BufferSet = { views: new Map() };
  #soundSizes: SceneSizes;
  #unconfirmed: Allocation[] = [];
  #verdict?: Promise<CullError | undefined>;
  #failure?: CullError;
  /** From a failure until the next growth that succeeds. */
  #isShortOfMemory = false;
  /** Replaced for good, though commands that are not yet submitted may use them. */
  #outgrown: Allocation[] = [];

  #keptEdits: StagedEdits[] = [];
  #hasLostEdits = false;
  /** Unconfirmed buffers have been given edits. */
  #hasApplied = false;
  /** The buffers lack the kept edits, and the ids' entries and slots must be made again. */
  #isBehind = false;
  /** The submits of kept edits that the device has yet to accept. */
  readonly #unchecked = new Set<object>();
  /** Why the kept edits could not be applied, until they have been. */
  #editFailure?: CullError;

  constructor(allocator: Allocator, scene: Scene, views: ViewSet, scheduler: Scheduler) {
    this.#allocator = allocator;
    this.#scene = scene;
    this.#views = views;
    this.#scheduler = scheduler;
    this.#soundSizes = scene.sizes;
  }

  /** The scene's buffers are known to have found memory. */
  get isConfirmed(): boolean {
    return this.#sound.meshes === undefined;
  }

  /** Edits may have to be played again, so they must go through this object's `updateScene`. */
  get keepsEdits(): boolean {
    return !this.isConfirmed || this.#isBehind || this.#unchecked.size > 0;
  }

  /** A growth has failed, and nothing else is being tried. */
  get isStalled(): boolean {
    return this.#failure !== undefined && !this.#verdict;
  }

  /** Resolves to what went wrong with the growth so far. */
  get verdict(): Promise<CullError | undefined> {
    return this.#verdict ?? Promise.resolve(this.#failure);
  }

  /** Resizes so that it can be undone. Throws if a limit is in the way. */
  tryResize(sizes: SceneSizes): void {
    checkLimits(this.#allocator.device, sizes.capacity, sizes.meshCapacity);
    if (this.isStalled) this.#revert();
    this.#watch(resize(this.#allocator, this.#scene, this.#views, sizes));
  }

  /** Forks the scene so that it can be undone. Where memory is short, an earlier cull shows the edits instead. */
  tryFork(): void {
    if (this.#isShortOfMemory) return;
    try {
      this.#watch(fork(this.#allocator, this.#scene));
    } catch (error) {
      if (!(error instanceof CullError)) throw error;
      this.#isShortOfMemory = true;
    }
  }

  /** Throws while the buffers cannot hold the scene, or lack its edits. It also tries again. */
  checkSound(): void {
    const scene = this.#scene;
    if (this.isStalled && !this.#fallBack()) this.tryResize(scene.sizes);
    const failure = this.#failure ?? scene.bufferFailure ?? scene.allocation.failure;
    if (failure) throw failure;
    if (!this.#editFailure) return;
    if (this.#isBehind) this.updateScene();
    throw this.#editFailure;
  }

  /** As the plain `updateScene`, but it keeps the edits, and plays those that the buffers lack. */
  updateScene(): void {
    const scene = this.#scene;
    announceUpdate(scene, this.#views.all);
    const check = captureErrors(scene.arena.device, () => {
      if (this.#isBehind) this.#replay();
      submitUpdate(scene);
    });
    this.#unchecked.add(check);
    void check.then((error) => {
      if (!this.#unchecked.delete(check)) return;
      if (error) this.#fallBehind(error);
      this.#editFailure = error;
      if (!this.keepsEdits) this.dropEdits();
    });
    this.#isBehind = false;
    this.#hasApplied = !this.isConfirmed;

    if (scene.edits.isEmpty) return;
    this.#keptEdits.push(scene.edits);
    scene.edits = new StagedEdits(scene.allocation, scene.instanceBuffers.capacity);
    if (this.#keptEdits.length <= MAX_KEPT_EDITS) return;
    this.#hasLostEdits = true;
    this.#keptEdits.shift()!.destroy();
  }

  /** The kept edits are of no more use, as when all instances are replaced. */
  dropEdits(): void {
    for (const edits of this.#keptEdits.splice(0)) edits.destroy();
    this.#hasLostEdits = false;
  }

  dropView(view: ViewState): void {
    const buffers = this.#sound.views.get(view);
    if (buffers) this.#outgrown.push(buffers.allocation);
    this.#sound.views.delete(view);
  }

  /** Notes the buffers that a cull is given, and hands it the outgrown ones, to be freed in time. */
  noteCull(recording: Recording, views: readonly ViewState[]): void {
    const { instanceBuffers, meshBuffers } = this.#scene;
    instanceBuffers.allocation.isRecorded = true;
    meshBuffers.allocation.isRecorded = true;
    for (const { buffers } of views) buffers.allocation.isRecorded = true;
    if (this.#outgrown.length === 0) return;
    // As one, since the arena keeps only a few buffers once they are large.
    const outgrown = this.#outgrown.splice(0);
    recording.retire({
      size: outgrown.reduce((sum, { bytes }) => sum + bytes, 0),
      destroy: () => outgrown.forEach((allocation) => allocation.release()),
    });
  }

  #watch({ made, replaced }: Move): void {
    const sound = this.#sound;
    sound.instances = this.#keepOlder(sound.instances, replaced.instances);
    sound.meshes = this.#keepOlder(sound.meshes, replaced.meshes);
    for (const [view, buffers] of replaced.views)
      sound.views.set(view, this.#keepOlder(sound.views.get(view), buffers)!);

    this.#unconfirmed.push(...allocationsOf(made));
    if (this.#unconfirmed.length > 0) this.#verdict ??= this.#awaitVerdict();
    else this.#confirm();
  }

  /** Only the first buffers to be replaced are known to be sound. */
  #keepOlder<Buffers extends { allocation: Allocation }>(
    sound: Buffers | undefined,
    replaced: Buffers | undefined,
  ): Buffers | undefined {
    if (sound && replaced) this.#outgrown.push(replaced.allocation);
    return sound ?? replaced;
  }

  async #awaitVerdict(): Promise<CullError | undefined> {
    // The list may grow meanwhile.
    for (const allocation of this.#unconfirmed) await allocation.created;
    const cause = this.#unconfirmed.splice(0).find((one) => one.isIncomplete)?.failure;
    this.#verdict = undefined;
    const { closedBy } = this.#scheduler;
    if (closedBy) return closedBy;
    if (!cause) {
      this.#confirm();
      return undefined;
    }

    const error = new CullError(
      cause.code,
      `the culler could not grow, and has lost nothing; free memory, or remove the instances and meshes that were added since: ${cause.message}`,
      { cause },
    );
    this.#failure = error;
    this.#isShortOfMemory = true;
    // Otherwise it is a fall back that failed, and the next cull may try again.
    if (!areSame(this.#scene.sizes, this.#soundSizes)) this.#fallBack();
    return error;
  }

  #confirm(): void {
    this.#outgrown.push(...allocationsOf(this.#sound));
    this.#sound = { views: new Map() };
    this.#isShortOfMemory &&= areSame(this.#soundSizes, this.#scene.sizes);
    this.#soundSizes = this.#scene.sizes;
    this.#failure = undefined;
    this.#hasApplied = false;
    if (!this.keepsEdits) this.dropEdits();
    this.#trimOutgrown();
  }

  /** Frees the oldest of too many, but none that a cull or the latest query may have recorded. */
  #trimOutgrown(): void {
    const { instanceBuffers, meshBuffers } = this.#scene.bindings;
    const bound = [instanceBuffers.allocation, meshBuffers.allocation];
    // The scene has two allocations that grow, and each view one.
    const excess = this.#outgrown.length - KEPT_GROWTHS * (2 + this.#views.all.size);
    const unused = this.#outgrown.filter((one) => !one.isRecorded && !bound.includes(one));
    const freed = new Set(unused.splice(0, excess));
    for (const allocation of freed) allocation.release();
    this.#outgrown = this.#outgrown.filter((one) => !freed.has(one));
  }

  /** Goes back to the sound sizes, if they hold all that is in use. */
  #fallBack(): boolean {
    const { meshes, instances, sizes } = this.#scene;
    const sound = this.#soundSizes;
    if (instances.findEnd() > sound.capacity) return false;
    if (!areSame(sizesHolding(sound, meshes.list.entries()), sound)) return false;
    if (!areSame(sound, sizes))
      console.warn(`webgpu-cull: found no memory to grow, so capacity is ${sound.capacity} again.`);
    this.tryResize(sound);
    this.#failure = undefined;
    return true;
  }

  /** Puts the sound buffers back in use, and frees those that failed. */
  #revert(): void {
    const scene = this.#scene;
    const { instanceBuffers, bufferFailure } = scene;
    const failed = swapBuffers(scene, this.#sound);
    this.#sound = { views: new Map() };
    for (const allocation of allocationsOf(failed)) allocation.release();
    scene.instanceBuffers.match(instanceBuffers);
    this.#unchecked.clear();
    if (this.#hasApplied) this.#fallBehind(bufferFailure);
    this.#editFailure = undefined;
  }

  #fallBehind(error: CullError | undefined): void {
    const scene = this.#scene;
    this.#isBehind = true;
    this.#unchecked.clear();
    scene.dirty.isEdited = true;
    // One of its buffers may be what failed.
    scene.arena.clear();
    if (this.#hasLostEdits) scene.allocation.writeFailure ??= error;
  }

  /** Scatters the kept records again. The next update makes the slots from the CPU's table. */
  #replay(): void {
    const scene = this.#scene;
    const { instanceBuffers } = scene;
    // Its working space may be what failed.
    scene.sort.destroy();
    scene.sortAfresh({ load: true });
    const matrices = scene.borrowed ? undefined : instanceBuffers.matrices;
    const recording = new Recording(scene.arena);
    for (const edits of this.#keptEdits) edits.scatter(recording, instanceBuffers, matrices);
    recording.submit();
  }
}
