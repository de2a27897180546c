import type { Aabb } from '../../index.js';
import type { Patches } from '../core/patches.js';
import type { Geometry } from './engine.js';

/** Told of the bytes from `first` to before `end`. `bytes` are those written, if they came from the CPU. */
export type Listener = (first: number, end: number, bytes?: Uint8Array) => void;

interface Watched {
  readonly listeners: Set<Listener>;
  isComputed: boolean;
  /** Of each set of vertices in it, until it is written to. */
  bounds?: WeakMap<object, Aabb | undefined>;
}

/** Follows what is written to an engine's buffers, so that culling sees the very data that is drawn. */
export class BufferWrites {
  readonly #watched = new WeakMap<GPUBuffer, Watched>();

  constructor({ queue }: GPUDevice, patches: Patches) {
    patches.wrap(queue, 'writeBuffer', (stock) => (buffer, offset, data, first, size) => {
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
    const watched = this.#of(buffer);
    watched.isComputed = true;
    tell(watched, 0, buffer.size);
  }

  /** Nothing if the CPU cannot know where the vertices are. */
  boundsOf({ positions, vertices, measure }: Geometry): Aabb | undefined {
    const watched = this.#of(positions);
    if (watched.isComputed) return undefined;
    watched.bounds ??= new WeakMap();
    if (!watched.bounds.has(vertices)) watched.bounds.set(vertices, measure());
    return watched.bounds.get(vertices);
  }

  #of(buffer: GPUBuffer): Watched {
    if (!this.#watched.has(buffer))
      this.#watched.set(buffer, { listeners: new Set(), isComputed: false });
    return this.#watched.get(buffer)!;
  }
}

function tell(watched: Watched, first: number, end: number, bytes?: Uint8Array): void {
  watched.bounds = undefined;
  for (const listener of watched.listeners) listener(first, end, bytes);
}
