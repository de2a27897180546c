// An open edge may meet another geometry or part, whose level is not known, so it must stay. But models
// are full of open edges that only rest on their own surface: the foot of a stud, or a T-junction.
// Keeping those too would more than double the triangles of some.

import { bucketsOf } from './buckets.js';
import { distanceToTriangleSq } from './distance.js';
import { ProbeGrid } from './probe-grid.js';
import { lookUp } from './triangles.js';
import type { WeldedPart } from './weld.js';

/** An edge rests on a surface that is this near its middle, in diameters. */
const MAX_GAP = 2 ** -10;
/** Edges that are left unexamined stay. */
const WORK_PER_INDEX = 256;

const next = (corner: number): number => (corner % 3 === 2 ? corner - 2 : corner + 1);

/** The corners at which an open edge starts. A triangle's twin, as for its other side, does not close one. */
function findOpenEdges(corners: Uint32Array, pointCount: number): number[] {
  const { starts, items } = bucketsOf(corners, pointCount);
  const valence = (point: number): number => starts[point + 1] - starts[point];
  function hasNeighbour(from: number, to: number, third: number): boolean {
    for (let item = starts[from]; item < starts[from + 1]; item++) {
      const second = next(items[item]);
      const b = corners[second];
      const c = corners[next(second)];
      if ((b === to && c !== third) || (c === to && b !== third)) return true;
    }
    return false;
  }
  const open: number[] = [];
  for (let corner = 0; corner < corners.length; corner++) {
    const a = corners[corner];
    const b = corners[next(corner)];
    const c = corners[next(next(corner))];
    // The hub of a fan has thousands of triangles to search.
    const isClosed = valence(a) <= valence(b) ? hasNeighbour(a, b, c) : hasNeighbour(b, a, c);
    if (!isClosed) open.push(corner);
  }
  return open;
}

/** For each open edge, 1 if it rests on another triangle. */
function findResting(points: Float32Array, corners: Uint32Array, open: number[]): Uint8Array {
  const middles = new Float32Array(3 * open.length);
  const gapsSq = new Float32Array(open.length);
  open.forEach((corner, edge) => {
    const a = corners[corner];
    const b = corners[next(corner)];
    const c = corners[next(next(corner))];
    for (let axis = 0; axis < 3; axis++)
      middles[3 * edge + axis] = (points[3 * a + axis] + points[3 * b + axis]) / 2;
    // The triangles next to the edge's own must be too far to count, however fine the mesh is.
    gapsSq[edge] = Math.min(MAX_GAP ** 2, heightSq(points, a, b, c) / 256);
  });
  const settled = new Uint8Array(open.length);
  const search = { reach: MAX_GAP, settled, budget: WORK_PER_INDEX * corners.length };
  new ProbeGrid(middles).visit({ points, corners }, search, (edge, a, b, c) => {
    const from = corners[open[edge]];
    const to = corners[next(open[edge])];
    const isOwn = (from === a || from === b || from === c) && (to === a || to === b || to === c);
    if (!isOwn && distanceToTriangleSq(middles, edge, points, a, b, c) < gapsSq[edge])
      settled[edge] = 1;
  });
  return settled;
}

/** Of the triangle's least height. */
function heightSq(points: Float32Array, a: number, b: number, c: number): number {
  const ux = points[3 * b] - points[3 * a];
  const uy = points[3 * b + 1] - points[3 * a + 1];
  const uz = points[3 * b + 2] - points[3 * a + 2];
  const vx = points[3 * c] - points[3 * a];
  const vy = points[3 * c + 1] - points[3 * a + 1];
  const vz = points[3 * c + 2] - points[3 * a + 2];
  const uu = ux * ux + uy * uy + uz * uz;
  const uv = ux * vx + uy * vy + uz * vz;
  const vv = vx * vx + vy * vy + vz * vz;
  return (uu * vv - uv * uv) / Math.max(uu, vv, uu + vv - 2 * uv);
}

/** For each point, 1 if it is on a border that must stay. */
export function findBorders({ indices, pointOf, points, shared }: WeldedPart): Uint8Array {
  const corners = lookUp(indices, pointOf);
  const borders = new Uint8Array(shared.length);
  const open = findOpenEdges(corners, shared.length);
  if (open.length === 0) return borders;
  const resting = findResting(points, corners, open);
  open.forEach((corner, edge) => {
    for (const point of [corners[corner], corners[next(corner)]])
      if (!resting[edge] || shared[point]) borders[point] = 1;
  });
  return borders;
}
