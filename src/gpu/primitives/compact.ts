import source from '../../../shaders/gpu/primitives/compact.wgsl?kernel';
import { carve } from '../buffers.js';
import type { Query, Rows } from '../readback/jobs.js';
import { shaderOf } from '../shader.js';
import type { Recording } from '../recording.js';
import { grid, outputResources, shouldTranspose } from './rows.js';
import { recordScan, scanStride, scanKernel } from './scan.js';

const { kernels, structs } = shaderOf(source);

export const compactionKernels = [...Object.values(kernels), scanKernel];

const GROUP_WORDS = 32;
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
  const words = Math.max(Math.ceil(count / 32), 1);
  const groups = Math.ceil(words / GROUP_WORDS);
  const totalsStride = groups > 1 ? scanStride(groups) : 1;
  const sizes = { work: rows * words * 8, totals: rows * totalsStride * 4 };
  const { work, totals } = carve(sizes, (size) => recording.scratch(size).buffer);
  if (count > 0) mark({ ...work, stride: words * 8 });
  else recording.clear(work);
  const transposed = shouldTranspose(words, rows);
  const mask = recording.params(structs.MaskLayout, { words, groups, totals_stride: totalsStride });
  const resources = { work, totals, mask, ...outputResources(recording, output, transposed) };
  recording.dispatch(kernels.count_groups, grid(groups, rows, transposed), resources);
  if (groups > 1) recordScan(recording, totals, rows);
  recording.dispatch(kernels.write_indices, grid(words, rows, transposed), resources);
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
