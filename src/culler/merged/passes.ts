// The dispatches that follow a view's cull, in either phase: count, scan and copy.

import copySource from '../../../shaders/culler/merged/copy-indices.wgsl?kernel';
import countSource from '../../../shaders/culler/merged/count-indices.wgsl?kernel';
import type { Records } from '../../gpu/buffer-arguments.js';
import { BINDING_ALIGNMENT, type BufferSlice, maxBindingBytes, whole } from '../../gpu/buffers.js';
import type { Variants } from '../../gpu/compile.js';
import { recordScan, scanKernel, scanStride } from '../../gpu/primitives/scan.js';
import type { Recording, Resources } from '../../gpu/recording.js';
import { shaderOf } from '../../gpu/shader.js';
import { spreadThreads } from '../../gpu/windows.js';
import { MATRIX_BYTES } from '../../validate/matrices.js';
import { ARGS_WORDS, type SceneSizes } from '../scene/layout.js';
import { recordWindows } from '../scene/record-windows.js';
import type { DrawList } from '../views/draw-list.js';
import { BLOCK, type MergeLayout } from './layout.js';

const countShader = shaderOf(countSource);
const copyShader = shaderOf(copySource);

/** What a cull copies from. Its late phase goes by the same. */
export interface MergeSources {
  readonly layout: MergeLayout;
  readonly tables: Resources<'batches' | 'batch_of' | 'spans'>;
  readonly rangesAnId: number;
  readonly indexBuffer?: GPUBuffer;
  readonly matrices: Records;
}

export interface MergeTarget {
  readonly list: DrawList;
  readonly sizes: SceneSizes;
  readonly outputs: readonly GPUBuffer[];
  readonly args: GPUBuffer;
  readonly isLate: boolean;
}

export const mergeVariants: Variants = {
  kernels: [countShader.kernels.count_indices, scanKernel, copyShader.kernels.copy_indices],
  constants: { BIN_WORDS: ARGS_WORDS },
};

/** An index buffer may be larger than a binding. */
function sourceWindowsOf(device: GPUDevice, buffer: GPUBuffer): BufferSlice[] {
  const step = Math.floor(maxBindingBytes(device) / BINDING_ALIGNMENT) * BINDING_ALIGNMENT;
  const size = buffer.size - (buffer.size % 4);
  return Array.from({ length: Math.ceil(size / step) }, (_, window) => ({
    buffer,
    offset: window * step,
    size: Math.min(size - window * step, step),
  }));
}

export function recordMerge(
  recording: Recording,
  { layout, tables, rangesAnId, indexBuffer, matrices }: MergeSources,
  { list, sizes, outputs, args, isLate }: MergeTarget,
): void {
  const { blockCount, slots, outputLength } = layout;
  const firstEntry = scanStride(Math.max(blockCount, 1));
  const numbers = recording.scratch(4 * (firstEntry + 2 * BLOCK * blockCount));
  const numbering = recording.params(countShader.structs.Numbering, {
    block_count: blockCount,
    first_entry: firstEntry,
    spans_an_id: rangesAnId,
  });
  const shared = { numbers, numbering };

  if (blockCount > 0) {
    const [window] = recordWindows(recording, matrices, MATRIX_BYTES);
    const lists = recording.params(countShader.structs.Lists, {
      lod_count: sizes.lodCount,
      lod_stride: list.layout.runLength,
      first_range_start: list.layout.binCount * ARGS_WORDS,
    });
    const inputs = [tables, shared, list.resources, window.resources, { lists }] as const;
    recording.dispatch(countShader.kernels.count_indices, blockCount, ...inputs);
    recordScan(recording, { ...numbers, size: 4 * firstEntry });
  }

  const windows = indexBuffer ? sourceWindowsOf(recording.device, indexBuffer) : [];
  // Without indices none is read, but something has to be bound.
  const sources = windows.length > 0 ? windows : [tables.spans];
  const threads = spreadThreads(Math.max(layout.length, 1), recording.tuning.merged);
  outputs.forEach((output, index) => {
    for (const source of sources) {
      const copy = recording.params(copyShader.structs.Copy, {
        first_output: index * outputLength,
        output_length: outputLength,
        first_source_word: source.offset / 4,
        draw_count: index === 0 && source === sources[0] ? slots.length : 0,
        is_late: isLate,
      });
      const own = { copy, source, merged: whole(output), args: whole(args) };
      recording.dispatch(copyShader.kernels.copy_indices, threads, tables, shared, own);
    }
  });
}
