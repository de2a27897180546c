import type { WeldedPart } from './weld.js';

/** The connected pieces of a part. Each goes by one of its points. */
export interface Pieces {
  readonly ofPoint: Uint32Array;
  /** Half the longest side of each one's box. Infinity for one with a border, which would leave a hole. */
  readonly radii: Float32Array;
}

/** By union-find with path halving. */
function connect({ indices, pointOf, shared }: WeldedPart): Uint32Array {
  const parents = new Uint32Array(shared.length);
  for (let point = 0; point < parents.length; point++) parents[point] = point;
  function rootOf(start: number): number {
    let point = start;
    while (parents[point] !== point) {
      parents[point] = parents[parents[point]];
      point = parents[point];
    }
    return point;
  }
  for (let at = 0; at < indices.length; at++) {
    const a = rootOf(pointOf[indices[at]]);
    const b = rootOf(pointOf[indices[at - (at % 3)]]);
    parents[Math.max(a, b)] = Math.min(a, b);
  }
  for (let point = 0; point < parents.length; point++) parents[point] = rootOf(point);
  return parents;
}

export function findPieces(part: WeldedPart, borders: Uint8Array): Pieces {
  const { points } = part;
  const ofPoint = connect(part);
  const low = points.slice();
  const high = points.slice();
  const radii = new Float32Array(ofPoint.length);
  for (let point = 0; point < ofPoint.length; point++) {
    const piece = ofPoint[point];
    if (borders[point]) radii[piece] = Infinity;
    for (let axis = 0; axis < 3; axis++) {
      low[3 * piece + axis] = Math.min(low[3 * piece + axis], points[3 * point + axis]);
      high[3 * piece + axis] = Math.max(high[3 * piece + axis], points[3 * point + axis]);
    }
  }
  for (let piece = 0; piece < ofPoint.length; piece++) {
    if (ofPoint[piece] !== piece) continue;
    const at = 3 * piece;
    radii[piece] +=
      Math.max(high[at] - low[at], high[at + 1] - low[at + 1], high[at + 2] - low[at + 2]) / 2;
  }
  return { ofPoint, radii };
}
