import { checkMat4, checkVec3, invalidArgument } from './checks.js';
import type { Mat4, Quat, Vec3 } from './types.js';
import * as vec3 from './vec3.js';

/** The matrix that changes nothing. */
export function identity(): number[] {
  return [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];
}

/** The matrix that moves points by `translation`. */
export function fromTranslation(translation: Vec3): number[] {
  checkVec3('translation', translation);
  return [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, translation.x, translation.y, translation.z, 1];
}

/** The matrix that scales each axis. A negative factor mirrors. */
export function fromScale(scale: Vec3): number[] {
  checkVec3('scale', scale);
  return [scale.x, 0, 0, 0, 0, scale.y, 0, 0, 0, 0, scale.z, 0, 0, 0, 0, 1];
}

/** The matrix that scales, then rotates, then translates. */
export function compose(translation: Vec3, rotation: Quat, scale: Vec3): number[] {
  checkVec3('translation', translation);
  checkVec3('scale', scale);
  if (typeof rotation?.w !== 'number') {
    throw invalidArgument(
      'rotation.w',
      rotation?.w,
      'pass { x, y, z, w } (quat.fromArray converts an array)',
    );
  }
  const { x, y, z, w } = rotation;
  const [sx, sy, sz] = vec3.toArray(scale);
  // prettier-ignore
  return [
    (1 - 2 * (y * y + z * z)) * sx, 2 * (x * y + w * z) * sx, 2 * (x * z - w * y) * sx, 0,
    2 * (x * y - w * z) * sy, (1 - 2 * (x * x + z * z)) * sy, 2 * (y * z + w * x) * sy, 0,
    2 * (x * z + w * y) * sz, 2 * (y * z - w * x) * sz, (1 - 2 * (x * x + y * y)) * sz, 0,
    translation.x, translation.y, translation.z, 1,
  ];
}

/** `a * b`: the matrix that applies `b` first. */
export function mul(a: Mat4, b: Mat4): number[] {
  checkMat4('a', a);
  checkMat4('b', b);
  const product: number[] = [];
  for (let c = 0; c < 16; c += 4) {
    for (let r = 0; r < 4; r++) {
      product.push(a[r] * b[c] + a[r + 4] * b[c + 1] + a[r + 8] * b[c + 2] + a[r + 12] * b[c + 3]);
    }
  }
  return product;
}

/** The matrix with rows and columns exchanged. */
export function transpose(matrix: Mat4): number[] {
  checkMat4('matrix', matrix);
  return Array.from({ length: 16 }, (_, i) => matrix[(i % 4) * 4 + (i >> 2)]);
}

// The 2x2 minors of the first two and the last two columns, grouped into vectors as in Lengyel,
// Foundations of Game Engine Development, volume 1.
function minors(m: Mat4): Record<'a' | 'b' | 'c' | 'd' | 's' | 't' | 'u' | 'v', Vec3> {
  const [a, b, c, d] = [0, 4, 8, 12].map((offset) => vec3.fromArray(m, offset));
  const u = vec3.blend(a, m[7], b, -m[3]);
  const v = vec3.blend(c, m[15], d, -m[11]);
  return { a, b, c, d, s: vec3.cross(a, b), t: vec3.cross(c, d), u, v };
}

/** The determinant: negative when the matrix mirrors, zero when it has no inverse. */
export function determinant(matrix: Mat4): number {
  checkMat4('matrix', matrix);
  const { s, t, u, v } = minors(matrix);
  return vec3.dot(s, v) + vec3.dot(t, u);
}

/** The inverse, or sixteen zeros when the determinant is zero. */
export function invert(matrix: Mat4): number[] {
  checkMat4('matrix', matrix);
  const { a, b, c, d, s, t, u, v } = minors(matrix);
  const det = vec3.dot(s, v) + vec3.dot(t, u);
  if (det === 0) return Array.from({ length: 16 }, () => 0);
  const r0 = vec3.addScaled(vec3.cross(b, v), t, matrix[7]);
  const r1 = vec3.subScaled(vec3.cross(v, a), t, matrix[3]);
  const r2 = vec3.addScaled(vec3.cross(d, u), s, matrix[15]);
  const r3 = vec3.subScaled(vec3.cross(u, c), s, matrix[11]);
  // prettier-ignore
  const adjugate = [
    r0.x, r1.x, r2.x, r3.x,
    r0.y, r1.y, r2.y, r3.y,
    r0.z, r1.z, r2.z, r3.z,
    -vec3.dot(b, t), vec3.dot(a, t), -vec3.dot(d, s), vec3.dot(c, s),
  ];
  return adjugate.map((entry) => entry / det);
}

/** The point under the matrix, divided by its `w`, which is 1 for an affine matrix. */
export function transformPoint(matrix: Mat4, point: Vec3): Vec3 {
  const { x, y, z } = transformDirection(matrix, point);
  const w = matrix[3] * point.x + matrix[7] * point.y + matrix[11] * point.z + matrix[15];
  return { x: (x + matrix[12]) / w, y: (y + matrix[13]) / w, z: (z + matrix[14]) / w };
}

/** The direction under the upper 3x3: not translated, and not normalised. */
export function transformDirection(matrix: Mat4, direction: Vec3): Vec3 {
  checkMat4('matrix', matrix);
  const { x, y, z } = direction;
  return {
    x: matrix[0] * x + matrix[4] * y + matrix[8] * z,
    y: matrix[1] * x + matrix[5] * y + matrix[9] * z,
    z: matrix[2] * x + matrix[6] * y + matrix[10] * z,
  };
}

/** Whether there are sixteen entries and none is NaN or infinite. */
export function isValid(matrix: Mat4): boolean {
  return matrix?.length === 16 && Array.from(matrix).every(Number.isFinite);
}
