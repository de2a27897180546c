import source from '../../../shaders/gpu/primitives/spatial-keys.wgsl?kernel';
import { alignUp, carve, createBuffer, type BufferSlice } from '../buffers.js';
import { shaderOf } from '../shader.js';
import type { Recording } from '../recording.js';
import { spreadThreads } from '../windows.js';
import { DIGIT_BITS, recordSortPass, sortSizes, type SortSpace } from './radix-sort.js';

const { kernels, structs } = shaderOf(source);

const SAMPLES = 512;
/** Key bits beyond those that would tell evenly spread points apart, for points that are not. */
const SPARE_BITS = 8;
/** Up to this many items, their order makes no difference worth a sort. */
export const FEW_ITEMS = 256;

/** Its passes need `sortKernels` too. */
export const spatialSortKernels = Object.values(kernels);

/** Orders points so that every run of them is compact. Its passes may be spread over frames. */
export class SpatialSort {
  readonly buffer: GPUBuffer;
  /** The caller fills `points` before `start`, and reads `pairs` when no pass is left. */
  readonly space: SortSpace & Record<'points' | 'grid', BufferSlice>;
  #count = 0;
  #shift = 0;
  #bits = 0;

  /** Makes working space for up to `capacity` points, which the caller destroys. */
  constructor(device: GPUDevice, capacity: number) {
    const sizes = { ...sortSizes(capacity), points: capacity * 16, grid: source.structs.Grid.size };
    this.space = carve(sizes, (size) => createBuffer(device, 'sorting space', size));
    this.buffer = this.space.points.buffer;
  }

  get isDone(): boolean {
    return this.#shift >= this.#bits;
  }

  start(recording: Recording, count: number): void {
    const bits = Math.min(alignUp(Math.log2(count) + SPARE_BITS, 4), 32);
    this.#count = count;
    this.#shift = 0;
    this.#bits = bits;
    const resources = { ...this.space, keys: recording.params(structs.KeyLayout, { count, bits }) };
    const threads = spreadThreads(count, recording.tuning.light);
    recording.clear(this.space.grid);
    recording.dispatch(kernels.pick_samples, threads, resources);
    recording.dispatch(kernels.rank_samples, SAMPLES, resources);
    recording.dispatch(kernels.lay_grid, 1, resources);
    recording.dispatch(kernels.make_keys, threads, resources);
  }

  advance(recording: Recording, passes = Infinity): void {
    for (let pass = 0; pass < passes && !this.isDone; pass++, this.#shift += DIGIT_BITS)
      recordSortPass(recording, this.space, this.#count, this.#shift);
  }
}
