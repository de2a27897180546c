import type { MeshoptSimplifier } from 'meshoptimizer/simplifier';
import type { PackedGeometry } from '../messages.js';
import { areEqual, firstEqualRows } from './classes.js';

export type Simplifier = typeof MeshoptSimplifier;

export function weld(geometry: PackedGeometry, own: Uint32Array) {
  const { vertices, stride, firstVertex, hasNormals } = geometry;
  const words = new Int32Array(vertices.buffer);
  const same = firstEqualRows(words, stride, 0, stride);
  const place = firstEqualRows(words, stride, 0, 3);
  const local = new Int32Array(same.length).fill(-1);
  const sources: number[] = [];
  const indices = own.map((index) => {
    const first = same[index - firstVertex];
    if (local[first] < 0) local[first] = sources.push(index) - 1;
    return local[first];
  });
  const rows = new Float32Array(sources.length * stride);
  const attributes = new Float32Array(sources.length * (stride - 3));
  const locks = new Uint8Array(sources.length);
  const skip = hasNormals ? 6 : 3;
  sources.forEach((index, at) => {
    const from = (index - firstVertex) * stride;
    rows.set(vertices.subarray(from, from + stride), at * stride);
    attributes.set(vertices.subarray(from + 3, from + stride), at * (stride - 3));
    if (!areEqual(words, from + skip, place[index - firstVertex] * stride + skip, stride - skip))
      locks[at] = 2;
  });
  return { indices, rows, attributes, locks, sources };
}
