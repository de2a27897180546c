import { CullError } from '../errors.js';
import { isValid, normalize } from './frustum-planes.js';
import * as plane from './plane.js';
import type { Frustum, Plane, Vec3 } from './types.js';
import * as vec3 from './vec3.js';

/** Where an endless edge is cut: far out, yet near enough to leave GJK its precision. */
const ENDLESS_LENGTH = 2 ** 30;

/** The sine of an angle that is only rounding. */
const PARALLEL = 2 ** -44;

interface Line {
  readonly point: Vec3;
  readonly direction: Vec3;
}

function unitPlanes(frustum: Frustum): readonly Plane[] {
  if (isValid(frustum)) return normalize(frustum).planes;
  throw new CullError(
    'invalid-argument',
    'frustum has a plane that is missing, not finite or without a direction; ' +
      'pass one for which frustum.isValid is true',
  );
}

/** Where two planes meet, with a unit direction, or nothing when they are parallel. */
function meet(a: Plane, b: Plane): Line | undefined {
  const { length, direction } = vec3.lengthAndDirection(vec3.cross(a.normal, b.normal));
  if (length <= PARALLEL) return undefined;
  const alongB = vec3.cross(b.normal, direction);
  const alongA = vec3.cross(direction, a.normal);
  return { point: vec3.blend(alongB, a.offset / length, alongA, b.offset / length), direction };
}

/** The near and far corners where two sides meet. `opening` is the sum of the other two normals. */
function sideCorners(near: Plane, far: Plane, line: Line | undefined, opening: Vec3): Vec3[] {
  if (!line) return [vec3.create(0, 0, 0), vec3.create(0, 0, 0)];
  const crossesNear = Math.abs(vec3.dot(near.normal, line.direction)) > PARALLEL;
  const heading = vec3.dot(crossesNear ? near.normal : opening, line.direction);
  const direction = heading < 0 ? vec3.negate(line.direction) : line.direction;
  const advance = (from: Vec3, to: Plane, arrives: boolean): Vec3 => {
    if (!arrives) return vec3.addScaled(from, direction, ENDLESS_LENGTH);
    const distance = -plane.signedDistance(to, from) / vec3.dot(to.normal, direction);
    return vec3.addScaled(from, direction, distance);
  };
  const first = advance(line.point, near, crossesNear);
  return [first, advance(first, far, vec3.dot(far.normal, direction) < -PARALLEL)];
}

/**
 * The eight corners: left-bottom, right-bottom, left-top and right-top on the near plane, then the
 * same on the far plane. All are finite: where the far plane never closes an edge, because it is
 * infinite or the projection oblique, the far corner is put 2^30 from the near one.
 *
 * An oblique near plane so steep that a side edge never crosses it ahead of the camera puts that
 * edge's corners outside the volume; `support` has no such limit.
 */
export function corners(frustum: Frustum): Vec3[] {
  const [near, far, left, right, top, bottom] = unitPlanes(frustum);
  const edges = [
    [left, bottom, right, top],
    [right, bottom, left, top],
    [left, top, right, bottom],
    [right, top, left, bottom],
  ].map(([a, b, c, d]) => sideCorners(near, far, meet(a, b), vec3.add(c.normal, d.normal)));
  return [...edges.map((edge) => edge[0]), ...edges.map((edge) => edge[1])];
}

/** The two ends of the part of the line that is in front of the planes, or none. */
function clip({ point, direction }: Line, planes: readonly Plane[]): Vec3[] {
  let start = -Infinity;
  let end = Infinity;
  for (const p of planes) {
    const rate = vec3.dot(p.normal, direction);
    const distance = plane.signedDistance(p, point);
    if (rate > PARALLEL) start = Math.max(start, -distance / rate);
    else if (rate < -PARALLEL) end = Math.min(end, -distance / rate);
    else if (distance < -PARALLEL * vec3.length(point)) return [];
  }
  if (start > end) return [];
  if (start === -Infinity) start = (end === Infinity ? 0 : end) - ENDLESS_LENGTH;
  else if (end === Infinity) end = start + ENDLESS_LENGTH;
  if (end === Infinity) end = ENDLESS_LENGTH;
  return [start, end].map((t) => vec3.addScaled(point, direction, t));
}

/**
 * The corner that is furthest along `direction`, for `gjk.intersects`. It is always finite: an
 * endless edge, as with an infinite far plane, is cut 2^30 from its start. A frustum that holds
 * nothing gives the origin.
 */
export function support(frustum: Frustum, direction: Vec3): Vec3 {
  const planes = unitPlanes(frustum);
  let best: Vec3 | undefined;
  // Every pair of planes is tried, since an oblique volume need not have the usual twelve edges.
  for (let i = 0; i < planes.length; i++) {
    for (let j = i + 1; j < planes.length; j++) {
      const line = meet(planes[i], planes[j]);
      if (!line) continue;
      const others = planes.filter((_, k) => k !== i && k !== j);
      for (const end of clip(line, others)) {
        if (!best || vec3.dot(vec3.sub(end, best), direction) > 0) best = end;
      }
    }
  }
  return best ?? vec3.create(0, 0, 0);
}
