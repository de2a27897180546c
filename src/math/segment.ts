import { clamp } from './scalar.js';
import type { SegmentDistance, Vec3 } from './types.js';
import * as vec3 from './vec3.js';

/** Under this squared sine, f32 cannot tell an angle from rounding. */
const PARALLEL_SINE_SQ = 2 ** -40;

/** How many steps along the line its nearest point to `point` lies: 0 if the step is zero. */
function project(origin: Vec3, step: Vec3, point: Vec3): number {
  const { length, direction } = vec3.lengthAndDirection(step);
  return length > 0 ? vec3.dot(vec3.sub(point, origin), direction) / length : 0;
}

/** The nearest point to `point` on the segment from `start` to `end`, which may be equal. */
export function closestPoint(start: Vec3, end: Vec3, point: Vec3): Vec3 {
  return vec3.lerp(start, end, clamp(project(start, vec3.sub(end, start), point), 0, 1));
}

/**
 * The closest points of two infinite lines, each `origin + fraction * direction`. Parallel lines
 * are measured at `origin2`. A line with a zero direction is a point.
 */
export function closestBetweenLines(
  origin1: Vec3,
  direction1: Vec3,
  origin2: Vec3,
  direction2: Vec3,
): SegmentDistance {
  const first = vec3.lengthAndDirection(direction1);
  const second = vec3.lengthAndDirection(direction2);
  const normal = vec3.cross(first.direction, second.direction);
  const sineSq = vec3.lengthSq(normal);
  let fraction1: number;
  if (sineSq > PARALLEL_SINE_SQ) {
    const across = vec3.cross(vec3.sub(origin2, origin1), second.direction);
    fraction1 = vec3.dot(across, normal) / sineSq / first.length;
  } else {
    fraction1 = project(origin1, direction1, origin2);
  }
  const point1 = vec3.addScaled(origin1, direction1, fraction1);
  // Projecting keeps the points opposite each other even where the first is ill-conditioned.
  const fraction2 = project(origin2, direction2, point1);
  return { point1, fraction1, point2: vec3.addScaled(origin2, direction2, fraction2), fraction2 };
}

/**
 * The closest points of two segments, with fractions from 0 at the start to 1 at the end. Either
 * may be a point. Of several closest pairs, it gives the one nearest `start2`.
 */
export function closestBetween(
  start1: Vec3,
  end1: Vec3,
  start2: Vec3,
  end2: Vec3,
): SegmentDistance {
  const step1 = vec3.sub(end1, start1);
  const step2 = vec3.sub(end2, start2);
  // Clamping one fraction moves the best value of the other, so each is projected once more.
  const guess = clamp(closestBetweenLines(start1, step1, start2, step2).fraction1, 0, 1);
  const fraction2 = clamp(project(start2, step2, vec3.lerp(start1, end1, guess)), 0, 1);
  const point2 = vec3.lerp(start2, end2, fraction2);
  const fraction1 = clamp(project(start1, step1, point2), 0, 1);
  return { point1: vec3.lerp(start1, end1, fraction1), fraction1, point2, fraction2 };
}
