import * as aabb from './aabb.js';
import { checkMat4 } from './checks.js';
import { formatVec3 } from './format.js';
import { transformDirection } from './mat4-algebra.js';
import type { Aabb, CenteredBox, Mat4, Vec3 } from './types.js';
import * as vec3 from './vec3.js';

/** The box that holds nothing: extents of -1 at the origin. */
export function empty(): CenteredBox {
  return { center: vec3.create(0, 0, 0), extents: vec3.create(-1, -1, -1) };
}

/** The same box by its centre and half sizes. An empty box stays empty. */
export function fromAabb(box: Aabb): CenteredBox {
  return aabb.isEmpty(box) ? empty() : { center: aabb.center(box), extents: aabb.extents(box) };
}

/** The same box by its corners. An empty box stays empty. */
export function toAabb(box: CenteredBox): Aabb {
  return isEmpty(box) ? aabb.empty() : { min: min(box), max: max(box) };
}

/** The full width, height and depth. */
export function size(box: CenteredBox): Vec3 {
  return vec3.scale(box.extents, 2);
}

/** The corner with the lowest coordinates. */
export function min(box: CenteredBox): Vec3 {
  return vec3.sub(box.center, box.extents);
}

/** The corner with the highest coordinates. */
export function max(box: CenteredBox): Vec3 {
  return vec3.add(box.center, box.extents);
}

/** How far the box reaches from its centre along a unit direction. */
export function reach(box: CenteredBox, direction: Vec3): number {
  return vec3.dot(vec3.abs(direction), box.extents);
}

/**
 * The bounds of the box under an affine matrix, which may shear or mirror; its last row is not
 * read. An empty box stays empty.
 */
export function transform(box: CenteredBox, matrix: Mat4): CenteredBox {
  checkMat4('matrix', matrix);
  if (isEmpty(box)) return empty();
  const reachAlongRow = (i: number): number =>
    reach(box, vec3.create(matrix[i], matrix[i + 4], matrix[i + 8]));
  return {
    center: vec3.add(transformDirection(matrix, box.center), vec3.fromArray(matrix, 12)),
    extents: vec3.create(reachAlongRow(0), reachAlongRow(1), reachAlongRow(2)),
  };
}

/** Whether the point is in the box or on it. */
export function containsPoint(box: CenteredBox, point: Vec3): boolean {
  return aabb.containsPoint(toAabb(box), point);
}

/** Whether every point of `inner` is in `outer`, which holds for any empty `inner`. */
export function containsBox(outer: CenteredBox, inner: CenteredBox): boolean {
  return aabb.containsAabb(toAabb(outer), toAabb(inner));
}

/** The squared distance to the box: 0 inside it, Infinity when it is empty, NaN or infinite. */
export function distanceSq(box: CenteredBox, point: Vec3): number {
  if (!isValid(box)) return Infinity;
  const fromCenter = vec3.abs(vec3.sub(point, box.center));
  return vec3.distanceSq(vec3.max(fromCenter, box.extents), box.extents);
}

/** Whether some extent is negative, whatever the other numbers are. */
export function isEmpty({ extents }: CenteredBox): boolean {
  return extents.x < 0 || extents.y < 0 || extents.z < 0;
}

/** Whether the box is finite and not empty. */
export function isValid(box: CenteredBox): boolean {
  return vec3.isValid(box.center) && vec3.isValid(box.extents) && !isEmpty(box);
}

/** Text such as `AABB(Center:(0, 0, 0), Extents:(1, 2, 1))`. */
export function toString(box: CenteredBox): string {
  return `AABB(Center:${formatVec3(box.center)}, Extents:${formatVec3(box.extents)})`;
}
