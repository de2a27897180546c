import source from '../../../../shaders/queries/fill-rows.wgsl?kernel';
import type { Recording, Resources } from '../../../gpu/recording.js';
import { shaderOf } from '../../../gpu/shader.js';
import { spreadThreads } from '../../../gpu/windows.js';

const { kernels, structs } = shaderOf(source);

const WORDS_A_THREAD = 16;

/** Writes the answer for an empty box everywhere, ahead of a kernel that goes by slot. */
export function recordFill(
  recording: Recording,
  rows: Resources<'rows' | 'output'>,
  value: number,
): void {
  const threads = spreadThreads(rows.output.size / 4, WORDS_A_THREAD * recording.tuning.light);
  recording.dispatch(kernels.fill_rows, threads, rows, {
    fill: recording.params(structs.Fill, { value }),
  });
}
