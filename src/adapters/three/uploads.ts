// Follows what three.js sends to the GPU, so that culling sees the very data that is drawn.

import type { WebGPURenderer } from 'three/webgpu';
import { Mirror } from '../pull/instance-texture.js';
import type { Pool } from '../core/pool.js';
import { isStorage } from './bounds.js';
import { bufferOf, type Uploaded } from './internals.js';

/** In elements of the attribute's array. */
export type Ranges = readonly { readonly start: number; readonly count: number }[];

/** No attribute has this revision, or the next. */
export const UNSEEN = -2;
const NEVER = { revision: 0, ranges: [] };

/** How often each attribute has been uploaded again, and the parts of its last upload. */
export class Uploads {
  readonly #renderer: WebGPURenderer;
  readonly #last = new WeakMap<Uploaded, { revision: number; ranges: Ranges }>();

  constructor(renderer: WebGPURenderer) {
    this.#renderer = renderer;
  }

  note(attribute: Uploaded): void {
    const { revision } = this.#last.get(attribute) ?? NEVER;
    const ranges = attribute.updateRanges.map(({ start, count }) => ({ start, count }));
    this.#last.set(attribute, { revision: revision + 1, ranges });
  }

  /** Rises whenever the buffer may have changed. Any compute pass may have written to storage. */
  revisionOf(attribute: Uploaded): number {
    const computes = isStorage(attribute) ? this.#renderer.info.compute.calls : 0;
    return (this.#last.get(attribute) ?? NEVER).revision + computes;
  }

  /** What has changed since that revision, if it is known to be only a part. */
  rangesSince(attribute: Uploaded, revision: number): Ranges | undefined {
    const last = this.#last.get(attribute);
    const isNext = !isStorage(attribute) && last?.revision === revision + 1;
    return isNext && last.ranges.length > 0 ? last.ranges : undefined;
  }

  bufferOf(attribute: Uploaded): GPUBuffer | undefined {
    return bufferOf(this.#renderer, attribute);
  }
}

interface Copy {
  readonly mirror: Mirror;
  readonly buffer: GPUBuffer;
  readonly stride: number;
  revision: number;
  isUsed: boolean;
}

/** The mirrors of one mesh's per-instance attributes. */
export class Mirrors {
  readonly #pool: Pool;
  readonly #uploads: Uploads;
  readonly #copies = new Map<Uploaded, Copy>();

  constructor(pool: Pool, uploads: Uploads) {
    this.#pool = pool;
    this.#uploads = uploads;
  }

  /** Nothing if three.js has no buffer for it, or it is too large. It is filled by `record`. */
  of(attribute: Uploaded, stride: number): Mirror | undefined {
    const { device } = this.#pool;
    const buffer = this.#uploads.bufferOf(attribute);
    let copy = this.#copies.get(attribute);
    if (!copy || copy.buffer !== buffer) {
      if (!buffer || !Mirror.fits(device, buffer.size, stride)) return undefined;
      if (copy) this.#pool.retire(copy.mirror);
      const mirror = new Mirror(device, buffer.size, stride);
      this.#copies.set(
        attribute,
        (copy = { mirror, buffer, stride, revision: UNSEEN, isUsed: true }),
      );
    }
    copy.isUsed = true;
    return copy.mirror;
  }

  record(encoder: GPUCommandEncoder): void {
    for (const [attribute, copy] of this.#copies) {
      const revision = this.#uploads.revisionOf(attribute);
      if (revision === copy.revision || this.#uploads.bufferOf(attribute) !== copy.buffer) continue;
      const size = attribute.array.BYTES_PER_ELEMENT;
      // three.js pads some items on their way, which moves the ranges.
      const isPadded = attribute.count * copy.stride !== attribute.array.byteLength;
      const ranges = isPadded ? undefined : this.#uploads.rangesSince(attribute, copy.revision);
      const first = ranges?.reduce((least, { start }) => Math.min(least, start * size), Infinity);
      const end = ranges?.reduce(
        (most, { start, count }) => Math.max(most, (start + count) * size),
        0,
      );
      copy.mirror.copy(encoder, copy.buffer, first, end);
      copy.revision = revision;
    }
  }

  /** Frees those that have not been asked for since the last call, or all. */
  trim(isAll: boolean): void {
    for (const [attribute, copy] of this.#copies) {
      if ((isAll || !copy.isUsed) && this.#copies.delete(attribute)) this.#pool.retire(copy.mirror);
      copy.isUsed = false;
    }
  }
}
