// meshoptimizer sees a surface only where triangles share vertices, or their very positions.

import type { Aabb } from '../../math/types.js';
import type { PackedGeometry } from '../messages.js';
import { areEqual, classifyRows, type Classes } from './equal-rows.js';
import { filterTriangles, lookUp } from './triangles.js';

/** Positions are the same within this share of the diameter, as where a circle closes after rounding. */
const GRAIN = 2 ** -20;
/** Normals at one point are the same within 2 degrees. */
const NORMAL_GRAIN = 0.035;

/** One part, with vertices of its own. A point is a position, which several vertices may have. */
export interface WeldedPart {
  /** Without the triangles that have a point twice. */
  readonly indices: Uint32Array;
  /** For each vertex, one of the geometry's that this part used. */
  readonly sources: Uint32Array;
  /** From the centre of the bounds, in diameters, as are all errors until the chain is put together. */
  readonly positions: Float32Array;
  /** A normal if there are any, and then the attributes. */
  readonly channels: Float32Array;
  readonly pointOf: Uint32Array;
  readonly points: Float32Array;
  /** For each point, 1 if an attribute jumps there. */
  readonly seams: Uint8Array;
  /** For each point, 1 if another part has it too. */
  readonly shared: Uint8Array;
}

/** Gives each number that occurs the next free one. `marks` is all -1 before and after. */
function compact(
  values: Uint32Array,

  marks: Int32Array,
): { renumbered: Uint32Array; firstPlaces: Uint32Array } {
  const renumbered = new Uint32Array(values.length);
  const firstPlaces = new Uint32Array(Math.min(values.length, marks.length));
  let count = 0;
  for (let at = 0; at < values.length; at++) {
    const value = values[at];
    if (marks[value] < 0) {
      marks[value] = count;
      firstPlaces[count++] = at;
    }
    renumbered[at] = marks[value];
  }
  for (let at = 0; at < count; at++) marks[values[firstPlaces[at]]] = -1;
  return { renumbered, firstPlaces: firstPlaces.subarray(0, count) };
}

/** Of each row in `picks`, `length` numbers from `offset` on. */
function gather(
  rows: Float32Array,
  stride: number,
  picks: Uint32Array,
  offset: number,
  length: number,
): Float32Array {
  const result = new Float32Array(picks.length * length);
  for (let row = 0; row < picks.length; row++)
    for (let at = 0; at < length; at++)
      result[row * length + at] = rows[picks[row] * stride + offset + at];
  return result;
}

/** Rewrites the geometry's vertices so that equal ones have equal bits. Gives the point of each. */
function snap({ vertices, stride }: PackedGeometry, { min, max }: Aabb, diameter: number): Classes {
  const centre = [(min.x + max.x) / 2, (min.y + max.y) / 2, (min.z + max.z) / 2];
  const cells = new Int32Array((3 * vertices.length) / stride);
  for (let row = 0; row * stride < vertices.length; row++) {
    const start = row * stride;
    for (let axis = 0; axis < 3; axis++) {
      cells[3 * row + axis] = Math.round(
        (vertices[start + axis] - centre[axis]) / diameter / GRAIN,
      );
      vertices[start + axis] = cells[3 * row + axis] * GRAIN;
    }
    // A NaN, as in the normal of a triangle with no area, would spread through the errors. Adding 0 ends -0.
    for (let at = start + 3; at < start + stride; at++)
      vertices[at] = Number.isFinite(vertices[at]) ? vertices[at] + 0 : 0;
  }
  return classifyRows(cells, 3);
}

/** A fine mesh with flat shading has six vertices at each point, and would take ten times as long. */
function snapNormals({ vertices, stride }: PackedGeometry, { ofRow, firstRows }: Classes): void {
  for (let row = 0; row < ofRow.length; row++) {
    const own = row * stride + 3;
    const first = firstRows[ofRow[row]] * stride + 3;
    let gapSq = 0;
    for (let axis = 0; axis < 3; axis++)
      gapSq += (vertices[own + axis] - vertices[first + axis]) ** 2;
    if (gapSq > NORMAL_GRAIN ** 2) continue;
    for (let axis = 0; axis < 3; axis++) vertices[own + axis] = vertices[first + axis];
  }
}

function findSeams(
  { stride, hasNormals }: PackedGeometry,
  channels: Float32Array,
  pointOf: Uint32Array,
  firstVertices: Uint32Array,
): Uint8Array {
  const words = new Int32Array(channels.buffer);
  const width = stride - 3;
  const skipped = hasNormals ? 3 : 0;
  const seams = new Uint8Array(firstVertices.length);
  for (let vertex = 0; vertex < pointOf.length; vertex++) {
    const first = firstVertices[pointOf[vertex]];
    if (!areEqual(words, vertex * width + skipped, first * width + skipped, width - skipped))
      seams[pointOf[vertex]] = 1;
  }
  return seams;
}

/** Spoils the geometry's `vertices`. */
export function weld(geometry: PackedGeometry, bounds: Aabb, diameter: number): WeldedPart[] {
  const { vertices, stride, firstVertex } = geometry;
  const places = snap(geometry, bounds, diameter);
  if (geometry.hasNormals) snapNormals(geometry, places);
  const classOfRow = classifyRows(new Int32Array(vertices.buffer), stride).ofRow;
  const marks = new Int32Array(classOfRow.length).fill(-1);
  const partsAtPoint = new Uint32Array(classOfRow.length);
  let end = 0;
  const parts = geometry.partCounts.map((count) => {
    const own = geometry.indices.subarray(end, end + count);
    end += count;
    const rows = new Uint32Array(count);
    for (let at = 0; at < count; at++) rows[at] = own[at] - firstVertex;
    const welded = compact(lookUp(rows, classOfRow), marks);
    const rowOf = lookUp(welded.firstPlaces, rows);
    const geometryPoints = lookUp(rowOf, places.ofRow);
    const { renumbered: pointOf, firstPlaces: firstVertices } = compact(geometryPoints, marks);
    const ownPoints = lookUp(firstVertices, geometryPoints);
    for (const point of ownPoints) partsAtPoint[point]++;
    const positions = gather(vertices, stride, rowOf, 0, 3);
    const channels = gather(vertices, stride, rowOf, 3, stride - 3);
    return {
      indices: filterTriangles(
        welded.renumbered,
        (a, b, c) =>
          pointOf[a] !== pointOf[b] && pointOf[b] !== pointOf[c] && pointOf[c] !== pointOf[a],
      ),
      sources: lookUp(welded.firstPlaces, own),
      positions,
      channels,
      pointOf,
      points: gather(positions, 3, firstVertices, 0, 3),
      seams: findSeams(geometry, channels, pointOf, firstVertices),
      ownPoints,
    };
  });
  return parts.map(({ ownPoints, ...part }) => ({
    ...part,
    shared: new Uint8Array(ownPoints.length).map((_, at) =>
      Number(partsAtPoint[ownPoints[at]] > 1),
    ),
  }));
}
