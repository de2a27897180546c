// Plane tests with no rounding at all: floats become fixed-point BigInt.
import type { Plane } from 'webgpu-cull';
import type { Layout } from './scenes.js';

const FRACTION_BITS = 128;
const SCALE = 2 ** FRACTION_BITS;
const SHIFT = BigInt(FRACTION_BITS);

// BigInt throws on a fraction, so no bit is ever lost unseen.
const fixed = (value: number): bigint => BigInt(value * SCALE);

/** A point in units of 2^-256, which holds the product of two inputs. */
export type ExactPoint = readonly bigint[];

export interface ExactBox {
  readonly min: ExactPoint;
  readonly max: ExactPoint;
}

/** The bounds of six numbers, after `matrix` if there is one. */
export function exactBounds(
  box: ArrayLike<number>,
  layout: Layout,
  matrix?: ArrayLike<number>,
): ExactBox {
  const ends = [0, 1, 2].map((axis) => {
    const first = fixed(box[axis]);
    const second = fixed(box[axis + 3]);
    return layout === 'min-max' ? [first, second] : [first - second, first + second];
  });
  const side = (end: number): bigint[] =>
    [0, 1, 2].map((row) => {
      if (!matrix) return ends[row][end] << SHIFT;
      let sum = fixed(matrix[12 + row]) << SHIFT;
      for (let axis = 0; axis < 3; axis++) {
        const factor = matrix[4 * axis + row];
        sum += fixed(factor) * ends[axis][factor < 0 ? 1 - end : end];
      }
      return sum;
    });
  return { min: side(0), max: side(1) };
}

export interface ExactPlane {
  /** The corner that reaches furthest along the normal. */
  leadingCorner(box: ExactBox): ExactPoint;
  /** A positive multiple of the signed distance. */
  distance(point: ExactPoint): bigint;
}

export function exactPlane(plane: Plane): ExactPlane {
  const normal = [plane.normal.x, plane.normal.y, plane.normal.z].map(fixed);
  const offset = fixed(plane.offset) << (2n * SHIFT);
  return {
    leadingCorner: (box) => normal.map((part, axis) => (part < 0n ? box.min : box.max)[axis]),
    distance: ([x, y, z]) => normal[0] * x + normal[1] * y + normal[2] * z - offset,
  };
}
