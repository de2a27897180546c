import { checkMat4, checkVec3, invalidArgument } from './checks.js';
import { rotate } from './quat.js';
import type { Aabb, Mat4, Transform, Vec3 } from './types.js';
import * as vec3 from './vec3.js';

const MAX_BOUNDED = 1e9;

function isOrdered(lower: Vec3, upper: Vec3): boolean {
  return lower.x <= upper.x && lower.y <= upper.y && lower.z <= upper.z;
}

function splat(value: number): Vec3 {
  return vec3.create(value, value, value);
}

/** The box that holds nothing: +Infinity..-Infinity. */
export function empty(): Aabb {
  return { min: splat(Infinity), max: splat(-Infinity) };
}

/** The bounds of balls of one radius round the points. Empty when there is no point. */
export function fromPoints(points: Iterable<Vec3>, radius = 0): Aabb {
  if (typeof points?.[Symbol.iterator] !== 'function') {
    throw invalidArgument('points', points, 'pass an array of { x, y, z }');
  }
  let { min, max } = empty();
  for (const point of points) {
    checkVec3('an item of points', point);
    min = vec3.min(min, point);
    max = vec3.max(max, point);
  }
  return inflate({ min, max }, radius);
}

/** The middle of a box that is not empty. */
export function center(box: Aabb): Vec3 {
  return vec3.blend(box.min, 0.5, box.max, 0.5);
}

/** The half sizes. */
export function extents(box: Aabb): Vec3 {
  return vec3.blend(box.max, 0.5, box.min, -0.5);
}

/** The area of the six faces: 0 for an empty box. */
export function surfaceArea(box: Aabb): number {
  if (isEmpty(box)) return 0;
  const { x, y, z } = vec3.sub(box.max, box.min);
  return 2 * (x * y + y * z + z * x);
}

/** The smallest box that holds both. One that is empty, NaN or infinite is skipped. */
export function union(a: Aabb, b: Aabb): Aabb {
  const first = isValid(a) ? a : empty();
  const second = isValid(b) ? b : empty();
  return { min: vec3.min(first.min, second.min), max: vec3.max(first.max, second.max) };
}

/** The box with every face moved outward by `amount`. An empty box stays empty. */
export function inflate(box: Aabb, amount: number): Aabb {
  if (isEmpty(box)) return empty();
  return { min: vec3.sub(box.min, splat(amount)), max: vec3.add(box.max, splat(amount)) };
}

/**
 * The bounds of the box under an affine matrix, which may shear or mirror; its last row is not
 * read. An empty box stays empty. After Arvo, "Transforming Axis-Aligned Bounding Boxes", 1990.
 */
export function transform(box: Aabb, matrix: Mat4): Aabb {
  checkMat4('matrix', matrix);
  if (isEmpty(box)) return empty();
  let min = splat(0);
  let max = splat(0);
  (['x', 'y', 'z'] as const).forEach((axis, i) => {
    const column = vec3.fromArray(matrix, 4 * i);
    const fromMin = vec3.scale(column, box.min[axis]);
    const fromMax = vec3.scale(column, box.max[axis]);
    min = vec3.add(min, vec3.min(fromMin, fromMax));
    max = vec3.add(max, vec3.max(fromMin, fromMax));
  });
  const translation = vec3.fromArray(matrix, 12);
  return { min: vec3.add(min, translation), max: vec3.add(max, translation) };
}

/** The bounds of the box after a rotation and a translation. An empty box stays empty. */
export function transformRigid(box: Aabb, { translation, rotation }: Transform): Aabb {
  const x = rotate(rotation, vec3.create(1, 0, 0));
  const y = rotate(rotation, vec3.create(0, 1, 0));
  const z = rotate(rotation, vec3.create(0, 0, 1));
  const matrix = [x, y, z, translation].flatMap((v, i) => [v.x, v.y, v.z, i === 3 ? 1 : 0]);
  return transform(box, matrix);
}

/** Whether the point is in the box or on it. */
export function containsPoint(box: Aabb, point: Vec3): boolean {
  return isOrdered(box.min, point) && isOrdered(point, box.max);
}

/** Whether every point of `inner` is in `outer`, which holds for any empty `inner`. */
export function containsAabb(outer: Aabb, inner: Aabb): boolean {
  return isEmpty(inner) || (isOrdered(outer.min, inner.min) && isOrdered(inner.max, outer.max));
}

/** Whether the boxes share a point. Touching counts; an empty box overlaps nothing. */
export function overlaps(a: Aabb, b: Aabb): boolean {
  return isOrdered(vec3.max(a.min, b.min), vec3.min(a.max, b.max));
}

/** The nearest point of a box that is not empty: `point` itself when it is inside. */
export function closestPoint(box: Aabb, point: Vec3): Vec3 {
  return vec3.clamp(point, box.min, box.max);
}

/** The squared distance to the box: 0 inside it, Infinity when it is empty, NaN or infinite. */
export function distanceSq(box: Aabb, point: Vec3): number {
  return isValid(box) ? vec3.distanceSq(closestPoint(box, point), point) : Infinity;
}

/** Whether `min > max` on some axis, whatever the other axes hold. */
export function isEmpty({ min, max }: Aabb): boolean {
  return min.x > max.x || min.y > max.y || min.z > max.z;
}

/** Whether the box is finite and not empty. */
export function isValid(box: Aabb): boolean {
  return vec3.isValid(box.min) && vec3.isValid(box.max) && isOrdered(box.min, box.max);
}

/** Whether the box reaches no further than 1e9 from the origin along any axis. */
export function isBounded(box: Aabb): boolean {
  return isOrdered(splat(-MAX_BOUNDED), box.min) && isOrdered(box.max, splat(MAX_BOUNDED));
}

/** Whether the box is both valid and bounded. */
export function isSane(box: Aabb): boolean {
  return isValid(box) && isBounded(box);
}

/** Whether all six numbers are within 2^40 of zero. Any other box is culled only when empty. */
export function isInRange(box: Aabb): boolean {
  return vec3.isInRange(box.min) && vec3.isInRange(box.max);
}

/** The furthest corner along `direction` of a box that is not empty. A tie goes to `max`. */
export function support({ min, max }: Aabb, direction: Vec3): Vec3 {
  return {
    x: direction.x < 0 ? min.x : max.x,
    y: direction.y < 0 ? min.y : max.y,
    z: direction.z < 0 ? min.z : max.z,
  };
}
