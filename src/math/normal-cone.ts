// The backface test that meshoptimizer documents for its meshlet bounds. It is made in the
// triangles' own space, where shear and uneven scale change nothing.

import { checkMat4 } from './checks.js';
import * as mat3 from './mat3.js';
import type { Mat4, NormalCone, Vec3 } from './types.js';
import * as vec3 from './vec3.js';

/** The same allowances as the twin's. */
const ANGLE_PAD = 2 ** -10;
const LEAST_SCALE = 2 ** -16;
/** Covers the f64 rounding of the line of sight. */
const RELATIVE_PAD = 2 ** -47;

const sum = ({ x, y, z }: Vec3): number => x + y + z;

function canJudge(cone: NormalCone, places: readonly Vec3[]): boolean {
  const { center, radius, axis, cutoff } = cone;
  const numbers = [center, axis, vec3.create(radius, cutoff, 0), ...places];
  return numbers.every(vec3.isInRange) && radius >= 0 && cutoff >= 0;
}

function crossSize(a: Vec3, b: Vec3): Vec3 {
  const p = vec3.abs(a);
  const q = vec3.abs(b);
  return vec3.create(p.y * q.z + p.z * q.y, p.z * q.x + p.x * q.z, p.x * q.y + p.y * q.x);
}

/** With a `weight` of 1 the viewer is an eye, and with 0 the opposite of a direction of view. */
function facesAway(cone: NormalCone, matrix: Mat4, viewer: Vec3, weight: number): boolean {
  checkMat4('matrix', matrix);
  const [x, y, z, translation] = [0, 4, 8, 12].map((first) => vec3.fromArray(matrix, first));
  if (!canJudge(cone, [x, y, z, translation, viewer])) return false;
  const rows = (of: (a: Vec3, b: Vec3) => Vec3): number[] =>
    mat3.transpose([of(y, z), of(z, x), of(x, y)].flatMap(vec3.toArray));
  const determinant = vec3.dot(x, vec3.cross(y, z));
  const determinantSize = vec3.dot(vec3.abs(x), crossSize(y, z));
  const scale = Math.max(...[x, y, z].map(vec3.abs).flatMap(vec3.toArray));
  // Renderers differ on which side of a mirrored triangle is its front.
  if (determinant <= RELATIVE_PAD * determinantSize || scale < LEAST_SCALE) return false;

  // The line of sight to the centre, times the determinant.
  const offset = vec3.sub(vec3.scale(translation, weight), viewer);
  const toOrigin = mat3.mulVec3(rows(vec3.cross), offset);
  const line = vec3.addScaled(toOrigin, cone.center, determinant * weight);
  const size =
    sum(mat3.mulVec3(rows(crossSize), vec3.abs(offset))) +
    determinantSize * weight * (sum(vec3.abs(cone.center)) + cone.radius);
  const spread = (cone.cutoff + ANGLE_PAD) * vec3.length(line) + cone.radius * determinant * weight;
  return vec3.dot(line, cone.axis) > spread + 2 * RELATIVE_PAD * size;
}

/**
 * Whether the eye is certainly behind every triangle, once the affine matrix has moved them. It never
 * is if the matrix mirrors or flattens them, or if a number is not valid.
 */
export function isBackfacing(cone: NormalCone, matrix: Mat4, eye: Vec3): boolean {
  return facesAway(cone, matrix, eye, 1);
}

/** The same for an orthographic camera that looks along `direction`. */
export function isBackfacingAlong(cone: NormalCone, matrix: Mat4, direction: Vec3): boolean {
  return facesAway(cone, matrix, vec3.negate(direction), 0);
}
