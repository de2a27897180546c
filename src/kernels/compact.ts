import source from '../../shaders/kernels/compact.wgsl?kernel';
import type { Query, Rows } from '../gpu/jobs.js';
import { Kernel } from '../gpu/kernel.js';
import type { Recording } from '../gpu/recording.js';
import { Struct } from '../gpu/structs.js';
import { grid, outputResources, shouldTranspose } from './rows.js';

const countKernel = new Kernel(source, 'count_blocks');
const scanKernel = new Kernel(source, 'scan_blocks');
const writeKernel = new Kernel(source, 'write_indices');
const layoutStruct = new Struct(source, 'MaskLayout');

const BLOCK_WORDS = 32;
const LIST_HEADROOM = 1.25;
const MIN_LIST_GUESS = 4096;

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

/** Guesses how long a list will be, so that one round trip usually reads it and little else. */
export class IndexListGuess {
  #expected: number;
  #informed = false;

  constructor(count: number) {
    this.#expected = count / 4;
  }

  prefix(): Query<unknown, unknown>['prefix'] {
    return {
      bytes: indexListBytes(Math.ceil(this.#expected * LIST_HEADROOM) + MIN_LIST_GUESS),
      usedBytes: ([length]) => {
        // It shrinks slowly, as the cameras of one frame see different amounts.
        this.#expected = Math.max(length, this.#informed ? this.#expected * 0.875 : 0);
        this.#informed = true;
        return indexListBytes(length);
      },
    };
  }
}
