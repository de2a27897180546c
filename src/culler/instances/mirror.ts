import type { Allocation } from '../../gpu/allocation.js';
import { alignUp, BINDING_ALIGNMENT, writeBytes } from '../../gpu/buffers.js';
import { Recording } from '../../gpu/recording.js';
import type { Transients } from '../../gpu/transients.js';
import { recordPatch } from '../../kernels/patch.js';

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
  readonly #count: number;
  readonly #createBuffer: () => GPUBuffer;
  /** A bit a record, which is small enough to stay in the cache. */
  readonly #dirtyBits: Int32Array;
  /** Patch entries, copied while each record is still in the cache. */
  #log = new Uint32Array(0);
  /** A logged record has changed again, or there are too many to be worth logging. */
  #logIsStale = false;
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
    this.#count = count;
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

  /** Call it after each change to a record. */
  touch(index: number): void {
    if (index < this.#dirtyHead) return;
    if (!this.#buffer) {
      this.touchHead(index + 1);
    } else if ((this.#dirtyBits[index >> 5] & (1 << index)) !== 0) {
      this.#logIsStale = true;
    } else {
      this.#dirtyBits[index >> 5] |= 1 << index;
      const place = this.#dirty.push(index) - 1;
      if (place * PATCH_COST > this.#count) this.#logIsStale = true;
      if (!this.#logIsStale) this.#logRecord(place, index);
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

  /** Marks the first `count` records, so that changes to them need no `touch`. */
  touchHead(count: number): void {
    if (count > this.#dirtyHead) this.#dirtyHead = count;
    this.#logIsStale = true;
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
    const logIsStale = this.#logIsStale;
    this.#dirty = [];
    this.#dirtyHead = 0;
    this.#logIsStale = false;

    if (dirty.length <= FEW_RECORDS)
      for (const index of dirty) this.#write(device, index, index + 1);
    else if (end - first <= dirty.length * PATCH_COST) this.#write(device, first, end);
    else {
      if (logIsStale) dirty.forEach((index, place) => this.#logRecord(place, index));
      return this.#log.subarray(0, dirty.length * (this.recordWords + 1));
    }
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

  #logRecord(place: number, index: number): void {
    const { words, recordWords } = this;
    const to = place * (recordWords + 1) + 1;
    if (to + recordWords > this.#log.length) {
      const larger = new Uint32Array(2 * (to + recordWords));
      larger.set(this.#log);
      this.#log = larger;
    }
    const log = this.#log;
    log[to - 1] = index;
    for (let word = 0, from = index * recordWords; word < recordWords; word++)
      log[to + word] = words[from + word];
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
