// The separating axes of a box and a frustum are the frustum's normals, each of its edges crossed
// with a box axis, and the box axes. The half-space that bounds the frustum along each of them is a
// sum of one, two or three of its planes with weights that are not negative (Farkas' lemma). Such a
// sum holds the frustum however its weights are rounded, and needs no corners, finite or not.

import * as aabb from './aabb.js';
import { containment } from './frustum-queries.js';
import { type Aabb, Containment, type Frustum, type Plane } from './types.js';
import * as vec3 from './vec3.js';

/** 32 f64 epsilons: see docs/guarantee.md. */
const RELATIVE_PAD = 2 ** -47;

const AXES = ['x', 'y', 'z'] as const;

/** Whether all of the box is certainly behind the weighted sum of the planes. */
function sumExcludes(planes: Plane[], weights: number[], box: Aabb): boolean {
  const magnitude = vec3.max(vec3.abs(box.min), vec3.abs(box.max));
  let normal = vec3.create(0, 0, 0);
  let offset = 0;
  // Tiny weights would underflow in the pad.
  const largest = Math.max(...weights.map(Math.abs), Number.MIN_VALUE);
  planes.forEach((p, i) => {
    const weight = Math.abs(weights[i]) / largest;
    const pad = RELATIVE_PAD * (vec3.dot(vec3.abs(p.normal), magnitude) + Math.abs(p.offset));
    normal = vec3.addScaled(normal, p.normal, weight);
    offset += weight * (p.offset - pad);
  });
  return vec3.dot(normal, aabb.support(box, normal)) < offset;
}

/** Tries the sums that cancel one component of the normal: the edge crossed with a box axis. */
function edgeExcludes(a: Plane, b: Plane, box: Aabb): boolean {
  return AXES.some((axis) => sumExcludes([a, b], [b.normal[axis], a.normal[axis]], box));
}

/** Tries the sums that cancel two components of the normal: a box axis, through the corner. */
function cornerExcludes(a: Plane, b: Plane, c: Plane, box: Aabb): boolean {
  const rows = AXES.map((axis) => vec3.create(a.normal[axis], b.normal[axis], c.normal[axis]));
  return rows.some((row, i) =>
    sumExcludes([a, b, c], vec3.toArray(vec3.cross(row, rows[(i + 1) % 3])), box),
  );
}

/**
 * Whether the box and the frustum share a point, up to rounding. Touching is inside. Unlike
 * `intersectsAabb` it rejects a box that passes outside an edge or a corner. It is exact for any
 * frustum that holds a point, oblique or with an infinite far plane too. An empty box is outside;
 * one with a NaN or beyond 2^40 is kept.
 */
export function intersectsAabbExact(frustum: Frustum, box: Aabb): boolean {
  const byPlanes = containment(frustum, box);
  if (byPlanes !== Containment.Intersecting) return byPlanes === Containment.Inside;
  if (!aabb.isInRange(box)) return true;
  const { planes } = frustum;
  for (let i = 0; i < planes.length; i++) {
    for (let j = i + 1; j < planes.length; j++) {
      if (edgeExcludes(planes[i], planes[j], box)) return false;
      for (let k = j + 1; k < planes.length; k++) {
        if (cornerExcludes(planes[i], planes[j], planes[k], box)) return false;
      }
    }
  }
  return true;
}
