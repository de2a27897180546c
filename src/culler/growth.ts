import { CullError } from '../errors.js';
import type { Allocation } from '../gpu/allocation.js';
import { checkLimits, type Sizes } from './scene/layout.js';
import { MAX_MESHES, sizesHolding } from './scene/meshes.js';
import type { Shared } from './shared.js';

/** Room for meshes grows by this factor, so that adding one costs little on average. */
const MESH_GROWTH = 1.5;
const LEAST_MESH_ROOM = 16;

export const areSame = (a: Sizes, b: Sizes): boolean =>
  a.capacity === b.capacity &&
  a.meshRoom === b.meshRoom &&
  a.lodCount === b.lodCount &&
  a.batchCount === b.batchCount;

/**
 * Moves the scene and its views to larger buffers. They are used at once, though WebGPU says only
 * later whether they found memory. If they did not, the old ones take over again as soon as they
 * can hold all that is in use. Until then the edits wait, and each cull tries again.
 */
export class Growth {
  readonly #shared: Shared;
  /** Those of the last buffers that are known to be sound. */
  #soundSizes: Sizes;
  #unconfirmed: Allocation[] = [];
  #verdict?: Promise<CullError | undefined>;
  #failure?: CullError;

  constructor(shared: Shared, sizes: Sizes) {
    this.#shared = shared;
    this.#soundSizes = sizes;
  }

  /** Throws, and changes nothing, if a limit is in the way. Resolves to what went wrong later. */
  growTo(sizes: Sizes): Promise<CullError | undefined> {
    if (this.#isStalled || !areSame(sizes, this.#shared.scene.sizes)) this.#adopt(sizes);
    return this.#verdict ?? Promise.resolve(this.#failure);
  }

  /** As `growTo`, with room to spare for more meshes where the limits allow it. */
  growForMeshes(needed: Sizes): void {
    const { meshRoom } = this.#shared.scene.sizes;
    if (needed.meshRoom > meshRoom) {
      const roomy = Math.max(needed.meshRoom, Math.ceil(meshRoom * MESH_GROWTH), LEAST_MESH_ROOM);
      try {
        return this.#adopt({ ...needed, meshRoom: Math.min(roomy, MAX_MESHES) });
      } catch (error) {
        if (!(error instanceof CullError)) throw error;
      }
    }
    if (!areSame(needed, this.#shared.scene.sizes)) this.#adopt(needed);
  }

  /** Throws while the buffers cannot hold the scene. */
  checkSound(): void {
    if (this.#isStalled && !this.#fallBack()) this.#adopt(this.#shared.scene.sizes);
    if (this.#failure) throw this.#failure;
  }

  get #isStalled(): boolean {
    return this.#failure !== undefined && !this.#verdict;
  }

  /** Goes back to the sound buffers, if they hold all that is in use. */
  #fallBack(): boolean {
    const { meshes, roster } = this.#shared.scene;
    const sound = this.#soundSizes;
    if (
      roster.findEnd() > sound.capacity ||
      !areSame(sizesHolding(sound, meshes.list.entries()), sound)
    )
      return false;
    if (!areSame(sound, this.#shared.scene.sizes))
      console.warn(`webgpu-cull: found no memory to grow, so capacity is ${sound.capacity} again.`);
    this.#adopt(sound);
    this.#failure = undefined;
    return true;
  }

  #adopt(sizes: Sizes): void {
    const shared = this.#shared;
    const { scene } = shared;
    checkLimits(shared.device, sizes.capacity, sizes.meshRoom);
    const parts = [scene.storage, ...shared.views];
    if (this.#isStalled) for (const part of parts) part.revert();

    const made: Allocation[] = [];
    const allocate = (): Allocation => made[made.push(shared.allocate()) - 1];
    let switches: (() => void)[];
    try {
      switches = parts.map((part) => part.prepare(sizes, allocate));
    } catch (error) {
      for (const allocation of made) allocation.free();
      throw error;
    }
    for (const putToUse of switches) putToUse();
    scene.resize(sizes);
    shared.rooms.follow(sizes, scene.roster.counts);
    shared.changeDraws('all');

    this.#unconfirmed.push(...made);
    if (this.#unconfirmed.length > 0) this.#verdict ??= this.#judge();
    else this.#confirm();
  }

  async #judge(): Promise<CullError | undefined> {
    // The list may grow meanwhile.
    for (const allocation of this.#unconfirmed) await allocation.created;
    const failure = this.#unconfirmed.splice(0).find((one) => one.isIncomplete)?.failure;
    this.#verdict = undefined;
    const { closedBy } = this.#shared.scheduler;
    if (closedBy) return closedBy;
    if (!failure) {
      this.#confirm();
      return undefined;
    }

    this.#failure = new CullError(
      failure.code,
      `the culler could not grow, and has lost nothing; free memory, or remove the instances and meshes that were added since: ${failure.message}`,
      { cause: failure },
    );
    const error = this.#failure;
    // Otherwise it is a fall back that failed, and the next cull may try again.
    if (!areSame(this.#shared.scene.sizes, this.#soundSizes)) this.#fallBack();
    return error;
  }

  #confirm(): void {
    const { scene, views } = this.#shared;
    for (const part of [scene.storage, ...views]) part.confirm();
    this.#soundSizes = scene.sizes;
    this.#failure = undefined;
    this.#shared.boundOutgrown();
  }
}
