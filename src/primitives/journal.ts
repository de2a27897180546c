import source from '../../shaders/kernels/primitives/scatter.wgsl?kernel';
import { carve, createBuffer, type Range, writeBytes } from '../gpu/buffers.js';
import { Kernel, type Warmup } from '../gpu/kernel.js';
import type { Recording } from '../gpu/recording.js';
import { Struct } from '../gpu/structs.js';
import { spreadThreads, windowLength } from '../gpu/windows.js';

const kernel = new Kernel(source, 'scatter');
const partStruct = new Struct(source, 'Scatter');

/** In place of an index that a later entry has too. */
const SUPERSEDED = -1;
/** Smaller appends are collected on the CPU, as each write to the queue has a fixed cost. */
const COLLECTED_WORDS = 4096;
const LEAST_ENTRIES = 64;

export const scatterWarmup = (words: number): Warmup => kernel.warmup({ RECORD_WORDS: words });

/** Entries of a journal, on the GPU. */
export interface Chunk {
  readonly indices: Range;
  readonly values: Range;
  count: number;
}

/**
 * Changes to an array of records that wait for their time, in buffers of their own. Of a repeated
 * index the last counts. `guard` runs its GPU calls.
 */
export class Journal {
  length = 0;
  readonly #device: GPUDevice;
  readonly #words: number;
  readonly #guard: (action: () => void) => void;
  #indices = new Int32Array(0);
  #collected?: Uint32Array;
  #collectedWords = 0;
  #chunks: Chunk[] = [];
  #isChunkProven = false;
  /** The greatest length since `trim`. */
  #peak = 0;

  constructor(device: GPUDevice, recordWords: number, guard: (action: () => void) => void) {
    this.#device = device;
    this.#words = recordWords;
    this.#guard = guard;
  }

  append(indices: ArrayLike<number>, values: Uint32Array | Float32Array): void {
    const length = this.length + indices.length;
    if (length > this.#indices.length) {
      const larger = new Int32Array(Math.max(length, 2 * this.length));
      larger.set(this.#indices.subarray(0, this.length));
      this.#indices = larger;
    }
    this.#indices.set(indices, this.length);
    this.length = length;
    const words = new Uint32Array(values.buffer, values.byteOffset, values.length);
    if (this.#collectedWords + words.length <= COLLECTED_WORDS) {
      (this.#collected ??= new Uint32Array(COLLECTED_WORDS)).set(words, this.#collectedWords);
      this.#collectedWords += words.length;
      return;
    }
    const stage = (): void => {
      this.#stageCollected();
      this.#stage(words);
    };
    // A write to a chunk that has served before cannot fail, and error scopes are dear.
    if (this.#isChunkProven && length * 4 <= this.#chunks[0].indices.size) stage();
    else this.#guard(stage);
  }

  /** Sends what is left to send, for an array of `capacity` records. Submit before `clear`. */
  seal(capacity: number): readonly Chunk[] {
    if (this.length === 0) return [];
    this.#stageCollected();
    this.#supersede(capacity);
    let first = 0;
    for (const { indices, count } of this.#chunks) {
      writeBytes(
        this.#device,
        indices.buffer,
        indices.offset,
        this.#indices.subarray(first, first + count),
      );
      first += count;
    }
    return this.#chunks;
  }

  /** Seals the journal, and writes its records to an array of any size. */
  scatter(recording: Recording, array: Range): readonly Chunk[] {
    const stride = this.#words * 4;
    const total = Math.floor(array.size / stride);
    const step = windowLength(this.#device, stride);
    const chunks = this.seal(total);
    for (const { indices, values, count } of chunks) {
      for (let first = 0; first < total; first += step) {
        const length = Math.min(step, total - first);
        const records = {
          buffer: array.buffer,
          offset: array.offset + first * stride,
          size: length * stride,
        };
        const part = recording.params(partStruct, { count, first, length });
        recording.dispatch(kernel, {
          resources: { part, indices, values, records },
          constants: { RECORD_WORDS: this.#words },
          threads: spreadThreads(count, recording.tuning.light),
        });
      }
    }
    return chunks;
  }

  /** Empties it. A chunk that held everything is kept for next time. */
  clear(): void {
    this.#peak = Math.max(this.#peak, this.length);
    this.length = this.#collectedWords = 0;
    if (this.#chunks.length > 1) this.#freeChunks();
    for (const chunk of this.#chunks) chunk.count = 0;
    this.#isChunkProven = this.#chunks.length > 0;
  }

  /** Frees an empty journal's memory, if little of it was used since the last call. */
  trim(): void {
    if (this.#indices.length > 4 * this.#peak) this.destroy();
    this.#peak = 0;
  }

  destroy(): void {
    this.clear();
    this.#freeChunks();
    this.#indices = new Int32Array(0);
    this.#peak = 0;
  }

  #freeChunks(): void {
    for (const { values } of this.#chunks.splice(0)) values.buffer.destroy();
    this.#isChunkProven = false;
  }

  #stageCollected(): void {
    if (this.#collectedWords > 0) this.#stage(this.#collected!.subarray(0, this.#collectedWords));
    this.#collectedWords = 0;
  }

  #stage(words: Uint32Array): void {
    for (let first = 0; first < words.length;) {
      let chunk = this.#chunks.at(-1);
      if (!chunk || chunk.count * 4 === chunk.indices.size)
        this.#chunks.push((chunk = this.#createChunk()));
      const { buffer, offset, size } = chunk.values;
      const used = chunk.count * this.#words;
      const part = words.subarray(first, first + size / 4 - used);
      writeBytes(this.#device, buffer, offset + used * 4, part);
      chunk.count += part.length / this.#words;
      first += part.length;
    }
  }

  #createChunk(): Chunk {
    // The headroom lets a frame that is a little busier than the last use the same chunk.
    const wanted = Math.max(Math.ceil(1.125 * Math.max(this.length, this.#peak)), LEAST_ENTRIES);
    const entries = Math.min(wanted, windowLength(this.#device, (this.#words + 2) * 4));
    const sizes = { indices: entries * 4, values: entries * this.#words * 4 };
    return { ...carve(sizes, (size) => createBuffer(this.#device, 'edits', size)), count: 0 };
  }

  #supersede(capacity: number): void {
    const indices = this.#indices;
    if (seenBits.length * 32 < capacity) seenBits = new Int32Array(Math.ceil(capacity / 32));
    const seen = seenBits;
    // For many entries it is cleared before use, not after, which also brings it into the cache.
    const isMany = this.length * 32 > seen.length;
    if (!seenIsClear) seen.fill(0);
    for (let entry = this.length - 1; entry >= 0; entry--) {
      const index = indices[entry];
      const word = seen[index >> 5];
      seen[index >> 5] = word | (1 << index);
      if ((word & (1 << index)) !== 0) indices[entry] = SUPERSEDED;
    }
    for (let entry = 0; entry < this.length && !isMany; entry++)
      if (indices[entry] !== SUPERSEDED) seen[indices[entry] >> 5] = 0;
    seenIsClear = !isMany;
  }
}

/** A bit an index, shared by all journals. */
let seenBits = new Int32Array(0);
let seenIsClear = true;
