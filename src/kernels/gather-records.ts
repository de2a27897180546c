import source from '../../shaders/kernels/gather-records.wgsl?kernel';
import { bindable, type Range, whole } from '../gpu/buffers.js';
import { shaderOf } from '../gpu/shader.js';
import type { Recording } from '../gpu/recording.js';
import { spreadThreads } from '../gpu/windows.js';

const { kernels, structs } = shaderOf(source);

const RECORDS_A_THREAD = 64;

/** Copies the records of a draw's instances, of `words` words each, into the draw's order. */
export function recordGatherRecords(
  recording: Recording,
  draw: { args: Range; ids: Range },
  records: GPUBuffer,
  words: number,
  gathered: GPUBuffer,
): void {
  const { binding: args, firstWord } = bindable(draw.args);
  const record = recording.params(structs.RecordLayout, { words, first_word: firstWord });
  recording.dispatch(kernels.gather_records, spreadThreads(draw.ids.size / 4, RECORDS_A_THREAD), {
    record,
    args,
    ids: draw.ids,
    records: whole(records),
    gathered: whole(gathered),
  });
}
