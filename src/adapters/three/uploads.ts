// Follows what three.js sends to the GPU, so that culling sees the very data that is drawn.

import { DynamicDrawUsage } from 'three/webgpu';
import type { BufferWrites, WatchedBuffer } from '../core/buffer-writes.js';
import { FEW_MOVED } from '../core/instance-range.js';
import type { Inside, Uploaded } from './internals.js';

/** In elements of the attribute's array. */
type Ranges = readonly { readonly start: number; readonly count: number }[];

/** Whole matrices of an upload, as they were then. */
interface SentMatrices {
  readonly indices: Uint32Array;
  readonly matrices: Float32Array;
}

/** No attribute has this revision. */
export const UNSEEN = -1;

/** The latest time that three.js sent an attribute's array. */
interface Upload {
  readonly moment: number;
  readonly version: number;
  /** The buffer's revisions. It had none before if it is new. */
  readonly before: number;
  readonly after: number;
  readonly ranges: Ranges;
  readonly few?: SentMatrices;
  /** Nothing else is known to have written to the buffer. */
  readonly isOnlyWriter: boolean;
}

/** Nothing unless the ranges have a few whole matrices. */
function fewMatricesOf({ array, count: length, updateRanges }: Uploaded): SentMatrices | undefined {
  if (array?.length !== 16 * length || updateRanges.length === 0) return undefined;
  const indices: number[] = [];
  for (const { start, count } of updateRanges) {
    if (start % 16 !== 0 || count % 16 !== 0) return undefined;
    for (let index = start / 16; index < Math.min((start + count) / 16, length); index++)
      if (indices.push(index) > length * FEW_MOVED + 16) return undefined;
  }
  const matrices = new Float32Array(16 * indices.length);
  indices.forEach((index, at) =>
    matrices.set(array.subarray(16 * index, 16 * index + 16), 16 * at),
  );
  return { indices: Uint32Array.from(indices), matrices };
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
    const few = before === UNSEEN ? undefined : fewMatricesOf(attribute);
    proceed();
    const after = this.revisionOf(attribute);
    if (after !== before)
      this.#last.set(attribute, {
        moment: this.moment,
        version: attribute.version,
        before,
        after,
        ranges,
        few,
        isOnlyWriter,
      });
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

  /** Whether the GPU has, or will be sent, the array as it is now. With dynamic usage an edit needs no `needsUpdate`. */
  hasArray(attribute: Uploaded): boolean {
    const { version, usage } = attribute;
    if (usage === DynamicDrawUsage || 'isStorageBufferAttribute' in attribute) return false;
    return this.isAsSent(attribute) && (this.#last.get(attribute)?.version ?? version) === version;
  }

  /** Whether its buffer has just been made, and so holds the array. */
  isNew(attribute: Uploaded): boolean {
    const last = this.#last.get(attribute);
    const isLatest = last?.moment === this.moment && last.after === this.revisionOf(attribute);
    return isLatest && last.before === UNSEEN;
  }

  /** The upload that is all that has changed since that revision, if there is one. */
  onlySince(attribute: Uploaded, revision: number): Pick<Upload, 'ranges' | 'few'> | undefined {
    const last = this.#last.get(attribute);
    const isNext = last?.before === revision && revision !== UNSEEN;
    return isNext && last.after === this.revisionOf(attribute) ? last : undefined;
  }
}
