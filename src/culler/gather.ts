// Copies matrices and the caller's records into the order of a view's list.

import source from '../../shaders/culler/gather.wgsl?kernel';
import type { Kernel } from '../gpu/kernel.js';
import type { Recording } from '../gpu/recording.js';
import { shaderOf } from '../gpu/shader.js';
import { spreadThreads, windowLength } from '../gpu/windows.js';
import * as world from '../math/world.js';
import { MATRIX_BYTES } from '../validate/matrices.js';
import { ORIGIN } from '../validate/planes.js';
import { recordWindows } from './scene/record-windows.js';
import type { CullPlan, PassInputs } from './plan.js';
import type { DrawList } from './views/draw-list.js';
import type { ViewSettings } from './views/settings.js';

const { kernels, structs } = shaderOf(source);

export const gatherKernelsOf = ({ output, gather }: ViewSettings): Kernel[] => [
  ...(output === 'matrices' ? [kernels.gather_matrices] : []),
  ...(gather.length > 0 ? [kernels.gather_words] : []),
];

export function recordGathers(
  recording: Recording,
  { settings, buffers, matrices, eye = ORIGIN }: CullPlan,
  { layout: { runLength, strides }, outputs }: DrawList,
  inputs: PassInputs,
): void {
  const { output, gather, packed } = settings;
  const sources = output === 'matrices' ? [matrices!, ...gather] : gather;
  const listed = packed ? runLength : buffers.sizes.capacity;
  const { high, low } = world.split(eye);
  sources.forEach((records, index) => {
    const isMatrices = records === matrices;
    const kernel = (
      isMatrices ? kernels.gather_matrices : kernels.gather_words
    ) as typeof kernels.gather_matrices;
    const stride = strides[index];
    const length = windowLength(recording.device, stride);
    // Long records get more threads, so that none has more words to copy.
    const each = Math.ceil(recording.tuning.listed * Math.min(MATRIX_BYTES / stride, 1));
    const threads = spreadThreads(listed, each);
    const recordBytes = isMatrices ? MATRIX_BYTES : stride;
    const end = Math.min(records.count, buffers.sizes.capacity);
    for (const window of recordWindows(recording, records, recordBytes, end)) {
      for (const [lod, buffer] of outputs[index].entries()) {
        for (let first = 0; first < runLength; first += length) {
          const count = Math.min(length, runLength - first);
          const slice = { buffer, offset: first * stride, size: count * stride };
          const part = { eye_high: high, eye_low: low, lod, first: lod * runLength + first, count };
          recording.dispatch(kernel, threads, ...inputs, window.resources, {
            gather: recording.params(structs.Gather, part),
            gathered_matrices: slice,
            gathered_words: slice,
          });
        }
      }
    }
  });
}
