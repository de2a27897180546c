// Sorts a view's staged ids by depth, and writes them out: see sort-draws.wgsl.

import source from '../../shaders/kernels/culler/sort-draws.wgsl?kernel';
import { carve } from '../gpu/buffers.js';
import type { Recording } from '../gpu/recording.js';
import { shaderOf } from '../gpu/shader.js';
import { spreadThreads } from '../gpu/windows.js';
import { DIGIT_BITS, recordSortPass, sortSizes } from '../primitives/radix-sort.js';
import type { Frame, PassInputs } from './passes.js';

const { kernels } = shaderOf(source);

/** All of an f32, so that the order is that of a comparison. */
const DEPTH_BITS = 32;

/** It works in scratch memory, past the first `usedBytes`. */
export function recordDepthSort(
  recording: Recording,
  { view, buffers: { sizes, pairCount } }: Frame,
  inputs: PassInputs,
  usedBytes: number,
): void {
  const most = Math.max(sizes.capacity, 1);
  const bins = sizes.meshRoom * sizes.lodCount;
  const space = carve(
    { used: usedBytes, ...sortSizes(most) },
    (size) => recording.scratch(size).buffer,
  );
  const pair_count = pairCount!;
  const own = { pair_count, BACK_TO_FRONT: view.settings.sort === 'back-to-front' };
  const threads = spreadThreads(Math.max(most, bins), recording.tuning.listed);

  recording.dispatch(kernels.key_by_depth, threads, ...inputs, space, own);
  for (let shift = 0; shift < DEPTH_BITS; shift += DIGIT_BITS)
    recordSortPass(recording, space, most, shift, pair_count);
  recording.dispatch(kernels.key_by_bin, threads, ...inputs, space, own);
  [space.pairs, space.spare] = [space.spare, space.pairs];
  for (let shift = 0; (bins - 1) >> shift > 0; shift += DIGIT_BITS)
    recordSortPass(recording, space, most, shift, pair_count);
  recording.dispatch(kernels.write_sorted, threads, ...inputs, space, own);
}
