import source from '../../shaders/kernels/gather-records.wgsl?kernel';
import { bindable, type Range, whole } from '../gpu/buffers.js';
import { Kernel } from '../gpu/kernel.js';
import type { Recording } from '../gpu/recording.js';
import { Struct } from '../gpu/structs.js';
import { spreadThreads } from '../gpu/windows.js';

const kernel = new Kernel(source, 'gather_records');
const layoutStruct = new Struct(source, 'RecordLayout');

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
  const record = recording.params(layoutStruct, { words, first_word: firstWord });
  recording.dispatch(kernel, {
    resources: { record, args, ids: draw.ids, records: whole(records), gathered: whole(gathered) },
    threads: spreadThreads(draw.ids.size / 4, RECORDS_A_THREAD),
  });
}
