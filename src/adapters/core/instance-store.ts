import {
  createCullerSync,
  type Culler,
  CullError,
  type CullRequest,
  type Vec3,
  type ViewOptions,
} from '../../index.js';
import { DrivenRanges } from './driven-ranges.js';
import { InstanceRange, type RangeContents, type RangeOwner } from './instance-range.js';
import { MATRIX_BYTES } from './matrices.js';
import { ViewCache, type ViewKey } from './view-cache.js';

const GROWTH = 1.5;

/** Data by id, which a way to draw has the views gather. */
export interface InstanceRecords {
  outputs(): Pick<ViewOptions, 'gather' | 'packed'>;
  /** Moves them to larger buffers. */
  grow(capacity: number): void;
  /** Records the copies that are due. */
  upload(encoder: GPUCommandEncoder): void;
  destroy(): void;
}

/** What a way to draw needs all meshes of a store to have in common. */
export interface StoreLayout {
  readonly key: string;
  readonly maxInstances: number;
  createRecords?(): InstanceRecords;
}

export interface StoreOptions {
  readonly layout: StoreLayout;
  readonly viewKey: ViewKey;
  readonly origin: Vec3;
  readonly clampsShadowDepth: boolean;
}

/** Where a mesh's instances are. */
export interface Placement {
  readonly store: InstanceStore;
  readonly range: InstanceRange;
}

export const storeKeyOf = (layout: StoreLayout, viewKey: ViewKey): string =>
  [layout.key, ...Object.values(viewKey)].join();

/** A culler, the meshes' ranges of its ids, and its views. */
export class InstanceStore implements RangeOwner {
  readonly key: string;
  readonly device: GPUDevice;
  readonly culler: Culler;
  /** Everything is measured from here, so that f32 is enough far from the world's origin. */
  readonly origin: Vec3;
  readonly driven: DrivenRanges;
  readonly views: ViewCache;
  readonly records?: InstanceRecords;
  /** In the order of their ids. */
  readonly ranges: InstanceRange[] = [];
  readonly #maxInstances: number;
  readonly #retired: { destroy(): void }[] = [];

  constructor(device: GPUDevice, { layout, viewKey, origin, clampsShadowDepth }: StoreOptions) {
    const records = layout.createRecords?.();
    const outputs = records && (() => records.outputs());
    this.key = storeKeyOf(layout, viewKey);
    this.device = device;
    this.culler = createCullerSync(device, { capacity: 0, meshes: [], timing: false });
    this.origin = origin;
    this.driven = new DrivenRanges(device, this.culler);
    this.views = new ViewCache(this.culler, viewKey, { clampsShadowDepth, outputs });
    this.records = records;
    this.#maxInstances = layout.maxInstances;
  }

  canTake(length: number): boolean {
    const last = this.ranges.at(-1);
    const end = last ? last.first + last.length : 0;
    return end + length <= this.#maxInstances;
  }

  /** Call it when no draw is recorded. It also makes room for the `upcoming` ids of ranges to follow. */
  add(contents: RangeContents, upcoming: number): InstanceRange {
    let first = 0;
    let place = 0;
    for (const range of this.ranges) {
      if (range.first - first >= contents.length) break;
      first = range.first + range.length;
      place++;
    }
    this.#reserve(first + contents.length, upcoming);
    const range = new InstanceRange(this, first, contents);
    this.ranges.splice(place, 0, range);
    return range;
  }

  /** Call it when no draw is recorded. */
  remove(range: InstanceRange): void {
    range.destroy();
    this.ranges.splice(this.ranges.indexOf(range), 1);
  }

  /** One submit: what the meshes have to flush, the placing of what has moved, and the culls. */
  cull(
    meshes: Iterable<{ flush(encoder: GPUCommandEncoder): void }>,
    requests: readonly CullRequest[],
  ): void {
    const encoder = this.device.createCommandEncoder({ label: 'webgpu-cull' });
    for (const mesh of meshes) mesh.flush(encoder);
    this.records?.upload(encoder);
    this.driven.record(encoder);
    this.culler.cull(encoder, requests);
    this.device.queue.submit([encoder.finish()]);
  }

  /** Destroys something once the engine has submitted what may use it. */
  retire(resource: { destroy(): void }): void {
    this.#retired.push(resource);
  }

  /** Call it when no draw is recorded. */
  endFrame(): void {
    this.#destroyRetired();
    this.driven.endFrame();
    this.views.endFrame();
  }

  destroy(): void {
    this.#destroyRetired();
    this.driven.destroy();
    this.records?.destroy();
    this.culler.destroy();
  }

  #destroyRetired(): void {
    for (const resource of this.#retired.splice(0)) resource.destroy();
  }

  #reserve(needed: number, upcoming: number): void {
    const { capacity } = this.culler;
    if (needed <= capacity) return;
    // Spare room must not be what takes a view's buffers over a limit.
    const { maxBufferSize, maxStorageBufferBindingSize } = this.device.limits;
    const mostSpare = Math.min(maxBufferSize / 2, maxStorageBufferBindingSize) / MATRIX_BYTES;
    const grown = Math.floor(Math.min(capacity * GROWTH, mostSpare));
    const roomy = Math.min(Math.max(needed + upcoming, grown), this.#maxInstances);
    try {
      void this.culler.reserve(roomy);
    } catch (error) {
      if (!(error instanceof CullError)) throw error;
      void this.culler.reserve(needed);
    }
    if (!this.records) return;
    this.records.grow(this.culler.capacity);
    // They gather from the old buffers.
    this.views.clear();
  }
}
