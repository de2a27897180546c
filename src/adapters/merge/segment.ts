import type { BufferPool } from './buffer-pool.js';
import type { Copy } from './geometry-pool.js';
import type { IndexFormat } from './shape.js';

/** What one native draw can make. */
export interface SegmentKind {
  readonly page: BufferPool;
  readonly format: IndexFormat;
  readonly isLines: boolean;
  /** Set if its instances are of one shape, and so need no indices copied. */
  readonly instanced?: Copy;
}

/** One mesh of the culler. Its ids are a run, as a view then lists them in order with no sort. */
export class Segment {
  readonly kind: SegmentKind;
  readonly mesh: number;
  readonly firstId: number;
  readonly length: number;
  /** The latest listing that had one of its instances in view. */
  listedIn = 0;
  /** How many ids from the first have been given out. */
  #end = 0;
  readonly #freeIds: number[] = [];

  constructor(kind: SegmentKind, mesh: number, firstId: number, length: number) {
    this.kind = kind;
    this.mesh = mesh;
    this.firstId = firstId;
    this.length = length;
  }

  get room(): number {
    return this.length - this.#end + this.#freeIds.length;
  }

  take(count: number): number[] {
    const ids: number[] = [];
    while (ids.length < count) ids.push(this.#freeIds.pop() ?? this.firstId + this.#end++);
    return ids;
  }

  give(ids: readonly number[]): void {
    for (const id of ids) this.#freeIds.push(id);
  }
}
