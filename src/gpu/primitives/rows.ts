// The output of queries that share a dispatch: see shaders/gpu/rows.wgsl.

import source from '../../../shaders/gpu/primitives/compact.wgsl?kernel';
import { bindable, type BufferSlice } from '../buffers.js';
import type { Rows } from '../readback/jobs.js';
import type { Recording, Resources, DispatchSize } from '../recording.js';
import { shaderOf } from '../shader.js';

const { structs } = shaderOf(source);

/** Binds the `rows` and `output` variables. */
export function outputResources(
  recording: Recording,
  output: BufferSlice | Rows,
  transposed = false,
): Resources<'output' | 'rows'> {
  const { binding, firstWord } = bindable(output);
  const stride = 'stride' in output ? output.stride : output.size;
  const rows = {
    first_word: firstWord,
    stride_words: stride / 4,
    count: output.size / stride,
    transposed,
  };
  return { output: binding, rows: recording.params(structs.Rows, rows) };
}

/** Whether rows should lie along x: when each has too few items to fill a workgroup. */
export function shouldTranspose(items: number, rows: number): boolean {
  return items < 64 && rows > items;
}

/** The size of a dispatch whose threads use `grid_cell`. */
export function grid(items: number, rows: number, transposed: boolean): DispatchSize {
  return transposed ? [rows, items] : [items, rows];
}
