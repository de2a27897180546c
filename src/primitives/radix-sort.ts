import source from '../../shaders/kernels/primitives/radix-sort.wgsl?kernel';
import { alignUp, type Range } from '../gpu/buffers.js';
import { shaderOf } from '../gpu/shader.js';
import type { Recording } from '../gpu/recording.js';
import { recordScan, scanStride, scanKernel } from './scan.js';

const { kernels, structs } = shaderOf(source);

export const DIGIT_BITS = 4;
const DIGITS = 2 ** DIGIT_BITS;
const RUN = 64;
const BATCH = RUN * 64;

export const sortKernels = [...Object.values(kernels), scanKernel];

/** The bytes of each array that a sort of up to `capacity` pairs works in. */
export function sortSizes(
  capacity: number,
): Record<'pairs' | 'spare' | 'tallies' | 'offsets' | 'starts' | 'unused', number> {
  const runs = alignUp(capacity, BATCH) / RUN;
  return {
    pairs: capacity * 8,
    spare: capacity * 8,
    tallies: runs * DIGITS,
    offsets: runs * DIGITS * 4,
    starts: scanStride(1 + (runs * RUN * DIGITS) / BATCH) * 4,
    unused: 4,
  };
}

export type SortSpace = Record<keyof ReturnType<typeof sortSizes>, Range>;

/**
 * Sorts pairs of a key and a value, stably, by the four bits from `shift` on. Passes go from the
 * lowest bits up. It swaps `pairs` and `spare`, so that `pairs` always holds the result. The last
 * `unused` of the `count` pairs are left out, and cost next to nothing.
 */
export function recordSortPass(
  recording: Recording,
  space: SortSpace,
  count: number,
  shift: number,
): void {
  const batches = Math.ceil(count / BATCH);
  const sorting = recording.params(structs.SortPass, { most_pairs: count, shift });
  const resources = { sorting, unsorted: space.pairs, sorted: space.spare };
  const runs = (batches * BATCH) / RUN;
  recording.dispatch(kernels.count_digits, runs, space, resources);
  recording.dispatch(kernels.add_runs, batches * DIGITS, space, resources);
  recordScan(recording, space.starts);
  recording.dispatch(kernels.place_pairs, runs, space, resources);
  [space.pairs, space.spare] = [space.spare, space.pairs];
}
