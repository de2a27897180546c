// Sorts a view's staged ids by depth and by bin, and writes them out: see sort-draws.wgsl.

import source from '../../shaders/culler/sort-draws.wgsl?kernel';
import { alignUp, BINDING_ALIGNMENT, carve } from '../gpu/buffers.js';
import type { Kernel } from '../gpu/kernel.js';
import type { Recording } from '../gpu/recording.js';
import { shaderOf } from '../gpu/shader.js';
import { spreadThreads } from '../gpu/windows.js';
import { DIGIT_BITS, recordSortPass, sortSizes } from '../gpu/primitives/radix-sort.js';
import type { CullPlan, PassInputs } from './plan.js';
import type { ViewSettings } from './views/settings.js';

const { kernels } = shaderOf(source);

/** All of an f32, so that the order is that of a comparison. */
const DEPTH_BITS = 32;

export const isRadixSorted = ({ settings, isStaged }: CullPlan): boolean =>
  isStaged && settings.sort !== undefined;

export function listSortKernelsOf({ sort }: ViewSettings): Kernel[] {
  const keys =
    sort === 'id' ? [kernels.key_ids_by_bin] : [kernels.key_by_depth, kernels.key_by_bin];
  return sort ? [...keys, kernels.write_sorted] : [];
}

function sizesOf({
  workWords,
  buffers,
}: CullPlan): ReturnType<typeof sortSizes> & { work: number } {
  return { work: workWords * 4, ...sortSizes(Math.max(buffers.sizes.capacity, 1)) };
}

/** The working memory of a cull, with that of its sort if it has one. */
export function scratchWordsOf(plan: CullPlan): number {
  if (!isRadixSorted(plan)) return plan.workWords;
  return Object.values(sizesOf(plan)).reduce(
    (sum, size) => sum + alignUp(size, BINDING_ALIGNMENT) / 4,
    0,
  );
}

export function recordListSort(recording: Recording, plan: CullPlan, inputs: PassInputs): void {
  const {
    settings,
    buffers: { sizes, pairCount },
  } = plan;
  const most = Math.max(sizes.capacity, 1);
  const bins = sizes.meshCapacity * sizes.lodCount;
  const { work: _, ...space } = carve(sizesOf(plan), (size) => recording.scratch(size).buffer);
  const pair_count = pairCount!;
  const own = { pair_count };
  const threads = spreadThreads(Math.max(most, bins), recording.tuning.listed);

  if (settings.sort === 'id')
    recording.dispatch(kernels.key_ids_by_bin, threads, ...inputs, space, own);
  else {
    recording.dispatch(kernels.key_by_depth, threads, ...inputs, space, own);
    for (let shift = 0; shift < DEPTH_BITS; shift += DIGIT_BITS)
      recordSortPass(recording, space, most, shift, pair_count);
    recording.dispatch(kernels.key_by_bin, threads, ...inputs, space, own);
    [space.pairs, space.spare] = [space.spare, space.pairs];
  }
  for (let shift = 0; (bins - 1) >> shift > 0; shift += DIGIT_BITS)
    recordSortPass(recording, space, most, shift, pair_count);
  recording.dispatch(kernels.write_sorted, threads, ...inputs, space, own);
}
