import type { Mesh } from '../../index.js';
import { isSameMatrix } from './lens.js';
import type { Lists, Style } from './lists.js';
import type { MatrixSource } from './movers.js';
import { type Pool, PROBE_LAYER } from './pool.js';

/** Of `CulledCrowd` in mirror.wgsl. */
const UNIFORM_WORDS = 20;
/** Up to this share of the instances are moved one by one, and the others keep their clusters. */
export const FEW_MOVED = 1 / 16;

/** What a crowd starts as. */
export interface CrowdSource {
  /** 16 numbers an instance, in the space of `parent`. Without them, it must be moved before it is shown. */
  readonly matrices?: ArrayLike<number>;
  readonly length: number;
  readonly parent: ArrayLike<number>;
  /** What its instances can draw. They all start as the first, and hidden. */
  readonly shapes: readonly Mesh[];
  readonly style: Style;
}

export const indicesFrom = (first: number, end: number): Uint32Array =>
  new Uint32Array(end - first).map((_, index) => first + index);

/**
 * The instances of one of an engine's meshes: a run of the pool's ids, all of them in use. Changing its
 * shapes or style moves draws, so that waits until no draw is recorded. Anything else may change at any time.
 */
export class Crowd {
  readonly first: number;
  readonly length: number;
  /** The culler's mesh for each shape. */
  readonly meshIds: number[];
  readonly uniform: GPUBuffer;
  lists: Lists;
  shownCount = 0;
  readonly #pool: Pool;
  readonly #parent = new Float64Array(16).fill(NaN);
  readonly #shown: Uint8Array;
  #isProbed = false;

  /** Throws, and takes nothing, if it is over a limit. */
  constructor(pool: Pool, { matrices, length, parent, shapes, style }: CrowdSource) {
    const { first, place } = pool.findRoom(length);
    this.lists = pool.listsOf(style);
    this.meshIds = pool.culler.addMeshes(shapes);
    this.lists.users++;
    this.#pool = pool;
    this.first = first;
    this.length = length;
    this.#shown = new Uint8Array(length);
    const usage = GPUBufferUsage.UNIFORM | GPUBufferUsage.COPY_DST;
    this.uniform = pool.device.createBuffer({
      label: 'webgpu-cull crowd',
      size: UNIFORM_WORDS * 4,
      usage,
    });
    pool.crowds.splice(place, 0, this);
    this.setParent(parent);
    const indices = indicesFrom(0, length);
    pool.culler.updateInstances({
      ids: this.#idsOf(indices),
      matrices: matrices ? this.#placed(matrices, indices) : new Float32Array(16 * length),
      meshIds: new Uint32Array(length).fill(this.meshIds[0]),
      layers: new Uint32Array(length),
    });
  }

  get isMoving(): boolean {
    return this.#pool.movers.has(this);
  }

  /** Replaces a shape, or adds the next. */
  setShape(shape: number, mesh: Mesh): void {
    const { culler } = this.#pool;
    if (shape < this.meshIds.length) culler.updateMesh(this.meshIds[shape], mesh);
    else this.meshIds.push(...culler.addMeshes([mesh]));
  }

  /** Its matrices must be given again afterwards, if it was moving. */
  assignShapes(indices: Uint32Array, shapes: Uint32Array): void {
    this.#pool.movers.drop(this);
    const meshIds = shapes.map((shape) => this.meshIds[shape]);
    this.#pool.culler.updateInstances({ ids: this.#idsOf(indices), meshIds });
  }

  setStyle(style: Style): void {
    const lists = this.#pool.listsOf(style);
    if (lists === this.lists) return;
    this.lists.users--;
    (this.lists = lists).users++;
    this.#sendLayers(indicesFrom(0, this.length));
  }

  isShown(index: number): boolean {
    return this.#shown[index] === 1;
  }

