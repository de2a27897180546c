import type { Allocator } from '../../gpu/allocation.js';
import type { SceneSizes } from '../scene/layout.js';
import type { MeshIds } from '../scene/mesh-table.js';
import { OutputRanges } from './output-ranges.js';
import type { DrawChange, ViewState } from './view-state.js';

/** A culler's views. They share one division of their output, and their draws follow it. */
export class ViewSet {
  readonly all = new Set<ViewState>();
  readonly ranges: OutputRanges;
  /** A new view's `drawsVersion` starts here. */
  #changes = 0;

  constructor(allocator: Allocator, sizes: SceneSizes) {
    this.ranges = new OutputRanges(allocator, sizes);
  }

  get hasIdOrder(): boolean {
    return [...this.all].some(({ settings }) => settings.sort === 'id');
  }

  add(view: ViewState): void {
    view.drawsVersion = this.#changes;
    this.all.add(view);
  }

  /**
   * Makes each mesh's range hold its count of instances, given the meshes that have gained some.
   * Says whether that has moved any view's draws.
   */
  fit(counts: Uint32Array, gained: readonly number[]): boolean {
    return this.#followRanges(this.ranges.fit(counts, gained));
  }

  /** The same after all instances were replaced. */
  fitAll(counts: Uint32Array): boolean {
    if (counts.every((count, mesh) => count <= this.ranges.lengthOf(mesh))) return false;
    this.ranges.share(counts, { keepTail: false });
    return this.#followRanges('all');
  }

  /** These meshes were added, changed or removed. */
  followMeshes(meshes: MeshIds): void {
    this.#tell('followMeshes', meshes);
  }

  resize(sizes: SceneSizes, counts: Uint32Array): void {
    this.ranges.follow(sizes, counts);
    this.followMeshes('all');
  }

  #followRanges(meshes: MeshIds): boolean {
    this.#tell('followRanges', meshes);
    return meshes.length > 0 && [...this.all].some(({ buffers }) => buffers.list.layout.hasRanges);
  }

  #tell(change: DrawChange, meshes: MeshIds): void {
    if (meshes.length === 0) return;
    this.#changes++;
    for (const view of this.all) view.follow(change, meshes);
  }
}
