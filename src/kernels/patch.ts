import source from '../../shaders/kernels/patch.wgsl?kernel';
import type { Range } from '../gpu/buffers.js';
import { Kernel } from '../gpu/kernel.js';
import type { Recording } from '../gpu/recording.js';
import { Struct } from '../gpu/structs.js';
import { windowLength } from './windows.js';

const kernel = new Kernel(source, 'apply_patch');
const layoutStruct = new Struct(source, 'PatchLayout');

/** Applies entries, each an index and then a record, to a buffer of any size. */
export function recordPatch(
  recording: Recording,
  entries: Range,
  buffer: GPUBuffer,
  recordWords: number,
): void {
  const stride = recordWords * 4;
  const count = entries.size / (stride + 4);
  const total = Math.floor(buffer.size / stride);
  const step = windowLength(recording.device, stride);
  for (let first = 0; first < total; first += step) {
    const length = Math.min(step, total - first);
    const resources = {
      patch_layout: recording.params(layoutStruct, {
        count,
        record_words: recordWords,
        first,
        length,
      }),
      entries,
      records: { buffer, offset: first * stride, size: length * stride },
    };
    recording.dispatch(kernel, { resources, threads: count });
  }
}
