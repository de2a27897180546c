import source from '../../../shaders/gpu/primitives/radix-sort.wgsl?kernel';
import { alignUp, type BufferSlice } from '../buffers.js';
import { shaderOf } from '../shader.js';
import type { Recording } from '../recording.js';
import { recordScan, scanStride, scanKernel } from './scan.js';

const { kernels } = shaderOf(source);

export const DIGIT_BITS = 4;
const DIGITS = 2 ** DIGIT_BITS;
const RUN = 64;
const TILE = RUN * 64;

export const sortKernels = [...Object.values(kernels), scanKernel];

/** The bytes of each array that a sort of up to `capacity` pairs works in. */
export function sortSizes(
  capacity: number,
): Record<'pairs' | 'spare' | 'offsets' | 'starts', number> {
  const runs = alignUp(capacity, TILE) / RUN;
  return {
    pairs: capacity * 8,
    spare: capacity * 8,
    offsets: runs * DIGITS * 4,
    starts: scanStride(1 + (runs * RUN * DIGITS) / TILE) * 4,
  };
}

export type SortSpace = Record<keyof ReturnType<typeof sortSizes>, BufferSlice>;

/**
 * Sorts pairs of a key and a value, stably, by the four bits from `shift` on. Passes go from the
 * lowest bits up. It swaps `pairs` and `spare`, so that `pairs` always holds the result. With
 * `counted`, a uniform u32 that a kernel has written, only that many of the `count` are sorted.
 */
export function recordSortPass(
  recording: Recording,
  space: SortSpace,
  count: number,
  shift: number,
  counted = recording.word(count),
): void {
  const resources = {
    key_shift: recording.word(shift),
    pair_count: counted,
    unsorted: space.pairs,
    sorted: space.spare,
  };
  const runs = alignUp(count, TILE) / RUN;
  recording.dispatch(
    kernels.count_digits,
    Math.min(runs, recording.tuning.counters),
    space,
    resources,
  );
  recordScan(recording, space.starts);
  recording.dispatch(kernels.place_pairs, runs, space, resources);
  [space.pairs, space.spare] = [space.spare, space.pairs];
}
