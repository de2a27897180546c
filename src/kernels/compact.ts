import source from '../../shaders/kernels/compact.wgsl?kernel';
import type { Rows } from '../gpu/jobs.js';
import { Kernel } from '../gpu/kernel.js';
import type { Recording } from '../gpu/recording.js';
import { Struct } from '../gpu/structs.js';
import { grid, outputResources, shouldTranspose } from './box-source.js';

const countKernel = new Kernel(source, 'count_blocks');
const scanKernel = new Kernel(source, 'scan_blocks');
const writeKernel = new Kernel(source, 'write_indices');
const layoutStruct = new Struct(source, 'MaskLayout');

const BLOCK_WORDS = 32;

/** The room for a count and every index. */
export function indexListBytes(count: number): number {
  return 4 + count * 4;
}

/** Has `mark` write a bit for each of `count` items in each row, and lists the set ones. */
export function recordCompaction(
  recording: Recording,
  count: number,
  output: Rows,
  mark: (masks: Rows) => void,
): void {
  const rows = output.size / output.stride;
  const words = Math.ceil(count / 32);
  const blocks = Math.ceil(words / BLOCK_WORDS);
  const stride = (2 * words + blocks) * 4;
  const work = recording.scratch(Math.max(stride * rows, 4));
  if (count > 0) mark({ ...work, stride });
  const transposed = shouldTranspose(words, rows);
  const mask = recording.params(layoutStruct, { words, blocks });
  const resources = { work, mask, ...outputResources(recording, output, transposed) };
  recording.dispatch(countKernel, { resources, ...grid(blocks, rows, transposed) });
  recording.dispatch(scanKernel, { resources, threads: rows });
  recording.dispatch(writeKernel, { resources, ...grid(words, rows, transposed) });
}
