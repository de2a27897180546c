// Gilbert, Johnson and Keerthi, "A Fast Procedure for Computing the Distance Between Complex
// Objects in Three-Dimensional Space", 1988. Two shapes meet when their difference holds the
// origin, and a simplex of points of that difference is walked toward it.

import { CullError } from '../errors.js';
import { invalidArgument } from './checks.js';
import { formatVec3 } from './format.js';
import type { SupportFunction, Vec3 } from './types.js';
import * as vec3 from './vec3.js';

/** Sixteen f64 epsilons of the largest coordinate: a smaller gap may be only rounding. */
const RELATIVE_PAD = 2 ** -48;
const MAX_STEPS = 128;

/** A vertex, edge or face of the simplex, with the unit direction and distance to the origin. */
interface Feature {
  readonly points: Vec3[];
  readonly direction: Vec3;
  readonly distance: number;
}

function size({ x, y, z }: Vec3): number {
  return Math.hypot(x, y, z);
}

/** Unlike `vec3.normalize`, this has no smallest length. */
function unit(v: Vec3): Vec3 {
  return vec3.scale(v, 1 / (size(v) || 1));
}

/** Nearest the origin first, since a sum that starts from a distant point loses digits. */
function nearestFirst(points: Vec3[]): Vec3[] {
  const sorted = [...points];
  sorted.sort((a, b) => size(a) - size(b));
  return sorted;
}

/** A unit normal, from the two shortest edges, which are the furthest from parallel. */
function faceNormal([a, b, c]: Vec3[]): Vec3 {
  const [first, second] = nearestFirst([vec3.sub(b, a), vec3.sub(c, b), vec3.sub(a, c)]);
  return unit(vec3.cross(unit(first), unit(second)));
}

function edgeFeature(points: Vec3[]): Feature | undefined {
  const [a, b] = nearestFirst(points);
  const along = unit(vec3.sub(b, a));
  if (vec3.dot(a, along) >= 0) return undefined;
  // Two cross products stay at a right angle to the edge even when it all but meets the origin.
  const toOrigin = vec3.cross(along, vec3.cross(along, a));
  return { points, direction: unit(toOrigin), distance: size(toOrigin) };
}

function faceFeature(points: Vec3[]): Feature | undefined {
  const normal = faceNormal(points);
  const turns = points.map((from, i) => {
    const to = points[(i + 1) % 3];
    return vec3.dot(normal, vec3.cross(nearestFirst([from, to])[0], unit(vec3.sub(to, from))));
  });
  const isOverFace = turns.every((turn) => turn >= 0) || turns.every((turn) => turn <= 0);
  if (!isOverFace || turns.every((turn) => turn === 0)) return undefined;
  const height = vec3.dot(normal, nearestFirst(points)[0]);
  const direction = height > 0 ? vec3.negate(normal) : normal;
  return { points, direction, distance: Math.abs(height) };
}

/** The feature nearest the origin, which includes the newest point. */
function nearestFeature(newest: Vec3, older: Vec3[]): Feature {
  // The nearest feature has no other point on its way to the origin. Comparing distances would not
  // do: on a long simplex they agree to the last digit.
  const obstruction = ({ points, direction }: Feature): number => {
    const [base] = nearestFirst(points);
    const others = older.filter((point) => !points.includes(point));
    return Math.max(...others.map((point) => vec3.dot(unit(vec3.sub(point, base)), direction)));
  };
  const vertex = { points: [newest], direction: unit(vec3.negate(newest)), distance: size(newest) };
  return older
    .flatMap((a, i) => [
      edgeFeature([newest, a]),
      ...older.slice(i + 1).map((b) => faceFeature([newest, a, b])),
    ])
    .reduce<Feature>(
      (best, next) => (next && obstruction(next) < obstruction(best) ? next : best),
      vertex,
    );
}

/** Whether the origin, known to be over the face, is in the tetrahedron from it to the apex. */
function enclosesOrigin(apex: Vec3, face: Vec3[]): boolean {
  return face.every((opposite, i) => {
    const side = [apex, face[(i + 1) % 3], face[(i + 2) % 3]];
    const normal = faceNormal(side);
    const [base] = nearestFirst(side);
    return vec3.dot(normal, vec3.sub(opposite, base)) * vec3.dot(normal, base) < 0;
  });
}

function sample(name: string, support: SupportFunction, direction: Vec3): Vec3 {
  if (typeof support !== 'function') {
    throw invalidArgument(name, typeof support, 'pass a function from a direction to a point');
  }
  const point = support(direction);
  // A copy, since a callback may return the same scratch vector every time.
  const copy = vec3.create(point?.x, point?.y, point?.z);
  if (vec3.toArray(copy).every(Number.isFinite)) return copy;
  throw new CullError(
    'invalid-argument',
    `${name} returned ${formatVec3(copy)}; return a finite point of a shape that is not empty`,
  );
}

/**
 * Whether two convex shapes share a point. Each is given by its furthest point along a unit
 * direction, such as `(d) => aabb.support(box, d)`, and may be flat, a segment or a point. Touching
 * counts: the answer is false only once a gap is found that rounding cannot explain, about 1e-14 of
 * the largest coordinate. Each callback runs at most 128 times.
 */
export function intersects(supportA: SupportFunction, supportB: SupportFunction): boolean {
  let simplex: Vec3[] = [];
  let direction = vec3.create(1, 0, 0);
  let pad = 0;
  for (let step = 0; step < MAX_STEPS; step++) {
    const a = sample('supportA', supportA, direction);
    const b = sample('supportB', supportB, vec3.negate(direction));
    const newest = vec3.sub(a, b);
    pad = Math.max(pad, RELATIVE_PAD * size(a), RELATIVE_PAD * size(b));
    if (vec3.dot(newest, direction) < -pad) return false;
    if (simplex.length === 3 && enclosesOrigin(newest, simplex)) return true;
    const nearest = nearestFeature(newest, simplex);
    if (nearest.distance <= 2 * pad) return true;
    simplex = nearest.points;
    direction = nearest.direction;
  }
  return true;
}
