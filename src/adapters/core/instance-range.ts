import type { Aabb, Culler, Mat4, Mesh, Vec3 } from '../../index.js';
import type { BoundsMeter } from './bounds-meter.js';
import { type GpuBounds, INFINITE_BOUNDS } from './bounds.js';
import type { DrivenRanges, IdRange, MatrixSource, MoveExtent } from './driven-ranges.js';
import { isSameMatrix } from './matrices.js';
import { foldBox, keepProjective, place } from './placing.js';
import { RangeUniform } from './range-uniform.js';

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
  readonly layout: { readonly usesLastRow: boolean };
  readonly driven: DrivenRanges;
  readonly meter: BoundsMeter;
}

/** Bounds that the GPU has measured. */
interface Measured {
  readonly bounds: GpuBounds;
  /** Once it has been read back. */
  box?: Aabb;
  /** The CPU has placed the instances without it, so that all are kept. */
  isPlacedBlind: boolean;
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
  /** All instances must be moved before the next cull. */
  isMisplaced = true;
  readonly #uniform: RangeUniform;
  #measured?: Measured;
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
    this.#uniform = new RangeUniform(owner.device);
    this.uniform = this.#uniform.buffer;
    this.setParent(parent);
    this.isMisplaced = !matrices;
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

  /** Of its vertices, once the GPU has measured them and that has been read back. */
  get measuredBox(): Aabb | undefined {
    return this.#measured?.box;
  }

  get canMoveSome(): boolean {
    const isBoxKnown = !this.#measured || this.#measured.box !== undefined;
    return isBoxKnown && !this.isMisplaced && !this.isDriven;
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
    const wanted = this.#clamped(count);
    const shown = this.shownCount;
    if (wanted !== shown)
      this.toggle(indicesFrom(Math.min(wanted, shown), Math.max(wanted, shown)));
  }

  showsFirst(count: number): boolean {
    return this.#clamped(count) === this.shownCount;
  }

  setCounted(isCounted: boolean): void {
    if (this.#isCounted === isCounted) return;
    this.#isCounted = isCounted;
    this.#sendLayers(indicesFrom(0, this.length));
  }

  hasParent(parent: Mat4): boolean {
    return isSameMatrix(this.#parent, parent);
  }

  setParent(parent: Mat4): void {
    if (this.hasParent(parent)) return;
    this.#parent.set(parent);
    this.#uniform.writePlace(this.#relativeParent(), this.first, this.length);
    this.isMisplaced = true;
  }

  /** Call it ahead of each cull, with the bounds of its only shape if the GPU must measure those. */
  setGpuBounds(bounds: GpuBounds | undefined): void {
    const before = this.#measured;
    if (bounds === before?.bounds) return;
    this.#uniform.writeBounds(bounds);
    this.isMisplaced = true;
    this.#measured = bounds && { bounds, isPlacedBlind: false };
    const measured = this.#measured;
    if (!measured) return;
    const onRead = (box: Aabb): void => {
      measured.box = box;
      this.isMisplaced ||= measured.isPlacedBlind;
    };
    this.#owner.meter.request({ uniform: this.#uniform, bounds: measured.bounds, onRead });
  }

  /** Moves a few instances, which leaves the others in their clusters. `places` are theirs in `matrices`. */
  moveSome(matrices: ArrayLike<number>, indices: Uint32Array, places = indices): void {
    const update = { ids: this.#idsOf(indices), matrices: this.#placed(matrices, places) };
    this.#owner.culler.updateInstances(update);
  }

  /** Moves all instances to what the source holds by the next cull. `matrices` serve if the GPU cannot. */
  moveAll(source: MatrixSource, extent: MoveExtent, matrices?: ArrayLike<number>): void {
    const { driven } = this.#owner;
    if (!matrices || driven.canTake(this)) driven.move(this, source, extent);
    else {
      this.moveSome(matrices, indicesFrom(0, this.length));
      if (this.#measured) this.#measured.isPlacedBlind = !this.#measured.box;
    }
    this.isMisplaced = false;
  }

  /** Frees its ids and its meshes. */
  leaveCuller(): void {
    const { driven, culler } = this.#owner;
    driven.release(this);
    culler.removeInstances(indicesFrom(this.first, this.first + this.length));
    culler.removeMeshes(this.meshIds);
  }

  #clamped(count: number): number {
    return Math.min(Math.max(Math.floor(count) || 0, 0), this.length);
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

  #placed(matrices: ArrayLike<number>, indices: Uint32Array): Float32Array {
    const placed = place(this.#relativeParent(), matrices, indices);
    const measured = this.#measured;
    if (measured) foldBox(placed, measured.box ?? INFINITE_BOUNDS, measured.bounds.reach);
    if (this.#owner.layout.usesLastRow) keepProjective(placed, matrices, indices);
    return placed;
  }
}
