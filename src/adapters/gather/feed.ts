import { type Crowd, FEW_MOVED, indicesFrom } from '../core/crowd.js';
import { MATRIX_BYTES } from '../core/movers.js';
import type { Depot } from './depot.js';
import type { Instancing, Stream } from './engine.js';
import type { Copy } from './vertex-copier.js';
import type { Writes } from './writes.js';

/** The bytes of a stream that its depot lacks. */
interface Backlog extends Stream {
  first: number;
  end: number;
}

/** Keeps a crowd and its records the same as the engine's buffers. */
export class Feed {
  readonly depot: Depot;
  readonly crowd: Crowd;
  /** Rises when the matrices are written to. */
  revision = 0;
  readonly #writes: Writes;
  #backlogs: Backlog[] = [];
  #stops: (() => void)[] = [];
  /** How many have moved since the last cull. */
  #moved = Infinity;

  constructor(depot: Depot, crowd: Crowd, writes: Writes) {
    this.depot = depot;
    this.crowd = crowd;
    this.#writes = writes;
  }

  /** Whether a list of the crowd, as it stands, has what the engine would draw. */
  matches({ streams, count, parent }: Instancing): boolean {
    return this.#reads(streams) && count === this.crowd.shownCount && this.crowd.hasParent(parent);
  }

  /** The streams must have the depot's layout. */
  follow({ streams, matrixOffset, count, parent }: Instancing): void {
    if (this.crowd.setParent(parent)) this.#moved = Infinity;
    this.crowd.showFirst(count);
    if (this.#reads(streams)) return;
    if (streams[0].buffer !== this.#backlogs[0]?.buffer) this.#noteMoves(Infinity);
    this.#stopListening();
    this.#backlogs = streams.map((stream, index) => {
      const known = this.#backlogs[index];
      return known?.buffer === stream.buffer ? known : { ...stream, first: 0, end: Infinity };
    });
    this.#stops = this.#backlogs.map((backlog, index) =>
      this.#writes.listen(backlog.buffer, (first, end, bytes) => {
        [backlog.first, backlog.end] = [Math.min(backlog.first, first), Math.max(backlog.end, end)];
        if (index === 0) this.#move(first, end, matrixOffset, bytes);
      }),
    );
  }

  /** Adds what must be copied ahead of the next cull, which must follow at once. */
  flush(copies: Copy[]): void {
    const { crowd, depot } = this;
    for (const [index, backlog] of this.#backlogs.entries()) {
      const { buffer: from, stride, first } = backlog;
      const end = Math.min(backlog.end, from.size - (from.size % 4), crowd.length * stride);
      if (first < end)
        copies.push({ from, first, end, to: depot.records[index], offset: crowd.first * stride });
      [backlog.first, backlog.end] = [Infinity, 0];
    }
    if (this.#moved === Infinity) depot.pool.movers.note(crowd, depot);
    this.#moved = 0;
  }

  destroy(): void {
    this.#stopListening();
    this.crowd.destroy();
  }

  #reads(streams: readonly Stream[]): boolean {
    const own = this.#backlogs;
    return (
      streams.length === own.length &&
      streams.every(
        ({ buffer, stride }, at) => buffer === own[at].buffer && stride === own[at].stride,
      )
    );
  }

  #stopListening(): void {
    for (const stop of this.#stops) stop();
  }

  /** Says whether they are still few enough to be moved one by one. */
  #noteMoves(count: number): boolean {
    this.revision++;
    this.#moved += count;
    if (this.crowd.isMoving || this.#moved > this.crowd.length * FEW_MOVED) this.#moved = Infinity;
    return this.#moved < Infinity;
  }

  #move(first: number, end: number, matrixOffset: number, bytes?: Uint8Array): void {
    const { stride } = this.#backlogs[0];
    const from = Math.floor((first - matrixOffset - MATRIX_BYTES) / stride) + 1;
    const to = Math.min(Math.ceil((end - matrixOffset) / stride), this.crowd.length);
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
    this.crowd.moveSome(new Float32Array(matrices.buffer), indicesFrom(from, to), places);
  }
}
