// Follows what three.js sends to the GPU, so that culling sees the very data that is drawn.

import type { BufferWrites, WatchedBuffer } from '../core/buffer-writes.js';
import type { Inside, Uploaded } from './internals.js';

/** In elements of the attribute's array. */
export type Ranges = readonly { readonly start: number; readonly count: number }[];

/** No attribute has this revision. */
export const UNSEEN = -1;

/** The latest time that three.js sent an attribute's array. */
interface Upload {
  readonly moment: number;
  /** The buffer's revisions. It had none before if it is new. */
  readonly before: number;
  readonly after: number;
  readonly ranges: Ranges;
  /** Nothing else is known to have written to the buffer. */
  readonly isOnlyWriter: boolean;
}

export class Uploads {
  /** Rises as a frame begins and ends. Only within one can an array be trusted to be as it was sent. */
  moment = 0;
  readonly #backend: Inside<'Backend'>;
  readonly #writes: BufferWrites;
  readonly #last = new WeakMap<Uploaded, Upload>();

  constructor(backend: Inside<'Backend'>, writes: BufferWrites) {
    this.#backend = backend;
    this.#writes = writes;
  }

  get device(): GPUDevice {
    return this.#backend.device;
  }

  /** Wraps the making of a buffer, or an upload to it. */
  send(attribute: Uploaded, proceed: () => void): void {
    const before = this.watchOf(attribute)?.revision ?? UNSEEN;
    const isOnlyWriter = before === UNSEEN || this.isAsSent(attribute);
    const ranges = attribute.updateRanges?.map(({ start, count }) => ({ start, count })) ?? [];
    proceed();
    const after = this.revisionOf(attribute);
    if (after !== before)
      this.#last.set(attribute, { moment: this.moment, before, after, ranges, isOnlyWriter });
  }

  /** Nothing until three.js has drawn from it as a vertex or storage buffer. */
  bufferOf(attribute: Uploaded): GPUBuffer | undefined {
    return (this.#backend.get(attribute) as Partial<Inside<'AttributeData'>>).buffer;
  }

  watchOf(attribute: Uploaded): WatchedBuffer | undefined {
    const buffer = this.bufferOf(attribute);
    return buffer && this.#writes.watch(buffer);
  }

  /** Rises whenever the buffer may have changed. */
  revisionOf(attribute: Uploaded): number {
    return this.watchOf(attribute)?.revision ?? 0;
  }

  /** Whether no copy or pass is known to have written to it. */
  isAsSent(attribute: Uploaded): boolean {
    const last = this.#last.get(attribute);
    const revision = this.revisionOf(attribute);
    return last ? last.isOnlyWriter && last.after === revision : revision === 0;
  }

  /** Whether its buffer has just been made, and so holds the array. */
  isNew(attribute: Uploaded): boolean {
    return this.#latest(attribute)?.before === UNSEEN;
  }

  /** What has changed since that revision, if that is only a part, which the array still has. */
  rangesSince(attribute: Uploaded, revision: number): Ranges | undefined {
    const last = this.#latest(attribute);
    const isNext = last?.before === revision && revision !== UNSEEN;
    return isNext && last.ranges.length > 0 ? last.ranges : undefined;
  }

  #latest(attribute: Uploaded): Upload | undefined {
    const last = this.#last.get(attribute);
    const isLatest = last?.moment === this.moment && last.after === this.revisionOf(attribute);
    return isLatest ? last : undefined;
  }
}
