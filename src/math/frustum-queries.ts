// These tests take one plane at a time, so they never reject a shape that touches the frustum, but
// may keep a large one that passes outside an edge or a corner. Normals may have any length.

import * as plane from './plane.js';
import { type Aabb, Containment, type Frustum, type Sphere, type Vec3 } from './types.js';

/** How many planes the point is behind, 0 to 6. A point with a NaN is behind none. */
export function classifyPoint(frustum: Frustum, point: Vec3): number {
  return classifySphere(frustum, { center: point, radius: 0 });
}

/** How many planes all of the sphere is behind: 6 when it is empty, 0 with a NaN. */
export function classifySphere(frustum: Frustum, sphere: Sphere): number {
  return frustum.planes.filter((p) => plane.excludesSphere(p, sphere)).length;
}

/** How many planes all of the box is behind: 6 when it is empty, 0 with a NaN or beyond 2^40. */
export function classifyAabb(frustum: Frustum, box: Aabb): number {
  return frustum.planes.filter((p) => plane.excludesAabb(p, box)).length;
}

/** Whether the point is behind no plane. The surface is inside. */
export function containsPoint(frustum: Frustum, point: Vec3): boolean {
  return intersectsSphere(frustum, { center: point, radius: 0 });
}

/** False only when the sphere is empty or wholly behind one plane. */
export function intersectsSphere(frustum: Frustum, sphere: Sphere): boolean {
  return !frustum.planes.some((p) => plane.excludesSphere(p, sphere));
}

/** False only when the box is empty or wholly behind one plane. */
export function intersectsAabb(frustum: Frustum, box: Aabb): boolean {
  return !frustum.planes.some((p) => plane.excludesAabb(p, box));
}

/** Where the box lies. An empty box is outside; one with a NaN or beyond 2^40 is intersecting. */
export function containment(frustum: Frustum, box: Aabb): Containment {
  if (!intersectsAabb(frustum, box)) return Containment.Outside;
  const isInside = frustum.planes.every((p) => plane.includesAabb(p, box));
  return isInside ? Containment.Inside : Containment.Intersecting;
}
