import { CullError } from '../errors.js';
import { checkFiniteMat4 } from './checks.js';
import { invert, isValid } from './mat4-algebra.js';
import type { Mat4, Plane } from './types.js';

/** The `[a, b, c, d]` of the half-space `ax + by + cz + d >= 0`: a row vector. */
export type Coefficients = readonly [number, number, number, number];

/** The coefficients of the half-space in front of a plane. */
export function coefficientsOf({ normal, offset }: Plane): Coefficients {
  return [normal.x, normal.y, normal.z, -offset];
}

/** `row * m`: the half-space of the points that `m` takes into `row`. */
export function pullBack([a, b, c, d]: Coefficients, m: Mat4): Coefficients {
  const column = (i: number): number => a * m[i] + b * m[i + 1] + c * m[i + 2] + d * m[i + 3];
  return [column(0), column(4), column(8), column(12)];
}

/** The inverse of a matrix argument. Throws when it has none. */
export function requireInverse(name: string, m: Mat4): number[] {
  checkFiniteMat4(name, m);
  const inverse = invert(m);
  if (isValid(inverse) && inverse.some((entry) => entry !== 0)) return inverse;
  throw new CullError(
    'invalid-argument',
    `${name} is [${Array.from(m).join(', ')}], which has no inverse; pass one with no zero scale`,
  );
}
