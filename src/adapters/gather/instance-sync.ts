import { FEW_MOVED, indicesFrom, type InstanceRange } from '../core/instance-range.js';
import { MATRIX_BYTES } from '../core/matrices.js';
import { areAlike } from '../core/shapes.js';
import type { BufferWrites } from './buffer-writes.js';
import type { Instancing, Stream } from './engine.js';
import type { RecordBuffers } from './record-buffers.js';

/** The bytes of a stream that its copy lacks. */
interface Backlog extends Stream {
  first: number;
  end: number;
}

export const isSameStream = (a: Stream, b: Stream): boolean =>
  a.buffer === b.buffer && a.stride === b.stride;

/** Keeps a range and its records the same as the engine's buffers. */
export class InstanceSync {
  /** Rises when the matrices are written to. */
  revision = 0;
  readonly #range: InstanceRange;
  readonly #records: RecordBuffers;
  readonly #writes: BufferWrites;
  #backlogs: Backlog[] = [];
  #stops: (() => void)[] = [];
  /** How many have moved since the last cull. */
  #moved = Infinity;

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
    if (this.#range.setParent(parent)) this.#moved = Infinity;
    this.#range.showFirst(count);
    if (this.#reads(streams)) return;
    if (streams[0].buffer !== this.#backlogs[0]?.buffer) this.#noteMoves(Infinity);
    this.stopListening();
    this.#backlogs = streams.map((stream, index) => {
      const known = this.#backlogs[index];
      return known?.buffer === stream.buffer ? known : { ...stream, first: 0, end: Infinity };
    });
    this.#stops = this.#backlogs.map((backlog, index) =>
      this.#writes.listen(backlog.buffer, (first, end, bytes) => {
        backlog.first = Math.min(backlog.first, first);
        backlog.end = Math.max(backlog.end, end);
        if (index === 0) this.#move(first, end, matrixOffset, bytes);
      }),
    );
  }

  /** Asks for what must be copied ahead of the next cull, which must follow at once. */
  flush(): void {
    const range = this.#range;
    const records = this.#records;
    for (let index = 0; index < this.#backlogs.length; index++) {
      const backlog = this.#backlogs[index];
      const { buffer: from, stride, first } = backlog;
      if (first === Infinity) continue;
      const end = Math.min(backlog.end, from.size - (from.size % 4), range.length * stride);
      const to = records.buffers[index];
      if (first < end) records.request({ from, first, end, to, offset: range.first * stride });
      backlog.first = Infinity;
      backlog.end = 0;
    }
    if (this.#moved === Infinity) range.moveAll(records);
    this.#moved = 0;
  }

  stopListening(): void {
    for (const stop of this.#stops) stop();
  }

  #reads(streams: readonly Stream[]): boolean {
    return areAlike(streams, this.#backlogs, isSameStream);
  }

  /** Says whether they are still few enough to be moved one by one. */
  #noteMoves(count: number): boolean {
    const range = this.#range;
    this.revision++;
    this.#moved += count;
    if (range.isDriven || this.#moved > range.length * FEW_MOVED) this.#moved = Infinity;
    return this.#moved < Infinity;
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
    this.#range.moveSome(new Float32Array(matrices.buffer), indicesFrom(from, to), places);
  }
}