  /** Shows those that are hidden, and hides the others. */
  toggle(indices: Uint32Array): void {
    for (const index of indices) this.shownCount += 2 * (this.#shown[index] ^= 1) - 1;
    this.#sendLayers(indices);
  }

  /** For an engine that draws the first `count`. */
  showFirst(count: number): void {
    const [wanted, shown] = [
      Math.min(Math.max(Math.floor(count) || 0, 0), this.length),
      this.shownCount,
    ];
    if (wanted !== shown)
      this.toggle(indicesFrom(Math.min(wanted, shown), Math.max(wanted, shown)));
  }

  setProbed(isProbed: boolean): void {
    if (this.#isProbed === isProbed) return;
    this.#isProbed = isProbed;
    this.#sendLayers(indicesFrom(0, this.length));
  }

  hasParent(parent: ArrayLike<number>): boolean {
    return isSameMatrix(this.#parent, parent);
  }

  /** Says whether it has changed. All instances must then be moved. */
  setParent(parent: ArrayLike<number>): boolean {
    if (this.hasParent(parent)) return false;
    this.#parent.set(parent);
    const words = new Uint32Array(UNIFORM_WORDS);
    new Float32Array(words.buffer).set(this.#relativeParent());
    words.set([this.first, this.length], 16);
    this.#pool.device.queue.writeBuffer(this.uniform, 0, words);
    return true;
  }

  /** Moves a few instances, which leaves the others in their clusters. `places` are theirs in `matrices`. */
  moveSome(matrices: ArrayLike<number>, indices: Uint32Array, places = indices): void {
    const update = { ids: this.#idsOf(indices), matrices: this.#placed(matrices, places) };
    this.#pool.culler.updateInstances(update);
  }

  /** Moves all instances to what the mirror holds by the next cull. `matrices` serve if the GPU cannot. */
  moveAll(mirror: MatrixSource, matrices: ArrayLike<number>): void {
    const { movers } = this.#pool;
    if (movers.canTake(this)) movers.note(this, mirror);
    else this.moveSome(matrices, indicesFrom(0, this.length));
  }

  destroy(): void {
    const pool = this.#pool;
    pool.movers.drop(this);
    pool.culler.removeInstances(indicesFrom(this.first, this.first + this.length));
    pool.culler.removeMeshes(this.meshIds);
    pool.crowds.splice(pool.crowds.indexOf(this), 1);
    pool.retire(this.uniform);
    this.lists.users--;
  }

  #idsOf(indices: Uint32Array): Uint32Array {
    const ids = new Uint32Array(indices.length);
    for (let at = 0; at < ids.length; at++) ids[at] = this.first + indices[at];
    return ids;
  }

  #sendLayers(indices: Uint32Array): void {
    const mask = this.lists.layer + (this.#isProbed ? PROBE_LAYER : 0);
    const layers = new Uint32Array(indices.length);
    for (let at = 0; at < layers.length; at++) layers[at] = this.#shown[indices[at]] * mask;
    this.#pool.culler.updateInstances({ ids: this.#idsOf(indices), layers });
  }

  #relativeParent(): Float64Array {
    const { x, y, z } = this.#pool.origin;
    const parent = this.#parent.slice();
    parent.set([parent[12] - x, parent[13] - y, parent[14] - z], 12);
    return parent;
  }

  /** What place.wgsl makes of them. */
  #placed(matrices: ArrayLike<number>, indices: Uint32Array): Float32Array {
    const parent = this.#relativeParent();
    const placed = new Float32Array(16 * indices.length);
    for (let at = 0; at < 4 * indices.length; at++) {
      const [from, w] = [16 * indices[at >> 2] + 4 * (at & 3), Number((at & 3) === 3)];
      const x = matrices[from];
      const y = matrices[from + 1];
      const z = matrices[from + 2];
      for (let row = 0; row < 3; row++)
        placed[4 * at + row] =
          parent[row] * x + parent[4 + row] * y + parent[8 + row] * z + parent[12 + row] * w;
      placed[4 * at + 3] = w;
    }
    return placed;
  }
}
