import source from '../../../shaders/culler/merged/count-indices.wgsl?kernel';
import type { Allocation, Allocator } from '../../gpu/allocation.js';
import {
  alignUp,
  type BufferSlice,
  carve,
  maxBindingBytes,
  writeBytes,
} from '../../gpu/buffers.js';
import type { Recording } from '../../gpu/recording.js';
import { shaderOf } from '../../gpu/shader.js';
import type { OutputRanges } from '../views/output-ranges.js';
import type { Batch } from './batches.js';

const { Batch: BatchRecord } = shaderOf(source).structs;

/** The same number as in numbering.wgsl. */
export const BLOCK = 16;
/** No buffer ends within a line or a triangle. */
const PRIMITIVE_STEP = 6;

/** A batch has one for each buffer of the output that its part lies in. */
export interface DrawSlot {
  readonly mesh: number;
  readonly part: number;
  readonly output: number;
}

type Tables = Record<'batches' | 'batch_of', BufferSlice>;

/** Where each batch is numbered and copied to. All views share it, and it never changes, so a recorded cull keeps its own. */
export class MergeLayout {
  readonly slots: DrawSlot[] = [];
  readonly blockCount: number;
  /** The indices of all outputs together, and of each but the last. */
  readonly length: number;
  readonly outputLength: number;
  readonly #records: Uint32Array;
  readonly #batchOf: Uint32Array;
  #sent?: { allocation: Allocation; tables: Tables };

  constructor(device: GPUDevice, batches: ReadonlyMap<number, Batch>, lists: OutputRanges) {
    const outputLength = Math.floor(maxBindingBytes(device) / 4 / PRIMITIVE_STEP) * PRIMITIVE_STEP;
    const records = new Uint32Array((batches.size * BatchRecord.size) / 4);
    const floats = new Float32Array(records.buffer);
    const ofBlocks: number[] = [];
    const ofDraws: number[] = [];
    let length = 0;
    [...batches].forEach(([mesh, { room, lodCount, corners, indexBytes }], index) => {
      const lodBlocks = room > 0 ? Math.ceil(lists.lengthOf(mesh) / BLOCK) : 0;
      const start = room > 0 ? length : 0;
      BatchRecord.write(records, floats, (index * BatchRecord.size) / 4, {
        mesh,
        first_block: ofBlocks.length,
        end_block: ofBlocks.length + lodBlocks * lodCount,
        lod_blocks: lodBlocks,
        start,
        room,
        first_draw: ofDraws.length,
        corners,
        index_bytes: indexBytes,
      });
      for (let block = 0; block < lodBlocks * lodCount; block++) ofBlocks.push(index);
      const firstOutput = Math.floor(start / outputLength);
      const endOutput = Math.ceil((start + Math.max(room, 1)) / outputLength);
      for (let output = firstOutput; output < endOutput; output++) {
        ofDraws.push(index);
        this.slots.push({ mesh, part: output - firstOutput, output });
      }
      length += alignUp(room, PRIMITIVE_STEP);
    });
    this.blockCount = ofBlocks.length;
    this.length = length;
    this.outputLength = outputLength;
    this.#records = records;
    this.#batchOf = new Uint32Array(ofBlocks.concat(ofDraws));
  }

  /** How many indices each buffer of the output must hold. */
  get outputLengths(): number[] {
    const { length, outputLength } = this;
    return Array.from({ length: Math.max(Math.ceil(length / outputLength), 1) }, (_, output) =>
      Math.min(length - output * outputLength, outputLength),
    );
  }

  get allocation(): Allocation | undefined {
    return this.#sent?.allocation;
  }

  /** They are made again if they have found no memory. */
  tables(allocator: Allocator): Tables {
    if (this.#sent && !this.#sent.allocation.failure) return this.#sent.tables;
    this.#sent?.allocation.free();
    const allocation = allocator.allocate();
    const data = { batches: this.#records, batch_of: this.#batchOf };
    const sizes = { batches: data.batches.byteLength, batch_of: data.batch_of.byteLength };
    const tables = carve(sizes, (size) => allocation.create('merged batches', size));
    allocation.guard(() => {
      for (const name of ['batches', 'batch_of'] as const)
        writeBytes(allocator.device, tables[name].buffer, tables[name].offset, data[name]);
    });
    this.#sent = { allocation, tables };
    return tables;
  }

  retire(recording: Recording): void {
    const { allocation } = this;
    if (allocation) recording.retire({ size: allocation.bytes, destroy: () => allocation.free() });
    this.#sent = undefined;
  }
}
