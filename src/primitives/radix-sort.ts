import source from '../../shaders/kernels/primitives/radix-sort.wgsl?kernel';
import { alignUp, type Range } from '../gpu/buffers.js';
import { Kernel, type Warmup } from '../gpu/kernel.js';
import type { Recording } from '../gpu/recording.js';
import { Struct } from '../gpu/structs.js';
import { recordScan, scanStride, scanWarmup } from './scan.js';

const countKernel = new Kernel(source, 'count_digits');
const addKernel = new Kernel(source, 'add_runs');
const placeKernel = new Kernel(source, 'place_pairs');
const passStruct = new Struct(source, 'SortPass');

export const DIGIT_BITS = 4;
const DIGITS = 2 ** DIGIT_BITS;
const RUN = 64;
const BATCH = RUN * 64;

export const sortWarmups: readonly Warmup[] = [
  countKernel.warmup({}),
  addKernel.warmup({}),
  placeKernel.warmup({}),
  scanWarmup,
];

/** The bytes of each array that a sort of up to `capacity` pairs works in. */
export function sortSizes(
  capacity: number,
): Record<'pairs' | 'spare' | 'tallies' | 'offsets' | 'starts', number> {
  const runs = alignUp(capacity, BATCH) / RUN;
  return {
    pairs: capacity * 8,
    spare: capacity * 8,
    tallies: runs * DIGITS,
    offsets: runs * DIGITS * 4,
    starts: scanStride(1 + (runs * RUN * DIGITS) / BATCH) * 4,
  };
}

export type SortSpace = Record<keyof ReturnType<typeof sortSizes>, Range>;

/**
 * Sorts pairs of a key and a value, stably, by the four bits from `shift` on. Passes go from the
 * lowest bits up. It swaps `pairs` and `spare`, so that `pairs` always holds the result.
 */
export function recordSortPass(
  recording: Recording,
  space: SortSpace,
  count: number,
  shift: number,
): void {
  const batches = Math.ceil(count / BATCH);
  const sorting = recording.params(passStruct, { count, shift, batches });
  const resources = { ...space, sorting, unsorted: space.pairs, sorted: space.spare };
  const runs = (batches * BATCH) / RUN;
  recording.dispatch(countKernel, { resources, threads: runs });
  recording.dispatch(addKernel, { resources, threads: batches * DIGITS });
  recordScan(recording, space.starts);
  recording.dispatch(placeKernel, { resources, threads: runs });
  [space.pairs, space.spare] = [space.spare, space.pairs];
}
