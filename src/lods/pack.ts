// Copies a geometry for the worker, a little at a time.

import type { Steps } from '../slices.js';
import { badArgument, describe } from '../validate/arguments.js';
import type { CheckedAttribute, CheckedGeometry } from './arguments.js';
import type { PackedGeometry } from './messages.js';

/** Well under a millisecond, even before the loops are compiled. */
const NUMBERS_PER_STEP = 4096;

/** The integer that stands for 1, by the tag of its array. */
const FULL_SCALE: Partial<Record<string, number>> = {
  Int8Array: 2 ** 7 - 1,
  Uint8Array: 2 ** 8 - 1,
  Uint8ClampedArray: 2 ** 8 - 1,
  Int16Array: 2 ** 15 - 1,
  Uint16Array: 2 ** 16 - 1,
  Int32Array: 2 ** 31 - 1,
  Uint32Array: 2 ** 32 - 1,
};

/** The vertices that the indices name. */
interface Span {
  first: number;
  last: number;
  hasStrayIndex: boolean;
}

function numberAt(name: string, array: ArrayLike<number>, at: number): number {
  const value = array[at];
  if (typeof value === 'number') return value;
  throw badArgument(
    `${name}[${at}] is ${describe(value)}; pass a flat array of numbers, and leave it as it is until the promise settles`,
  );
}

function* inSteps(count: number, size: number, copy: (from: number, to: number) => void): Steps {
  const step = Math.ceil(NUMBERS_PER_STEP / size);
  for (let from = 0; from < count; from += step) {
    copy(from, Math.min(from + step, count));
    yield;
  }
}

function* copyIndices(geometry: CheckedGeometry, target: Uint32Array): Steps<Span> {
  const { indices, parts, positions } = geometry;
  const span = { first: positions.vertexCount, last: -1, hasStrayIndex: false };
  let written = 0;
  for (const { firstIndex, indexCount } of parts) {
    yield* inSteps(indexCount, 1, (from, to) => {
      for (let at = firstIndex + from; at < firstIndex + to; at++) {
        const index = indices ? numberAt('geometry.indices', indices, at) : at;
        target[written++] = index;
        if (index >>> 0 !== index || index >= positions.vertexCount) {
          span.hasStrayIndex = true;
          continue;
        }
        if (index < span.first) span.first = index;
        if (index > span.last) span.last = index;
      }
    });
  }
  return span;
}

function copyAttribute(
  { name, array, size, offset, stride, normalized, vertexCount }: CheckedAttribute,
  span: Span,
  target: Float32Array,
  targetStride: number,
): Steps {
  const fullScale = normalized ? FULL_SCALE[(array as Uint8Array)[Symbol.toStringTag]] : undefined;
  const count = Math.min(span.last + 1, vertexCount) - span.first;
  return inSteps(count, size, (from, to) => {
    for (let vertex = from; vertex < to; vertex++) {
      const start = offset + (span.first + vertex) * stride;
      for (let channel = 0; channel < size; channel++) {
        const value = numberAt(name, array, start + channel);
        target[vertex * targetStride + channel] = fullScale
          ? Math.max(value / fullScale, -1)
          : value;
      }
    }
  });
}

/** Takes only the span of vertices in use, since many geometries may share one set of arrays. */
export function* pack(geometry: CheckedGeometry): Steps<PackedGeometry> {
  const { positions, normals, attributes, parts, triangles } = geometry;
  const indices = new Uint32Array(3 * triangles);
  const span = yield* copyIndices(geometry, indices);

  const sources = [positions, ...(normals ? [normals] : []), ...attributes];
  const stride = sources.reduce((sum, { size }) => sum + size, 0);
  const vertices = new Float32Array(Math.max(span.last + 1 - span.first, 0) * stride);
  let column = 0;
  for (const source of sources) {
    yield* copyAttribute(source, span, vertices.subarray(column), stride);
    column += source.size;
  }
  return {
    indices,
    partCounts: parts.map(({ indexCount }) => indexCount),
    vertices,
    firstVertex: span.first,
    stride,
    hasNormals: normals !== undefined,
    attributeSizes: attributes.map(({ size }) => size),
    hasStrayIndex: span.hasStrayIndex || sources.some((one) => one.vertexCount <= span.last),
  };
}
