import type { Box3 } from 'three/webgpu';
import type { WatchedBuffer } from '../core/buffer-writes.js';
import { type DrawnVertices, NUMBERS, verticesIn } from '../core/vertices.js';
import { type Attribute, measure, uploadedOf } from './bounds.js';
import type { Uploads } from './uploads.js';

/** In the order of `NUMBERS`. */
const ARRAYS = [
  Int8Array,
  Uint8Array,
  Int16Array,
  Uint16Array,
  Int32Array,
  Uint32Array,
  Float32Array,
];

/** What was found of a `position`, and what it was found from. */
interface Found {
  readonly bounds?: Box3 | DrawnVertices;
  readonly watched?: WatchedBuffer;
  /** Of the buffer, or else of the array. */
  readonly revision: number;
  readonly moment: number;
}

function drawnOf(position: Attribute, watched: WatchedBuffer): DrawnVertices | undefined {
  const uploaded = uploadedOf(position);
  const index = ARRAYS.findIndex((kind) => uploaded.array instanceof kind);
  if (index < 0 || 'isInstancedBufferAttribute' in position) return undefined;
  const { type, bits } = NUMBERS[index];
  const { count, itemSize: size, normalized: isNormalized } = position;
  const isInterleaved = 'isInterleavedBufferAttribute' in position;
  const offset = isInterleaved ? (position.offset * bits) / 8 : 0;
  // three.js pads an item to whole words.
  const stride = 4 * Math.ceil(((isInterleaved ? position.data.stride : size) * bits) / 32);
  const vertices = verticesIn(watched.buffer, {
    offset,
    stride,
    count,
    type,
    bits,
    isNormalized,
    size,
  });
  return vertices && { ...vertices, watched };
}

/** Where the vertices of geometries are. An array tells only until three.js has sent it, since it may change or go. */
export class VertexBounds {
  readonly #uploads: Uploads;
  readonly #found = new WeakMap<Attribute, Found>();

  constructor(uploads: Uploads) {
    this.#uploads = uploads;
  }

  of(position: Attribute): Box3 | DrawnVertices | undefined {
    const uploads = this.#uploads;
    const uploaded = uploadedOf(position);
    const buffer = uploads.bufferOf(uploaded);
    const known = this.#found.get(position);
    const isSameBuffer = known !== undefined && known.watched?.buffer === buffer;
    const watched = isSameBuffer ? known.watched : uploads.watchOf(uploaded);
    const revision = watched?.revision ?? uploaded.version;
    if (isSameBuffer && known.revision === revision) return known.bounds;
    const { moment } = uploads;
    const isArrayTrue = !watched || uploads.isNew(uploaded);
    const isMeasured =
      known?.moment === moment && !known.watched && known.revision === uploaded.version;
    let bounds: Found['bounds'];
    // three.js widens half floats to integers, and then draws other numbers.
    if (!uploaded.array?.length || 'isFloat16BufferAttribute' in position) bounds = undefined;
    else if (!isArrayTrue) bounds = drawnOf(position, watched);
    else bounds = isMeasured ? known.bounds : measure(position, 0, position.count);
    this.#found.set(position, { bounds, watched, revision, moment });
    return bounds;
  }
}
