import {
  createCullerSync,
  type Culler,
  CullError,
  type CullRequest,
  type LateRequest,
  type Vec3,
  type ViewOptions,
} from '../../index.js';
import { BoundsMeter } from './bounds-meter.js';
import { DrivenRanges, type PlacingShader } from './driven-ranges.js';
import { catchGpuErrors } from './gpu-errors.js';
import { InstanceRange, type RangeContents, type RangeOwner } from './instance-range.js';
import { MATRIX_BYTES } from './matrices.js';
import { StorePipelines } from './store-pipelines.js';
import { ViewCache } from './view-cache.js';
import { storeKeyOf, type ViewKey } from './view-key.js';

const GROWTH = 1.5;
/** A store of more ids than this gives way to a new one when it uses less than this share of them. */
const SMALL_CAPACITY = 2 ** 15;
const LEAST_USE = 1 / 4;
/** For each pixel, at most. */
const PYRAMID_BYTES = 2;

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
  /** About the memory that each instance takes, with a few views. */
  readonly instanceBytes: number;
  /** The engine's shaders use all four rows of an instance's matrix. */
  readonly usesLastRow: boolean;
  readonly placing: PlacingShader;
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

/** A culler, the meshes' ranges of its ids, and its views. */
export class InstanceStore implements RangeOwner {
  readonly key: string;
  readonly device: GPUDevice;
  readonly culler: Culler;
  /** Everything is measured from here, so that f32 is enough far from the world's origin. */
  readonly origin: Vec3;
  readonly layout: StoreLayout;
  readonly driven: DrivenRanges;
  readonly meter: BoundsMeter;
  readonly views: ViewCache;
  readonly placing: PlacingShader;
  readonly pipelines: StorePipelines = new StorePipelines(this);
  readonly records?: InstanceRecords;
  /** In the order of their ids. */
  readonly ranges: InstanceRange[] = [];
  /** The device has refused some of its memory, so it can only be destroyed. */
  failure?: Error;
  /** All its ranges are about to go. */
  isAbandoned = false;
  pyramidBytes = 0;
  #usedIds = 0;
  /** It has memory that no cull has used yet. */
  #isUntried = true;
  #isLateUntried = true;
  readonly #retired: { destroy(): void }[] = [];

  constructor(device: GPUDevice, { layout, viewKey, origin, clampsShadowDepth }: StoreOptions) {
    const records = layout.createRecords?.();
    const outputs = records && (() => records.outputs());
    this.key = storeKeyOf(layout, viewKey);
    this.device = device;
    this.culler = createCullerSync(device, { capacity: 0, meshes: [], timing: false });
    this.origin = origin;
    this.driven = new DrivenRanges(this);
    this.meter = new BoundsMeter(device);
    this.views = new ViewCache(this, viewKey, { clampsShadowDepth, outputs });
    this.records = records;
    this.layout = layout;
    this.placing = layout.placing;
  }

  get isOversized(): boolean {
    const { capacity } = this.culler;
    return capacity > SMALL_CAPACITY && this.#usedIds < capacity * LEAST_USE;
  }

  canTake(length: number): boolean {
    // Larger records would need new views.
    const mustNotGrow = this.records !== undefined && this.views.holdsHistory;
    const room = mustNotGrow ? this.culler.capacity : this.layout.maxInstances;
    return !this.failure && !this.isAbandoned && this.#end + length <= room;
  }

  /** Call it when no draw is recorded. It also makes room for the `upcoming` ids of ranges to follow. */
  add(contents: RangeContents, upcoming: number): InstanceRange {
    const { ranges } = this;
    const { length } = contents;
    const gapBefore = ({ first }: InstanceRange, at: number): number => first - this.#endBefore(at);
    const hasGaps = this.#end - this.#usedIds >= length;
    const found = hasGaps ? ranges.findIndex((range, at) => gapBefore(range, at) >= length) : -1;
    const place = found < 0 ? ranges.length : found;
    const first = this.#endBefore(place);
    if (first + length > this.culler.capacity)
      this.allocate(() => this.#reserve(first + length, upcoming));
    const range = new InstanceRange(this, first, contents);
    ranges.splice(place, 0, range);
    this.#usedIds += length;
    this.#isUntried = true;
    return range;
  }

  /** Call it when no draw is recorded. */
  remove(range: InstanceRange): void {
    const { ranges } = this;
    let place = 0;
    for (let step = 2 ** Math.floor(Math.log2(ranges.length)); step >= 1; step /= 2)
      if (ranges[place + step]?.first <= range.first) place += step;
    ranges.splice(place, 1);
    this.#usedIds -= range.length;
    range.uniform.destroy();
    if (!this.failure && !this.isAbandoned) range.leaveCuller();
  }

  /** One submit: what the meshes have to flush, the placing of what has moved, and the culls. */
  cull(
    meshes: Iterable<{ flush(encoder: GPUCommandEncoder): void }>,
    requests: readonly CullRequest[],
  ): void {
    const submit = (): void => {
      const encoder = this.device.createCommandEncoder({ label: 'webgpu-cull' });
      for (const mesh of meshes) mesh.flush(encoder);
      this.records?.upload(encoder);
      this.meter.record(encoder);
      this.driven.record(encoder);
      this.culler.cull(encoder, requests);
      this.device.queue.submit([encoder.finish()]);
    };
    // A buffer of the culler's that found no memory shows as an error of this submit.
    if (this.#isUntried) this.#failOnError(submit);
    else submit();
    this.#isUntried = false;
    void this.meter.read();
  }

  /** A larger depth texture takes more memory for its pyramid. */
  cullLate(encoder: GPUCommandEncoder, requests: readonly LateRequest[]): void {
    const { width, height } = requests[0].depthTexture;
    const bytes = width * height * PYRAMID_BYTES;
    const record = (): void => this.culler.cullLate(encoder, requests);
    if (bytes <= this.pyramidBytes && !this.#isLateUntried) return record();
    this.pyramidBytes = Math.max(this.pyramidBytes, bytes);
    this.#failOnError(record);
    // The pyramid is in working memory, which the next cull uses too.
    this.#isUntried = true;
    this.#isLateUntried = false;
  }

  /** Runs what takes GPU memory. If the device refuses that, the store has a `failure` soon after. */
  allocate<Made>(create: () => Made): Made {
    this.#isUntried = true;
    this.#isLateUntried = true;
    return this.#failOnError(create);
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
    this.meter.destroy();
    this.records?.destroy();
    this.culler.destroy();
  }

  #failOnError<Result>(run: () => Result): Result {
    return catchGpuErrors(this.device, run, (error) => {
      this.failure ??= error;
    });
  }

  get #end(): number {
    return this.#endBefore(this.ranges.length);
  }

  /** The id after those of the ranges before this place. */
  #endBefore(place: number): number {
    return place > 0 ? this.ranges[place - 1].first + this.ranges[place - 1].length : 0;
  }

  #destroyRetired(): void {
    for (const resource of this.#retired.splice(0)) resource.destroy();
  }

  #reserve(needed: number, upcoming: number): void {
    const { capacity } = this.culler;
    // Spare room must not be what takes a view's buffers over a limit.
    const { maxBufferSize, maxStorageBufferBindingSize } = this.device.limits;
    const mostSpare = Math.min(maxBufferSize / 2, maxStorageBufferBindingSize) / MATRIX_BYTES;
    const grown = Math.floor(Math.min(capacity * GROWTH, mostSpare));
    const roomy = Math.min(Math.max(needed + upcoming, grown), this.layout.maxInstances);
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
