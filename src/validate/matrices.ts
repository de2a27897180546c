import type { Vec3 } from '../math/types.js';
import { badArgument, checkFloats } from './arguments.js';

export const MATRIX_NUMBERS = 16;
export const MATRIX_BYTES = MATRIX_NUMBERS * 4;

/** Inverses and products leave about this much noise in the bottom row of an affine matrix. */
const AFFINE_TOLERANCE = 1e-4;

/** The first three elements of a row. */
export const rowOf = (m: ArrayLike<number>, row: number): Vec3 => ({
  x: m[row],
  y: m[row + 4],
  z: m[row + 8],
});

/** False for a projection. A NaN passes: it makes the box invalid, which is no error. */
export function looksAffine(m: ArrayLike<number>): boolean {
  const deviation = Math.abs(m[3]) + Math.abs(m[7]) + Math.abs(m[11]) + Math.abs(m[15] - 1);
  return !Number.isFinite(deviation) || deviation <= AFFINE_TOLERANCE;
}

/** Accepts one matrix for all boxes, or one for each. */
export function checkMatrices(matrices: ArrayLike<number>, boxCount: number): void {
  checkFloats('matrices', matrices);
  const each = boxCount * MATRIX_NUMBERS;
  if (matrices.length !== MATRIX_NUMBERS && matrices.length !== each) {
    throw badArgument(
      `matrices has ${matrices.length} numbers; ${boxCount} boxes need 16 (one for all) or ${each} (one each)`,
    );
  }
  if (matrices.length !== each && !looksAffine(matrices)) {
    const row = [3, 7, 11, 15].map((i) => matrices[i]).join(', ');
    throw badArgument(
      `matrices has the bottom row ${row}; pass a column-major affine matrix (0, 0, 0, 1)`,
    );
  }
}

/** Matrices `first` to `first + count` as f32. Split ones are followed by what narrowing lost. */
export function packMatrices(
  matrices: ArrayLike<number>,
  first: number,
  count: number,
  split: boolean,
): Float32Array {
  const start = first * MATRIX_NUMBERS;
  const length = count * MATRIX_NUMBERS;
  if (matrices instanceof Float32Array && !split) return matrices.subarray(start, start + length);
  const packed = new Float32Array(split ? length * 2 : length);
  for (let i = 0; i < length; i++) {
    const value = matrices[start + i];
    const at = split ? i * 2 - (i % MATRIX_NUMBERS) : i;
    packed[at] = value;
    if (split) packed[at + MATRIX_NUMBERS] = value - Math.fround(value);
  }
  return packed;
}
