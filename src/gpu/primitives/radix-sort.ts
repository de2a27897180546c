import source from '../../../shaders/gpu/primitives/radix-sort.wgsl?kernel';
import { alignUp, type BufferSlice } from '../buffers.js';
import { shaderOf } from '../shader.js';
import type { Recording } from '../recording.js';
import type { Tuning } from '../tuning.js';

const { kernels } = shaderOf(source);

export const DIGIT_BITS = 8;
const DIGITS = 2 ** DIGIT_BITS;
/** Each tile reads the counts of all, so more would cost more than they save. */
const MAX_TILES = 256;

const TOGETHER = [kernels.count_together, kernels.place_together];
const ALONE = [kernels.count_alone, kernels.place_alone];

/** In the order of a pass. */
export const sortKernels = ({ barriers }: Tuning): typeof ALONE => (barriers ? TOGETHER : ALONE);

/** With fewer pairs than digits, a tile would mostly count nothing. */
function mostTiles(count: number): number {
  return Math.min(alignUp(count / DIGITS, kernels.count_alone.workgroupSize), MAX_TILES);
}

/** The bytes of each array that a sort of up to `capacity` pairs works in. */
export function sortSizes(capacity: number): Record<'pairs' | 'spare' | 'tile_counts', number> {
  return {
    pairs: capacity * 8,
    spare: capacity * 8,
    tile_counts: mostTiles(capacity) * DIGITS * 4,
  };
}

export type SortSpace = Record<keyof ReturnType<typeof sortSizes>, BufferSlice>;

/**
 * Sorts pairs of a key and a value, stably, by the eight bits from `shift` on. Passes go from the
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
  const { tuning } = recording;
  const tiles = Math.min(mostTiles(count), tuning.tiles);
  for (const kernel of sortKernels(tuning)) {
    const threads = tuning.barriers ? tiles * kernel.workgroupSize : tiles;
    recording.dispatch(kernel, threads, space, resources);
  }
  [space.pairs, space.spare] = [space.spare, space.pairs];
}
