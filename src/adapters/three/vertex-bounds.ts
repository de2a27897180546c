import type { Box3, BufferGeometry } from 'three/webgpu';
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
  readonly buffer?: GPUBuffer;
  /** Of the buffer, or else of the array. */
  readonly revision: number;
  readonly moment: number;
}

/** Where the vertices of geometries are. An array tells only until three.js has sent it, since it may change or go. */
export class VertexBounds {
  readonly #uploads: Uploads;
  readonly #found = new WeakMap<Attribute, Found>();

  constructor(uploads: Uploads) {
    this.#uploads = uploads;
  }

  of({ attributes: { position } }: BufferGeometry): Box3 | DrawnVertices | undefined {
    if (!position) return undefined;
    const uploads = this.#uploads;
    const uploaded = uploadedOf(position);
    const buffer = uploads.bufferOf(uploaded);
    const revision = buffer ? uploads.revisionOf(uploaded) : uploaded.version;
    const known = this.#found.get(position);
    if (known && known.buffer === buffer && known.revision === revision) return known.bounds;
    const { moment } = uploads;
    const isArrayTrue = !buffer || uploads.isNew(uploaded);
    const isMeasured =
      known?.moment === moment && !known.buffer && known.revision === uploaded.version;
    let bounds: Found['bounds'];
    if (!uploaded.array?.length) bounds = undefined;
    else if (!isArrayTrue) bounds = this.#drawnOf(position, buffer);
    else bounds = isMeasured ? known.bounds : measure(position, 0, position.count);
    this.#found.set(position, { bounds, buffer, revision, moment });
    return bounds;
  }

  #drawnOf(position: Attribute, buffer: GPUBuffer): DrawnVertices | undefined {
    const uploaded = uploadedOf(position);
    const index = ARRAYS.findIndex((kind) => uploaded.array instanceof kind);
    const isOdd =
      'isFloat16BufferAttribute' in position || 'isInstancedBufferAttribute' in position;
    if (index < 0 || isOdd) return undefined;
    const { type, bits } = NUMBERS[index];
    const { count, itemSize: size, normalized: isNormalized } = position;
    const isInterleaved = 'isInterleavedBufferAttribute' in position;
    const offset = isInterleaved ? (position.offset * bits) / 8 : 0;
    // three.js pads an item to whole words.
    const stride = 4 * Math.ceil(((isInterleaved ? position.data.stride : size) * bits) / 32);
    const vertices = verticesIn(buffer, { offset, stride, count, type, bits, isNormalized, size });
    return vertices && { ...vertices, watched: this.#uploads.watchOf(uploaded)! };
  }
}
