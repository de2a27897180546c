import * as aabb from './aabb.js';
import { checkVec3, invalidArgument } from './checks.js';
import { coefficientsOf, pullBack, requireInverse } from './coefficients.js';
import * as scalar from './scalar.js';
import type { Aabb, Mat4, Plane, Sphere, Vec3 } from './types.js';
import * as vec3 from './vec3.js';

/** Sixteen f64 epsilons: more than the roundings of building a plane and measuring from it. */
const RELATIVE_PAD = 2 ** -48;

function hasZeroNormal(plane: Plane): boolean {
  return vec3.lengthSq(plane.normal) === 0;
}

/** Whether the point is more than `margin` behind the plane, even allowing for rounding. */
function isBehind(plane: Plane, point: Vec3, margin: number): boolean {
  const magnitude = vec3.dot(vec3.abs(plane.normal), vec3.abs(point)) + margin;
  return signedDistance(plane, point) + margin + RELATIVE_PAD * magnitude < 0;
}

/** The plane that has every point in front of it: an infinite far plane, in finite numbers. */
export function atInfinity(): Plane {
  return { normal: vec3.create(0, 0, 0), offset: -1 };
}

/** The plane through `point` that faces along `normal`, which may have any length. */
export function fromPointNormal(point: Vec3, normal: Vec3): Plane {
  checkVec3('point', point);
  checkVec3('normal', normal);
  return normalize({ normal, offset: vec3.dot(normal, point) });
}

/** The normalised plane whose front is `ax + by + cz + d >= 0`, from `[a, b, c, d]`. */
export function fromCoefficients(coefficients: ArrayLike<number>): Plane {
  if (coefficients?.length !== 4) {
    throw invalidArgument('coefficients.length', coefficients?.length, 'pass [a, b, c, d]');
  }
  return normalize({ normal: vec3.fromArray(coefficients), offset: -coefficients[3] });
}

/** The same plane with a unit normal. A zero normal stays zero. */
export function normalize(plane: Plane): Plane {
  if (isAtInfinity(plane)) return atInfinity();
  const length = hasZeroNormal(plane) ? 1 : vec3.length(plane.normal);
  // Adding zero turns -0 into 0, so that equal planes are also deeply equal.
  const divide = (value: number): number => value / length + 0;
  const { x, y, z } = plane.normal;
  return { normal: vec3.create(divide(x), divide(y), divide(z)), offset: divide(plane.offset) };
}

/** The plane moved by an invertible matrix, normalised. What was in front stays in front. */
export function transform(plane: Plane, matrix: Mat4): Plane {
  return fromCoefficients(pullBack(coefficientsOf(plane), requireInverse('matrix', matrix)));
}

/** How far the point is in front of the plane, in lengths of the normal. Negative behind it. */
export function signedDistance(plane: Plane, point: Vec3): number {
  return vec3.dot(plane.normal, point) - plane.offset;
}

/** Whether all of the sphere is certainly behind the plane: true when empty, false with a NaN. */
export function excludesSphere(plane: Plane, { center, radius }: Sphere): boolean {
  return radius < 0 || isBehind(plane, center, radius * vec3.length(plane.normal));
}

/** Whether all of the box is certainly behind the plane: true when empty, false out of range. */
export function excludesAabb(plane: Plane, box: Aabb): boolean {
  if (aabb.isEmpty(box)) return true;
  return aabb.isInRange(box) && isBehind(plane, aabb.support(box, plane.normal), 0);
}

/** Whether all of the box is in front of the plane or on it: false when empty or out of range. */
export function includesAabb(plane: Plane, box: Aabb): boolean {
  if (aabb.isEmpty(box) || !aabb.isInRange(box)) return false;
  return signedDistance(plane, aabb.support(box, vec3.negate(plane.normal))) >= 0;
}

/** Whether the normals and the offsets are exactly equal. */
export function equals(a: Plane, b: Plane): boolean {
  return vec3.equals(a.normal, b.normal) && a.offset === b.offset;
}

/** Whether the normal is zero and the offset negative, so that nothing is behind the plane. */
export function isAtInfinity(plane: Plane): boolean {
  return hasZeroNormal(plane) && plane.offset < 0;
}

/** Whether the plane is finite, and either has a unit normal or is at infinity. */
export function isValid(plane: Plane): boolean {
  return scalar.isValid(plane.offset) && (vec3.isNormalized(plane.normal) || isAtInfinity(plane));
}
