import type { Culler, Mat4, Mesh, Vec3 } from '../../index.js';
import type { DrivenRanges, IdRange, MatrixSource } from './driven-ranges.js';
import { isSameMatrix } from './matrices.js';

/** Of `CulledRange` in instance-range.wgsl. */
const UNIFORM_WORDS = 20;
/** Up to this share of the instances are moved one by one, and the others keep their clusters. */
export const FEW_MOVED = 1 / 16;
/** The layer that views draw, which is the culler's default. */
const DRAWN_LAYER = 1;
/** The layer of the instances whose stats are asked for. */
export const COUNTED_LAYER = 2;

/** What a range needs of the store that it is in. */
export interface RangeOwner {
  readonly device: GPUDevice;
  readonly culler: Culler;
  readonly origin: Vec3;
  readonly driven: DrivenRanges;
}

/** What a range starts as. */
export interface RangeContents {
  readonly length: number;
  readonly parent: Mat4;
  /** 16 numbers an instance, in the space of `parent`. Without them, it must be moved before it is shown. */
  readonly matrices?: ArrayLike<number>;
  /** What its instances can draw. They all start as the first, and hidden. */
  readonly shapes: readonly Mesh[];
}

export const indicesFrom = (first: number, end: number): Uint32Array =>
  new Uint32Array(end - first).map((_, index) => first + index);

/**
 * The instances of one of an engine's meshes: a run of a culler's ids, all of them in use. Changing its
 * shapes moves draws, so that waits until no draw is recorded. Anything else may change at any time.
 */
export class InstanceRange implements IdRange {
  readonly first: number;
  readonly length: number;
  /** The culler's mesh for each shape. */
  readonly meshIds: number[];
  readonly uniform: GPUBuffer;
  shownCount = 0;
  readonly #owner: RangeOwner;
  readonly #parent = new Float64Array(16).fill(NaN);
  readonly #shown: Uint8Array;
  #isCounted = false;

  /** Throws, and takes nothing, if it is over a limit. */
  constructor(owner: RangeOwner, first: number, contents: RangeContents) {
    const { matrices, length, parent, shapes } = contents;
    this.meshIds = owner.culler.addMeshes(shapes);
    this.#owner = owner;
    this.first = first;
    this.length = length;
    this.#shown = new Uint8Array(length);
    this.uniform = owner.device.createBuffer({
      label: 'webgpu-cull instance range',
      size: UNIFORM_WORDS * 4,
      usage: GPUBufferUsage.UNIFORM | GPUBufferUsage.COPY_DST,
    });
    this.setParent(parent);
    const indices = indicesFrom(0, length);
    owner.culler.updateInstances({
      ids: this.#idsOf(indices),
      matrices: matrices ? this.#placed(matrices, indices) : new Float32Array(16 * length),
      meshIds: new Uint32Array(length).fill(this.meshIds[0]),
      layers: new Uint32Array(length),
    });
  }

  get isDriven(): boolean {
    return this.#owner.driven.has(this);
  }

  /** Replaces a shape, or adds the next. */
  setShape(shape: number, mesh: Mesh): void {
    const { culler } = this.#owner;
    if (shape < this.meshIds.length) culler.updateMesh(this.meshIds[shape], mesh);
    else this.meshIds.push(...culler.addMeshes([mesh]));
  }

  /** Its matrices must be given again afterwards, if it was driven. */
  assignShapes(indices: Uint32Array, shapes: Uint32Array): void {
    this.#owner.driven.release(this);
    const meshIds = shapes.map((shape) => this.meshIds[shape]);
    this.#owner.culler.updateInstances({ ids: this.#idsOf(indices), meshIds });
  }

  isShown(index: number): boolean {
    return this.#shown[index] === 1;
  }

  /** Shows those that are hidden, and hides the others. */
  toggle(indices: Uint32Array): void {
    for (const index of indices) {
      this.#shown[index] ^= 1;
      this.shownCount += this.#shown[index] ? 1 : -1;
    }
    this.#sendLayers(indices);
  }

  /** For an engine that draws the first `count`. */
  showFirst(count: number): void {
    const wanted = Math.min(Math.max(Math.floor(count) || 0, 0), this.length);
    const shown = this.shownCount;
    if (wanted !== shown)
      this.toggle(indicesFrom(Math.min(wanted, shown), Math.max(wanted, shown)));
  }

  setCounted(isCounted: boolean): void {
    if (this.#isCounted === isCounted) return;
    this.#isCounted = isCounted;
    this.#sendLayers(indicesFrom(0, this.length));
  }

  hasParent(parent: Mat4): boolean {
    return isSameMatrix(this.#parent, parent);
  }

  /** Says whether it has changed. All instances must then be moved. */
  setParent(parent: Mat4): boolean {
    if (this.hasParent(parent)) return false;
    this.#parent.set(parent);
    const words = new Uint32Array(UNIFORM_WORDS);
    new Float32Array(words.buffer).set(this.#relativeParent());
    words.set([this.first, this.length], 16);
    this.#owner.device.queue.writeBuffer(this.uniform, 0, words);
    return true;
  }

  /** Moves a few instances, which leaves the others in their clusters. `places` are theirs in `matrices`. */
  moveSome(matrices: ArrayLike<number>, indices: Uint32Array, places = indices): void {
    const update = { ids: this.#idsOf(indices), matrices: this.#placed(matrices, places) };
    this.#owner.culler.updateInstances(update);
  }

  /** Moves all instances to what the source holds by the next cull. `matrices` serve if the GPU cannot. */
  moveAll(source: MatrixSource, matrices?: ArrayLike<number>): void {
    const { driven } = this.#owner;
    if (!matrices || driven.canTake(this)) driven.move(this, source);
    else this.moveSome(matrices, indicesFrom(0, this.length));
  }

  destroy(): void {
    const { driven, culler } = this.#owner;
    driven.release(this);
    culler.removeInstances(indicesFrom(this.first, this.first + this.length));
    culler.removeMeshes(this.meshIds);
    this.uniform.destroy();
  }

  #idsOf(indices: Uint32Array): Uint32Array {
    const ids = new Uint32Array(indices.length);
    for (let at = 0; at < ids.length; at++) ids[at] = this.first + indices[at];
    return ids;
  }

  #sendLayers(indices: Uint32Array): void {
    const mask = DRAWN_LAYER + (this.#isCounted ? COUNTED_LAYER : 0);
    const layers = new Uint32Array(indices.length);
    for (let at = 0; at < layers.length; at++) layers[at] = this.#shown[indices[at]] * mask;
    this.#owner.culler.updateInstances({ ids: this.#idsOf(indices), layers });
  }

  #relativeParent(): Float64Array {
    const { x, y, z } = this.#owner.origin;
    const parent = this.#parent.slice();
    parent.set([parent[12] - x, parent[13] - y, parent[14] - z], 12);
    return parent;
  }

  /** What place.wgsl makes of them. */
  #placed(matrices: ArrayLike<number>, indices: Uint32Array): Float32Array {
    const parent = this.#relativeParent();
    const placed = new Float32Array(16 * indices.length);
    for (let column = 0; column < 4 * indices.length; column++) {
      const from = 16 * indices[column >> 2] + 4 * (column & 3);
      const x = matrices[from];
      const y = matrices[from + 1];
      const z = matrices[from + 2];
      const w = Number((column & 3) === 3);
      for (let row = 0; row < 3; row++)
        placed[4 * column + row] =
          parent[row] * x + parent[4 + row] * y + parent[8 + row] * z + parent[12 + row] * w;
      placed[4 * column + 3] = w;
    }
    return placed;
  }
}
