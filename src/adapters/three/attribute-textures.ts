import type { WatchedBuffer } from '../core/buffer-writes.js';
import type { InstanceStore } from '../core/instance-store.js';
import { InstanceTexture } from '../pull/instance-texture.js';
import type { Uploaded } from './internals.js';
import { UNSEEN, type Uploads } from './uploads.js';

interface Copy {
  readonly texture: InstanceTexture;
  readonly watched: WatchedBuffer;
  readonly stride: number;
  revision: number;
  isUsed: boolean;
}

/** The copies in textures of one mesh's per-instance attributes. */
export class AttributeTextures {
  readonly #store: InstanceStore;
  readonly #uploads: Uploads;
  readonly #copies = new Map<Uploaded, Copy>();

  constructor(store: InstanceStore, uploads: Uploads) {
    this.#store = store;
    this.#uploads = uploads;
  }

  /** Nothing if three.js has no buffer for it, or it is too large. It is filled by `record`. */
  of(attribute: Uploaded, stride: number): InstanceTexture | undefined {
    const { device } = this.#store;
    const buffer = this.#uploads.bufferOf(attribute);
    const known = this.#copies.get(attribute);
    if (known && known.watched.buffer === buffer) {
      known.isUsed = true;
      return known.texture;
    }
    if (!buffer || !InstanceTexture.fits(device, buffer.size, stride)) return undefined;
    if (known) this.#store.retire(known.texture);
    const texture = this.#store.allocate(() => new InstanceTexture(device, buffer.size, stride));
    this.#copies.set(attribute, {
      texture,
      watched: this.#uploads.watchOf(attribute)!,
      stride,
      revision: UNSEEN,
      isUsed: true,
    });
    return texture;
  }

  record(encoder: GPUCommandEncoder): void {
    for (const [attribute, copy] of this.#copies) {
      const { revision, buffer } = copy.watched;
      if (revision === copy.revision || this.#uploads.bufferOf(attribute) !== buffer) continue;
      copy.texture.copy(encoder, buffer, ...this.#changedBytes(attribute, copy));
      copy.revision = revision;
    }
  }

  /** Frees those that have not been asked for since the last call. Call it when no draw is recorded. */
  trim(): void {
    for (const [attribute, copy] of this.#copies) {
      if (!copy.isUsed) {
        copy.texture.destroy();
        this.#copies.delete(attribute);
      }
      copy.isUsed = false;
    }
  }

  destroy(): void {
    for (const { texture } of this.#copies.values()) texture.destroy();
  }

  #changedBytes(attribute: Uploaded, { revision, stride }: Copy): [first: number, end: number] {
    const ranges = this.#uploads.onlySince(attribute, revision)?.ranges;
    const { array, count: items } = attribute;
    // three.js pads some items on their way, which moves the ranges.
    if (!ranges?.length || items * stride !== array?.byteLength) return [0, Infinity];
    const first = ranges.reduce((least, { start }) => Math.min(least, start), Infinity);
    const end = ranges.reduce((most, { start, count }) => Math.max(most, start + count), 0);
    return [first * array.BYTES_PER_ELEMENT, end * array.BYTES_PER_ELEMENT];
  }
}
