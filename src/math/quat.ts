import { checkMat3, checkVec3, invalidArgument } from './checks.js';
import * as scalar from './scalar.js';
import type { AxisAngle, Mat3, Quat, Vec3 } from './types.js';
import * as vec3 from './vec3.js';

// The thresholds are those of f32, so that a function and its WGSL twin draw the same line.
const MIN_LENGTH_SQ = 1000 * 2 ** -126;
const UNIT_TOLERANCE = 20 * 2 ** -23;
const OPPOSITE_GAP_SQ = 2 ** -40;

function fromParts(vector: Vec3, w: number): Quat {
  return { x: vector.x, y: vector.y, z: vector.z, w };
}

/** A quaternion from its components. `w` is the scalar part. */
export function create(x: number, y: number, z: number, w: number): Quat {
  return { x, y, z, w };
}

/** The rotation that turns nothing. */
export function identity(): Quat {
  return create(0, 0, 0, 1);
}

/** The four numbers from `offset` on, in the order x, y, z, w. */
export function fromArray(array: ArrayLike<number>, offset = 0): Quat {
  if (offset + 4 > array?.length) {
    throw invalidArgument('array.length', array.length, `pass at least ${offset + 4} numbers`);
  }
  return fromParts(vec3.fromArray(array, offset), array[offset + 3]);
}

/** The turn about a unit axis, anticlockwise when the axis points at the viewer. */
export function fromAxisAngle(axis: Vec3, radians: number): Quat {
  checkVec3('axis', axis);
  const { cos, sin } = scalar.cosSin(radians / 2);
  return fromParts(vec3.scale(axis, sin), cos);
}

/** The rotation of a matrix with no scale, shear or mirror. After Shepperd, 1978. */
export function fromMat3(matrix: Mat3): Quat {
  checkMat3('matrix', matrix);
  const [xx, xy, xz, yx, yy, yz, zx, zy, zz] = Array.from(matrix);
  // Each candidate is the result times four of one component: take one that is far from zero.
  if (xx + yy + zz > 0) return normalize(create(yz - zy, zx - xz, xy - yx, 1 + xx + yy + zz));
  if (xx > yy && xx > zz) return normalize(create(1 + xx - yy - zz, xy + yx, zx + xz, yz - zy));
  if (yy > zz) return normalize(create(xy + yx, 1 - xx + yy - zz, yz + zy, zx - xz));
  return normalize(create(zx + xz, yz + zy, 1 - xx - yy + zz, xy - yx));
}

/**
 * The shortest turn from one unit vector to another. Vectors within 1e-6 of opposite give a half
 * turn about `vec3.perpendicular(from)`.
 */
export function between(from: Vec3, to: Vec3): Quat {
  // Near a half turn the sum keeps the digits that 1 + dot(from, to) loses.
  const sum = vec3.add(from, to);
  const axis = vec3.cross(from, sum);
  if (vec3.lengthSq(axis) < OPPOSITE_GAP_SQ && vec3.dot(from, to) < 0) {
    return fromParts(vec3.perpendicular(from), 0);
  }
  return normalize(fromParts(axis, vec3.lengthSq(sum) / 2));
}

/** The dot product, which is negative when `a` is nearer to `-b` than to `b`. */
export function dot(a: Quat, b: Quat): number {
  return vec3.dot(a, b) + a.w * b.w;
}

/** `a * b`: the rotation `b`, then `a`. */
export function mul(a: Quat, b: Quat): Quat {
  return fromParts(
    vec3.add(vec3.cross(a, b), vec3.blend(a, b.w, b, a.w)),
    a.w * b.w - vec3.dot(a, b),
  );
}

/** `conjugate(a) * b`: the rotation `b` as seen from `a`. */
export function invMul(a: Quat, b: Quat): Quat {
  return mul(conjugate(a), b);
}

/** The opposite rotation. */
export function conjugate(q: Quat): Quat {
  return create(-q.x, -q.y, -q.z, q.w);
}

/** `-q`, which is the same rotation. */
export function negate(q: Quat): Quat {
  return create(-q.x, -q.y, -q.z, -q.w);
}

/** `q` at unit length, or the identity when it is shorter than about 3e-18. */
export function normalize(q: Quat): Quat {
  const sizeSq = dot(q, q);
  if (sizeSq <= MIN_LENGTH_SQ) return identity();
  const size = Math.sqrt(sizeSq);
  return create(q.x / size, q.y / size, q.z / size, q.w / size);
}

/** The normalised blend from `a` to `b` the short way round, for which `a` may be negated. */
export function nlerp(a: Quat, b: Quat, t: number): Quat {
  const start = dot(a, b) < 0 ? negate(a) : a;
  return normalize(fromParts(vec3.lerp(start, b, t), scalar.lerp(start.w, b.w, t)));
}

/** The vector turned by `q`. */
export function rotate(q: Quat, v: Vec3): Vec3 {
  return vec3.addScaled(v, vec3.cross(q, vec3.addScaled(vec3.cross(q, v), v, q.w)), 2);
}

/** The vector turned back by `q`. */
export function invRotate(q: Quat, v: Vec3): Vec3 {
  return rotate(conjugate(q), v);
}

/** The angle of the turn, from 0 to 2 pi. It is over pi when `w` is negative. */
export function angle(q: Quat): number {
  return 2 * scalar.atan2(vec3.length(q), q.w);
}

/** The unit axis together with `angle(q)`. The axis is zero when nothing turns. */
export function toAxisAngle(q: Quat): AxisAngle {
  return { axis: vec3.normalize(q), angle: angle(q) };
}

/** The part of the turn that is about +Z, from -pi to pi. */
export function twistAngle(q: Quat): number {
  return 2 * scalar.atan2(q.w < 0 ? -q.z : q.z, Math.abs(q.w));
}

/** The angle by which the turn tilts +Z, from 0 to pi. */
export function swingAngle({ x, y, z, w }: Quat): number {
  return 2 * scalar.atan2(Math.sqrt(x * x + y * y), Math.sqrt(z * z + w * w));
}

/** Whether the squared length is within 20 f32 epsilons of 1. */
export function isNormalized(q: Quat): boolean {
  return Math.abs(1 - dot(q, q)) < UNIT_TOLERANCE;
}

/** Whether `q` is a rotation: finite and of unit length. */
export function isValid(q: Quat): boolean {
  return isNormalized(q);
}
