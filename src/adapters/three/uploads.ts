// Follows what three.js sends to the GPU, so that culling sees the very data that is drawn.

import type { WebGPURenderer } from 'three/webgpu';
import { isStorage } from './bounds.js';
import { type Inside, type Uploaded } from './internals.js';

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

  get device(): GPUDevice {
    return this.#backend.device;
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

  /** Nothing until three.js has drawn from it as a vertex or storage buffer. */
  bufferOf(attribute: Uploaded): GPUBuffer | undefined {
    return (this.#backend.get(attribute) as Partial<Inside<'AttributeData'>>).buffer;
  }

  /** It has been checked by the time that a mesh is culled. */
  get #backend(): Inside<'Backend'> {
    return this.#renderer.backend as unknown as Inside<'Backend'>;
  }
}
