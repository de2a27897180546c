import type { Allocation } from '../../gpu/allocation.js';
import { alignUp, BINDING_ALIGNMENT, writeBytes } from '../../gpu/buffers.js';
import { Recording } from '../../gpu/recording.js';
import type { Transients } from '../../gpu/transients.js';
import { recordPatch } from '../../kernels/patch.js';

export const PREFETCH_BATCH = 64;
/** Up to this many records are written one by one, which is cheaper than a dispatch. */
const FEW_RECORDS = 16;
/** A patched byte costs about as much as this many bytes written in a run. */
const PATCH_COST = 8;
/** Keeps the compiler from dropping the reads of `prefetch`. */
const prefetched = new Int32Array(1);

/** An array of records on the CPU, and a GPU copy that catches up with what has changed. */
export class Mirror {
  readonly words: Uint32Array;
  readonly floats: Float32Array;
  readonly recordWords: number;
  readonly #createBuffer: () => GPUBuffer;
  /** A bit a record, which is small enough to stay in the cache. */
  readonly #dirtyBits: Int32Array;
  #entryRoom = new Uint32Array(0);
  #buffer?: GPUBuffer;
  #dirty: number[] = [];
  /** Records before this are all to be written. */
  #dirtyHead = 0;

  constructor(
    allocation: Allocation,
    label: string,
    count: number,
    recordWords: number,
    usage?: number,
  ) {
    this.words = new Uint32Array(count * recordWords);
    this.floats = new Float32Array(this.words.buffer);
    this.recordWords = recordWords;
    this.#dirtyBits = new Int32Array(Math.ceil(count / 32));
    this.#createBuffer = () => allocation.create(label, this.words.byteLength, usage);
  }

  get hasBuffer(): boolean {
    return this.#buffer !== undefined;
  }

  get isStale(): boolean {
    return this.hasBuffer && (this.#dirtyHead > 0 || this.#dirty.length > 0);
  }

  /** Made on first use, so an array that no shader reads costs no GPU memory. */
  get buffer(): GPUBuffer {
    return (this.#buffer ??= this.#createBuffer());
  }

  touch(index: number): void {
    if (index < this.#dirtyHead) return;
    if (!this.#buffer) this.#dirtyHead = index + 1;
    else if ((this.#dirtyBits[index >> 5] & (1 << index)) === 0) {
      this.#dirtyBits[index >> 5] |= 1 << index;
      this.#dirty.push(index);
    }
  }

  /**
   * Reads the ends of some records, to no purpose but to bring them into the cache. In a loop this
   * short the misses overlap, where the real work would wait for them one by one.
   */
  prefetch(indices: Uint32Array, count: number): void {
    const { words, recordWords } = this;
    let sum = 0;
    for (let i = 0; i < count; i++)
      sum |= words[indices[i] * recordWords] | words[(indices[i] + 1) * recordWords - 1];
    prefetched[0] = sum;
  }

  touchHead(count: number): void {
    if (count > this.#dirtyHead) this.#dirtyHead = count;
  }

  /** Writes the changes that are cheap to write in place, and returns the rest as patch entries. */
  flush(device: GPUDevice): Uint32Array | undefined {
    const dirty = this.#dirty;
    let first = Infinity;
    let end = 0;
    for (const index of dirty) {
      this.#dirtyBits[index >> 5] = 0;
      if (index < first) first = index;
      if (index >= end) end = index + 1;
    }
    if (this.#dirtyHead > 0) this.#write(device, 0, this.#dirtyHead);
    this.#dirty = [];
    this.#dirtyHead = 0;

    if (dirty.length <= FEW_RECORDS)
      for (const index of dirty) this.#write(device, index, index + 1);
    else if (end - first <= dirty.length * PATCH_COST) this.#write(device, first, end);
    else return this.#entries(dirty);
    return undefined;
  }

  #write(device: GPUDevice, first: number, end: number): void {
    const { recordWords } = this;
    writeBytes(
      device,
      this.buffer,
      first * recordWords * 4,
      this.words.subarray(first * recordWords, end * recordWords),
    );
  }

  #entries(dirty: readonly number[]): Uint32Array {
    const { words, recordWords } = this;
    const length = dirty.length * (recordWords + 1);
    if (this.#entryRoom.length < length) this.#entryRoom = new Uint32Array(length + (length >> 2));
    const entries = this.#entryRoom;
    // The first word of each record goes ahead, which overlaps the cache misses.
    for (let first = 0; first < dirty.length; first += PREFETCH_BATCH) {
      const end = Math.min(first + PREFETCH_BATCH, dirty.length);
      for (let i = first; i < end; i++) {
        entries[i * (recordWords + 1)] = dirty[i];
        entries[i * (recordWords + 1) + 1] = words[dirty[i] * recordWords];
      }
      for (let i = first; i < end; i++) {
        const from = dirty[i] * recordWords;
        const to = i * (recordWords + 1) + 1;
        for (let word = 1; word < recordWords; word++) entries[to + word] = words[from + word];
      }
    }
    return entries.subarray(0, length);
  }
}

/** Brings GPU copies up to date in a submit of our own, so an abandoned encoder loses no edit. */
export function flushMirrors(
  device: GPUDevice,
  transients: Transients,
  mirrors: readonly Mirror[],
): void {
  const patches = mirrors.flatMap((mirror) => {
    const entries = mirror.flush(device);
    return entries ? [{ mirror, entries }] : [];
  });
  if (patches.length === 0) return;

  const encoder = device.createCommandEncoder({ label: 'webgpu-cull edits' });
  const recording = new Recording(device, encoder, transients);
  const room = (entries: Uint32Array): number => alignUp(entries.byteLength, BINDING_ALIGNMENT);
  const { buffer } = recording.scratch(
    patches.reduce((sum, { entries }) => sum + room(entries), 0),
  );
  let offset = 0;
  for (const { mirror, entries } of patches) {
    writeBytes(device, buffer, offset, entries);
    recordPatch(
      recording,
      { buffer, offset, size: entries.byteLength },
      mirror.buffer,
      mirror.recordWords,
    );
    offset += room(entries);
  }
  recording.end();
  device.queue.submit([encoder.finish({ label: 'webgpu-cull edits' })]);
}
