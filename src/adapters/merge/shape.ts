// A range of a geometry, as the vertices that it uses and the pieces that are culled.

import type { Vec3 } from '../../index.js';
import type { Steps } from '../../slices.js';
import type { AttributeSource, VertexLayout } from './vertex-layout.js';

/** 2,048 triangles, or 3,072 lines. */
export const PIECE_INDICES = 6144;
const SHORT_VERTICES = 2 ** 16;
/** The divisors of normalized integers, by the name of their array. */
const UNITS: Partial<Record<string, number>> = {
  Int8Array: 127,
  Uint8Array: 255,
  Int16Array: 32767,
  Uint16Array: 65535,
};

export type IndexFormat = 'uint16' | 'uint32' | 'none';

/** A geometry on the CPU. */
export interface GeometrySource {
  readonly layout: VertexLayout;
  /** One for each attribute of the layout. */
  readonly attributes: readonly AttributeSource[];
  readonly vertexCount: number;
  readonly indices?: ArrayLike<number>;
}

/** What one draw takes of a geometry. */
export interface Shape {
  readonly source: GeometrySource;
  readonly first: number;
  readonly count: number;
}

export interface Sphere {
  readonly center: Vec3;
  readonly radius: number;
}

export const formatFor = (vertexCount: number): IndexFormat =>
  vertexCount <= SHORT_VERTICES ? 'uint16' : 'uint32';

export const indexFormatOf = ({ source }: Shape, vertexCount: number): IndexFormat =>
  source.indices ? formatFor(vertexCount) : 'none';

/** The vertices of one shape at a time, in the order of their first use. */
export class VertexSelection {
  count = 0;
  vertices = new Uint32Array(0);
  /** By vertex of the source: one more than its place in `vertices`, or 0. */
  #places = new Uint32Array(0);

  placeOf(vertex: number): number {
    return this.#places[vertex] - 1;
  }

  /** Says false if an index names no vertex. */
  *select({ source, first, count }: Shape): Steps<boolean> {
    for (let at = 0; at < this.count; at++) this.#places[this.vertices[at]] = 0;
    this.count = 0;
    if (this.#places.length < source.vertexCount) {
      this.#places = new Uint32Array(2 * source.vertexCount);
      this.vertices = new Uint32Array(2 * source.vertexCount);
    }
    for (let start = first; start < first + count; start += PIECE_INDICES) {
      if (start > first) yield;
      if (!this.#add(source, start, Math.min(start + PIECE_INDICES, first + count))) return false;
    }
    return true;
  }

  #add({ indices, vertexCount }: GeometrySource, first: number, end: number): boolean {
    const places = this.#places;
    const { vertices } = this;
    let { count } = this;
    let at = first;
    for (; at < end; at++) {
      const vertex = indices ? indices[at] : at;
      if (!(vertex >= 0 && vertex < vertexCount)) break;
      if (places[vertex] !== 0) continue;
      vertices[count++] = vertex;
      places[vertex] = count;
    }
    this.count = count;
    return at === end;
  }
}

/**
 * Appends the box round some vertices to `boxes`, min then max, and says whether they are all in the sphere.
 * Without `list` they are the vertices from `first` themselves.
 */
export function measure(
  { layout, attributes }: GeometrySource,
  list: ArrayLike<number> | undefined,
  first: number,
  end: number,
  { center, radius }: Sphere,
  boxes: number[],
): boolean {
  const index = layout.attributes.findIndex(({ name }) => name === 'position');
  const { size, type, isNormalized } = layout.attributes[index];
  const { array, offset, stride } = attributes[index];
  const scale = isNormalized ? 1 / UNITS[type.name]! : 1;
  const least = isNormalized ? -1 : -Infinity;
  let minX = Infinity;
  let minY = Infinity;
  let minZ = Infinity;
  let maxX = -Infinity;
  let maxY = -Infinity;
  let maxZ = -Infinity;
  let farthest = 0;
  for (let at = first; at < end; at++) {
    const from = offset + (list ? list[at] : at) * stride;
    const x = Math.max(array[from] * scale, least);
    const y = Math.max(array[from + 1] * scale, least);
    const z = size > 2 ? Math.max(array[from + 2] * scale, least) : 0;
    // A NaN spreads to the box, which is then never culled.
    minX = Math.min(minX, x);
    minY = Math.min(minY, y);
    minZ = Math.min(minZ, z);
    maxX = Math.max(maxX, x);
    maxY = Math.max(maxY, y);
    maxZ = Math.max(maxZ, z);
    const dx = x - center.x;
    const dy = y - center.y;
    const dz = z - center.z;
    farthest = Math.max(farthest, dx * dx + dy * dy + dz * dz);
  }
  boxes.push(minX, minY, minZ, maxX, maxY, maxZ);
  return Math.sqrt(farthest) <= radius * (1 + 2 ** -20);
}
