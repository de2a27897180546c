import source from '../../../shaders/gpu/primitives/scatter.wgsl?kernel';
import type { Allocation } from '../allocation.js';
import { carve, createBuffer, type BufferSlice, writeBytes } from '../buffers.js';
import { shaderOf } from '../shader.js';
import type { Recording } from '../recording.js';
import { spreadThreads, windowLength } from '../windows.js';

const { kernels, structs } = shaderOf(source);

/** In place of an index that a later entry has too. */
const SUPERSEDED = -1;
/** Smaller appends are collected on the CPU, as each write to the queue has a fixed cost. */
const COLLECTED_WORDS = 4096;
const LEAST_ENTRIES = 64;

export const scatterKernel = kernels.scatter;

/** Entries of an upload, on the GPU. */
export interface Chunk {
  readonly indices: BufferSlice;
  readonly values: BufferSlice;
  count: number;
}

/**
 * Changes to an array of records that wait for their time, in buffers of their own. Of a repeated
 * index the last counts.
 */
export class ScatterUpload {
  length = 0;
  readonly #device: GPUDevice;
  #capacity: number;
  readonly #words: number;
  readonly #owner: Allocation;
  #indices = new Int32Array(0);
  #collected?: Uint32Array;
  #collectedWords = 0;
  #chunks: Chunk[] = [];
  #isChunkProven = false;
  /** The greatest length since `trim`. */
  #peak = 0;

  /** A failed write spoils `owner`. */
  constructor(owner: Allocation, capacity: number, recordWords: number) {
    this.#device = owner.device;
    this.#capacity = capacity;
    this.#words = recordWords;
    this.#owner = owner;
  }

  /** Allows higher indices. */
  reserve(capacity: number): void {
    this.#capacity = Math.max(this.#capacity, capacity);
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
      this.#collected ??= new Uint32Array(COLLECTED_WORDS);
      this.#collected.set(words, this.#collectedWords);
      this.#collectedWords += words.length;
      return;
    }
    const stage = (): void => {
      this.#stageCollected();
      this.#stage(words);
    };
    // A write to a chunk that has served before cannot fail, and error scopes are dear.
    if (this.#isChunkProven && length * 4 <= this.#chunks[0].indices.size) stage();
    else this.#owner.guard(stage);
  }

  /** Sends what is left to send. Submit before `clear`. */
  seal(): readonly Chunk[] {
    if (this.length === 0) return [];
    this.#stageCollected();
    this.#supersede();
    let first = 0;
    for (const { indices, count } of this.#chunks) {
      const part = this.#indices.subarray(first, first + count);
      writeBytes(this.#device, indices.buffer, indices.offset, part);
      first += count;
    }
    return this.#chunks;
  }

  /** Seals the upload, and writes its records to an array of any size. */
  scatter(recording: Recording, { buffer, offset, size }: BufferSlice): readonly Chunk[] {
    const stride = this.#words * 4;
    const step = windowLength(this.#device, stride) * stride;
    const chunks = this.seal();
    for (let at = 0; at < size && chunks.length > 0; at += step) {
      const records = { buffer, offset: offset + at, size: Math.min(step, size - at) };
      this.#scatter(recording, chunks, records, at / stride);
    }
    return chunks;
  }

  /** Bounds its memory by keeping one entry for each index, at that index. Submit at once. */
  fold(recording: Recording): void {
    const old = this.seal();
    const folded = new Int32Array(this.#capacity).fill(SUPERSEDED);
    for (const index of this.#indices.subarray(0, this.length))
      if (index >= 0) folded[index] = index;
    this.#indices = folded;
    this.length = folded.length;
    this.#chunks = [];
    this.#isChunkProven = false;
    for (let first = 0; first < folded.length; first += this.#chunks.at(-1)!.count) {
      const chunk = this.#addChunk(folded.length - first);
      chunk.count = chunk.indices.size / 4;
      this.#scatter(recording, old, chunk.values, first);
    }
    for (const { values } of old) recording.retire(values.buffer);
  }

  /** Empties it. A chunk that held everything is kept for next time. */
  clear(): void {
    this.#peak = Math.max(this.#peak, this.length);
    this.length = 0;
    this.#collectedWords = 0;
    if (this.#chunks.length > 1) this.#freeChunks();
    for (const chunk of this.#chunks) chunk.count = 0;
    this.#isChunkProven = this.#chunks.length > 0;
  }

  /** Frees an empty upload's memory, if little of it was used since the last call. */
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
      // The headroom lets a frame that is a little busier than the last use the same chunk.
      const wanted = Math.ceil(1.125 * Math.max(this.length, this.#peak, LEAST_ENTRIES));
      if (!chunk || chunk.count * 4 === chunk.indices.size) chunk = this.#addChunk(wanted);
      const { buffer, offset, size } = chunk.values;
      const used = chunk.count * this.#words;
      const part = words.subarray(first, first + size / 4 - used);
      writeBytes(this.#device, buffer, offset + used * 4, part);
      chunk.count += part.length / this.#words;
      first += part.length;
    }
  }

  #addChunk(wanted: number): Chunk {
    const entries = Math.min(wanted, windowLength(this.#device, (this.#words + 2) * 4));
    const sizes = { indices: entries * 4, values: entries * this.#words * 4 };
    const parts = carve(sizes, (size) => createBuffer(this.#device, 'edits', size));
    this.#chunks.push({ ...parts, count: 0 });
    return this.#chunks.at(-1)!;
  }

  #scatter(
    recording: Recording,
    chunks: readonly Chunk[],
    records: BufferSlice,
    first: number,
  ): void {
    const RECORD_WORDS = this.#words;
    const length = Math.floor(records.size / 4 / RECORD_WORDS);
    for (const chunk of chunks) {
      const part = recording.params(structs.Scatter, { count: chunk.count, first, length });
      const threads = spreadThreads(chunk.count * RECORD_WORDS, recording.tuning.scattered);
      recording.dispatch(kernels.scatter, threads, chunk, { part, records, RECORD_WORDS });
    }
  }

  #supersede(): void {
    const indices = this.#indices;
    if (isAscending(indices, this.length)) return;
    const words = Math.ceil(this.#capacity / 32);
    if (seenBits.length < words) seenBits = new Int32Array(words);
    const seen = seenBits;
    // Many entries repay a fill of all of it, which also brings it into the cache.
    if (this.length * 32 > words) seen.fill(0, 0, words);
    else
      for (let entry = 0; entry < this.length; entry++) seen[Math.max(indices[entry], 0) >> 5] = 0;
    for (let entry = this.length - 1; entry >= 0; entry--) {
      const index = indices[entry];
      if (index === SUPERSEDED) continue;
      const word = seen[index >> 5];
      seen[index >> 5] = word | (1 << index);
      if ((word & (1 << index)) !== 0) indices[entry] = SUPERSEDED;
    }
  }
}

/** Then no index is there twice. Ids that come in bulk usually are, and it is soon seen if not. */
function isAscending(indices: Int32Array, length: number): boolean {
  for (let entry = 1; entry < length; entry++)
    if (indices[entry] <= indices[entry - 1]) return false;
  return true;
}

/** A bit an index, shared by all uploads. */
let seenBits = new Int32Array(0);
