import source from '../../../shaders/culler/views/copy-args.wgsl?kernel';
import type { Allocation } from '../../gpu/allocation.js';
import { type BufferSlice, STORAGE_USAGE, Usage, writeBytes } from '../../gpu/buffers.js';
import type { Recording } from '../../gpu/recording.js';
import { shaderOf } from '../../gpu/shader.js';
import { ARGS_BYTES, ARGS_WORDS } from '../scene/layout.js';
import type { CheckedPart } from '../scene/lod-arguments.js';

const { kernels } = shaderOf(source);

export const copyArgsKernel = kernels.copy_args;

export interface TableRow {
  readonly part: CheckedPart;
  readonly bin: number;
  /** Set to where the table has the draw's arguments. */
  readonly args: { buffer: GPUBuffer; offset: number };
}

/**
 * The arguments of the draws that are no bin themselves, side by side: further parts, and all draws of
 * a view without ranges. Other rows get another buffer, so a recorded cull keeps its own.
 */
export class DrawTable {
  readonly #allocation: Allocation;
  #slice?: BufferSlice;
  #isUsed = false;
  #outgrown?: GPUBuffer;

  constructor(allocation: Allocation) {
    this.#allocation = allocation;
  }

  get isEmpty(): boolean {
    return !this.#slice && !this.#outgrown;
  }

  lay(rows: readonly TableRow[]): void {
    if (this.#isUsed) this.#outgrown = this.#slice!.buffer;
    else if (this.#slice) this.#allocation.disown(this.#slice.buffer).destroy();
    this.#slice = undefined;
    this.#isUsed = false;
    if (rows.length === 0) return;

    const words = new Uint32Array(rows.length * (ARGS_WORDS + 1));
    const size = words.byteLength;
    const buffer = this.#allocation.create('draw table', size, STORAGE_USAGE | Usage.INDIRECT);
    rows.forEach(({ part, bin, args }, row) => {
      words.set(part.args, row * ARGS_WORDS);
      words[rows.length * ARGS_WORDS + row] = bin * 2 + Number(part.indexed);
      args.buffer = buffer;
      args.offset = row * ARGS_BYTES;
    });
    this.#allocation.guard(() => writeBytes(this.#allocation.device, buffer, 0, words));
    this.#slice = { buffer, offset: 0, size };
  }

  /** Copies what the bins say to the draws. */
  record(
    recording: Recording,
    from: { bins: BufferSlice; PACKED: boolean; BIN_WORDS: number },
  ): void {
    if (this.#outgrown) recording.retire(this.#allocation.disown(this.#outgrown));
    this.#outgrown = undefined;
    const table = this.#slice;
    if (!table) return;
    this.#isUsed = true;
    recording.dispatch(kernels.copy_args, table.size / (ARGS_BYTES + 4), from, { table });
  }
}
