// What place.wgsl makes of matrices, for those that the CPU moves.

import { type Aabb, type Mat4, vec3 } from '../../index.js';

/** The same numbers as in place.wgsl. */
const BOX_SLACK = 2 ** -20;
const AFFINE_SLACK = 2 ** -22;

/** Takes some of `matrices`, without their last rows, into the space that `parent` leads to. */
export function place(
  parent: Mat4,
  matrices: ArrayLike<number>,
  indices: Uint32Array,
): Float32Array {
  const placed = new Float32Array(16 * indices.length);
  for (let column = 0; column < 4 * indices.length; column++) {
    const from = 16 * indices[column >> 2] + 4 * (column & 3);
    const x = matrices[from];
    const y = matrices[from + 1];
    const z = matrices[from + 2];
    const w = Number((column & 3) === 3);
    for (let row = 0; row < 3; row++)
      placed[4 * column + row] =
        parent[row] * x + parent[4 + row] * y + parent[8 + row] * z + parent[12 + row] * w;
    placed[4 * column + 3] = w;
  }
  return placed;
}

/** Has each matrix start from the unit box, in place of this one. */
export function foldBox(placed: Float32Array, { min, max }: Aabb, reach: number): void {
  const center = vec3.toArray(vec3.scale(vec3.add(min, max), 0.5));
  const slack =
    BOX_SLACK * Math.max(...[min, max].flatMap((corner) => vec3.toArray(vec3.abs(corner))));
  const extents = vec3.toArray(vec3.sub(max, min)).map((size) => size / 2 + reach + slack);
  for (let at = 0; at < placed.length; at += 16) {
    for (let row = at; row < at + 3; row++) {
      placed[row + 12] +=
        placed[row] * center[0] + placed[row + 4] * center[1] + placed[row + 8] * center[2];
      for (let axis = 0; axis < 3; axis++) placed[row + 4 * axis] *= extents[axis];
    }
  }
}

/** A matrix of zeros is not: it is a common way to hide an instance. */
function isProjective(matrices: ArrayLike<number>, at: number): boolean {
  const hasSlope = matrices[at + 3] !== 0 || matrices[at + 7] !== 0 || matrices[at + 11] !== 0;
  if (!hasSlope && Math.abs(matrices[at + 15] - 1) <= AFFINE_SLACK) return false;
  for (let entry = at; entry < at + 16; entry++) if (matrices[entry] !== 0) return true;
  return false;
}

/** The culler knows no projective matrices, so those get one that it keeps. */
export function keepProjective(
  placed: Float32Array,
  matrices: ArrayLike<number>,
  indices: Uint32Array,
): void {
  indices.forEach((index, at) => {
    if (isProjective(matrices, 16 * index)) placed[16 * at + 12] = Infinity;
  });
}
