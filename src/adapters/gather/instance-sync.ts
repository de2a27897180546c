import type { BufferWrites, Listener, WatchedBuffer } from '../core/buffer-writes.js';
import { FEW_MOVED, indicesFrom, type InstanceRange } from '../core/instance-range.js';
import { MATRIX_BYTES } from '../core/matrices.js';
import { areAlike } from '../core/shapes.js';
import type { Instancing, Stream } from './engine.js';
import type { RecordBuffers } from './record-buffers.js';

/** The bytes of a stream that its copy lacks. */
interface Backlog extends Stream {
  first: number;
  end: number;
  readonly watched: WatchedBuffer;
  /** As of the last flush. */
  blindPasses: number;
  readonly onWrite: Listener;
}

export const isSameStream = (a: Stream, b: Stream): boolean =>
  a.buffer === b.buffer && a.stride === b.stride;

/** Keeps a range and its records the same as the engine's buffers. */
export class InstanceSync {
  readonly #range: InstanceRange;
  readonly #records: RecordBuffers;
  readonly #writes: BufferWrites;
  #backlogs: Backlog[] = [];
  /** How many have moved since the last cull. */
  #moved = Infinity;
  /** Some of those are left for the GPU to place. */
  #hasUnplaced = true;

  constructor(range: InstanceRange, records: RecordBuffers, writes: BufferWrites) {
    this.#range = range;
    this.#records = records;
    this.#writes = writes;
  }

  /** Whether a view of the range, as it stands, has what the engine would draw. */
  matches({ streams, count, parent }: Instancing): boolean {
    const range = this.#range;
    return this.#reads(streams) && count === range.shownCount && range.hasParent(parent);
  }

  /** The streams must have the layout of the records. */
  follow({ streams, matrixOffset, count, parent }: Instancing): void {
    this.#range.setParent(parent);
    this.#range.showFirst(count);
    if (this.#reads(streams)) return;
    if (streams[0].buffer !== this.#backlogs[0]?.buffer) this.#noteMoves(Infinity);
    this.stopListening();
    this.#backlogs = streams.map((stream, index) => {
      const known = this.#backlogs[index];
      if (known?.buffer === stream.buffer) return known;
      return this.#backlogOf(stream, index === 0 ? matrixOffset : undefined);
    });
    for (const { watched, onWrite } of this.#backlogs) watched.listeners.add(onWrite);
  }

  /** Asks for what must be copied ahead of the next cull, which must follow at once. */
  flush(): void {
    const range = this.#range;
    const records = this.#records;
    for (let index = 0; index < this.#backlogs.length; index++) {
      const backlog = this.#backlogs[index];
      const { blindPasses } = backlog.watched;
      if (blindPasses !== backlog.blindPasses) backlog.onWrite(0, backlog.buffer.size);
      backlog.blindPasses = blindPasses;
      const { buffer: from, stride, first } = backlog;
      if (first === Infinity) continue;
      const end = Math.min(backlog.end, from.size - (from.size % 4), range.length * stride);
      const to = records.buffers[index];
      if (first < end) records.request({ from, first, end, to, offset: range.first * stride });
      backlog.first = Infinity;
      backlog.end = 0;
    }
    const extent = this.#areFewMoved && !range.isMisplaced ? 'few' : 'all';
    if (this.#hasUnplaced || range.isMisplaced) range.moveAll(records, extent);
    this.#moved = 0;
    this.#hasUnplaced = false;
  }

  stopListening(): void {
    for (const { watched, onWrite } of this.#backlogs) watched.listeners.delete(onWrite);
  }

  #reads(streams: readonly Stream[]): boolean {
    return areAlike(streams, this.#backlogs, isSameStream);
  }

  /** `matrixOffset` is for the stream that has the matrices. */
  #backlogOf(stream: Stream, matrixOffset?: number): Backlog {
    const watched = this.#writes.watch(stream.buffer);
    const onWrite: Listener = (first, end, bytes) => {
      backlog.first = Math.min(backlog.first, first);
      backlog.end = Math.max(backlog.end, end);
      if (matrixOffset !== undefined) this.#move(first, end, matrixOffset, bytes);
    };
    const backlog = {
      ...stream,
      first: 0,
      end: Infinity,
      watched,
      blindPasses: watched.blindPasses,
      onWrite,
    };
    return backlog;
  }

  get #areFewMoved(): boolean {
    return this.#moved <= this.#range.length * FEW_MOVED;
  }

  /** Says whether they can be moved one by one. */
  #noteMoves(count: number): boolean {
    this.#moved += count;
    this.#hasUnplaced ||= !this.#areFewMoved || !this.#range.canMoveSome;
    return !this.#hasUnplaced;
  }

  #move(first: number, end: number, matrixOffset: number, bytes?: Uint8Array): void {
    const { stride } = this.#backlogs[0];
    const from = Math.floor((first - matrixOffset - MATRIX_BYTES) / stride) + 1;
    const to = Math.min(Math.ceil((end - matrixOffset) / stride), this.#range.length);
    if (to <= from) return;
    const start = from * stride + matrixOffset - first;
    const isWhole = bytes && start >= 0 && (to - 1) * stride + matrixOffset + MATRIX_BYTES <= end;
    if (!this.#noteMoves(isWhole ? to - from : Infinity)) return;
    const matrices = new Uint8Array((to - from) * MATRIX_BYTES);
    for (let at = 0; at < to - from; at++) {
      const source = start + at * stride;
      matrices.set(bytes!.subarray(source, source + MATRIX_BYTES), at * MATRIX_BYTES);
    }
    const places = indicesFrom(0, to - from);
    try {
      this.#range.moveSome(new Float32Array(matrices.buffer), indicesFrom(from, to), places);
    } catch {
      // This is inside the engine's upload. The next cull meets the same failure, and gives the mesh up.
      this.#hasUnplaced = true;
    }
  }
}
