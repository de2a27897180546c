import { checkMat3 } from './checks.js';
import * as quat from './quat.js';
import * as scalar from './scalar.js';
import type { Mat3, Quat, Vec3 } from './types.js';
import * as vec3 from './vec3.js';

// The threshold is that of f32, so that a function and its WGSL twin draw the same line.
const MIN_DETERMINANT = 1000 * 2 ** -126;

function entries(name: string, matrix: Mat3): number[] {
  checkMat3(name, matrix);
  return Array.from(matrix);
}

function columns(name: string, matrix: Mat3): Vec3[] {
  checkMat3(name, matrix);
  return [0, 3, 6].map((offset) => vec3.fromArray(matrix, offset));
}

/** The matrix that changes nothing. */
export function identity(): number[] {
  return [1, 0, 0, 0, 1, 0, 0, 0, 1];
}

/** The matrix that turns vectors as the unit quaternion does. */
export function fromQuat(q: Quat): number[] {
  return columns('identity', identity()).flatMap((axis) => vec3.toArray(quat.rotate(q, axis)));
}

/** The inertia tensor of a point mass at `offset`: the term of the parallel axis theorem. */
export function steiner(mass: number, offset: Vec3): number[] {
  const { x, y, z } = offset;
  // prettier-ignore
  return scale([
    y * y + z * z, -x * y, -x * z,
    -x * y, x * x + z * z, -y * z,
    -x * z, -y * z, x * x + y * y,
  ], mass);
}

/** `a + b`. */
export function add(a: Mat3, b: Mat3): number[] {
  checkMat3('b', b);
  return entries('a', a).map((entry, i) => entry + b[i]);
}

/** `a - b`. */
export function sub(a: Mat3, b: Mat3): number[] {
  checkMat3('b', b);
  return entries('a', a).map((entry, i) => entry - b[i]);
}

/** Each entry times `s`. */
export function scale(matrix: Mat3, s: number): number[] {
  return entries('matrix', matrix).map((entry) => entry * s);
}

/** `-matrix`. */
export function negate(matrix: Mat3): number[] {
  return scale(matrix, -1);
}

/** The absolute value of each entry. */
export function abs(matrix: Mat3): number[] {
  return entries('matrix', matrix).map(Math.abs);
}

/** `matrix * v`. */
export function mulVec3(matrix: Mat3, v: Vec3): Vec3 {
  const [x, y, z] = columns('matrix', matrix);
  return vec3.addScaled(vec3.blend(x, v.x, y, v.y), z, v.z);
}

/** `a * b`, which applies `b` first. */
export function mul(a: Mat3, b: Mat3): number[] {
  checkMat3('a', a);
  return columns('b', b).flatMap((column) => vec3.toArray(mulVec3(a, column)));
}

/** The matrix with rows and columns exchanged. */
export function transpose(matrix: Mat3): number[] {
  checkMat3('matrix', matrix);
  return [0, 3, 6, 1, 4, 7, 2, 5, 8].map((i) => matrix[i]);
}

/** The factor by which the matrix scales volumes: negative when it mirrors. */
export function determinant(matrix: Mat3): number {
  const [x, y, z] = columns('matrix', matrix);
  return vec3.dot(x, vec3.cross(y, z));
}

/** The inverse, or all zeros when the determinant is within about 1e-35 of zero. */
export function invert(matrix: Mat3): number[] {
  return transpose(invertTranspose(matrix));
}

/** The transpose of `invert(matrix)`, which transforms normals. */
export function invertTranspose(matrix: Mat3): number[] {
  const det = determinant(matrix);
  if (Math.abs(det) <= MIN_DETERMINANT) return Array.from({ length: 9 }, () => 0);
  const [x, y, z] = columns('matrix', matrix);
  const cofactors = [vec3.cross(y, z), vec3.cross(z, x), vec3.cross(x, y)].flatMap(vec3.toArray);
  return cofactors.map((entry) => entry / det);
}

/** The `x` for which `matrix * x` is `v`, or zero when the matrix has no inverse. */
export function solve(matrix: Mat3, v: Vec3): Vec3 {
  return mulVec3(invert(matrix), v);
}

/** Whether there are nine entries and none is NaN or infinite. */
export function isValid(matrix: Mat3): boolean {
  return matrix.length === 9 && Array.from(matrix).every(scalar.isValid);
}
