import type { Aabb } from '../../index.js';
import type { Wrappers } from '../core/wrappers.js';
import type { Level } from './engine.js';

/** Told of the bytes from `first` to before `end`. `bytes` are those written, if they came from the CPU. */
export type Listener = (first: number, end: number, bytes?: Uint8Array) => void;

interface Watched {
  readonly listeners: Set<Listener>;
  isComputed: boolean;
  /** Of each set of vertices in it, until it is written to. */
  bounds?: WeakMap<object, Aabb | undefined>;
}

/** Follows what is written to an engine's buffers, so that culling sees the very data that is drawn. */
export class Writes {
  readonly #watched = new WeakMap<GPUBuffer, Watched>();

  constructor({ queue }: GPUDevice, wrappers: Wrappers) {
    wrappers.wrap(queue, 'writeBuffer', (stock) => (buffer, offset, data, first, size) => {
      stock(buffer, offset, data, first, size);
      const watched = this.#watched.get(buffer);
      if (!watched) return;
      const isView = ArrayBuffer.isView(data);
      const unit = (data as Partial<Float32Array>).BYTES_PER_ELEMENT ?? 1;
      const skipped = unit * (first ?? 0);
      const bytes = new Uint8Array(
        isView ? data.buffer : data,
        (isView ? data.byteOffset : 0) + skipped,
        size === undefined ? data.byteLength - skipped : unit * size,
      );
      tell(watched, offset, offset + bytes.length, bytes);
    });
  }

  /** Returns what ends it. */
  listen(buffer: GPUBuffer, listener: Listener): () => void {
    const { listeners } = this.#of(buffer);
    listeners.add(listener);
    return () => void listeners.delete(listener);
  }

  noteComputed(buffer: GPUBuffer): void {
    tell(Object.assign(this.#of(buffer), { isComputed: true }), 0, buffer.size);
  }

  /** Nothing if the CPU cannot know where the vertices are. */
  boundsOf(level: Level): Aabb | undefined {
    const watched = this.#of(level.positions);
    if (watched.isComputed) return undefined;
    const known = (watched.bounds ??= new WeakMap());
    if (!known.has(level.vertices)) known.set(level.vertices, level.measure());
    return known.get(level.vertices);
  }

  #of(buffer: GPUBuffer): Watched {
    let watched = this.#watched.get(buffer);
    if (!watched)
      this.#watched.set(buffer, (watched = { listeners: new Set(), isComputed: false }));
    return watched;
  }
}

function tell(watched: Watched, first: number, end: number, bytes?: Uint8Array): void {
  watched.bounds = undefined;
  for (const listener of watched.listeners) listener(first, end, bytes);
}
