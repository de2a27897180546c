import type { Mat4, Vec3 } from '../../index.js';

export const MATRIX_BYTES = 64;
/** An engine places vertices in f32, which errs by a few steps of the largest coordinate. */
export const RENDERING_ERROR = 2 ** -20;
/** Beyond this, the first mesh's place is a better origin than the world's. */
const FAR = 2 ** 14;

export function isSameMatrix(a: Mat4, b: Mat4): boolean {
  let same = 0;
  while (same < 16 && a[same] === b[same]) same++;
  return same === 16;
}

export const isAffine = (m: Mat4): boolean =>
  m[3] === 0 && m[7] === 0 && m[11] === 0 && m[15] === 1;

export const translationOf = (m: Mat4): Vec3 => ({ x: m[12], y: m[13], z: m[14] });

/** It is 0 for a NaN. */
export const manhattanLength = ({ x, y, z }: Vec3): number =>
  Math.abs(x) + Math.abs(y) + Math.abs(z) || 0;

export const greatestScaleOf = (m: Mat4): number =>
  Math.max(...[0, 4, 8].map((at) => Math.hypot(m[at], m[at + 1], m[at + 2])));

/** Where to measure from, for meshes round this world matrix. */
export function originNear(matrix: Mat4): Vec3 {
  const place = translationOf(matrix);
  const distance = Math.hypot(place.x, place.y, place.z);
  return distance > FAR && distance < 2 ** 38 ? place : { x: 0, y: 0, z: 0 };
}
