// Finds a camera whose matrices are transposed or exchanged. Nearly any matrix is some camera, so
// one is refused only if it lacks an exact mark of a camera that the mended matrices have.

import { CullError } from '../errors.js';
import { transpose } from './mat4-algebra.js';
import type { Mat4, Vec3 } from './types.js';
import * as vec3 from './vec3.js';

/** Covers the rounding of a few f32 products. */
const ROUNDING = 1e-5;
/** A general inverse leaves about this much in the bottom row of a view matrix. */
const VIEW_NOISE = 1e-4;
/** An infinite projection may stop this far short of the end of its depth range. */
const DEPTH_SLACK = 1e-3;
/** The tangent of half of the widest view that anyone draws. */
const WIDEST = 1e3;
/** How far from the origin a projection with no scale is taken for one, rather than for a view. */
const UNIT_BOX_REACH = 4;
/** A matrix that shrinks depth more than this, and unlike x and y, is no view. */
const DEEP_BOX_SCALE = 1 / 8;

const rowOf = (m: Mat4, row: number): Vec3 => vec3.create(m[row], m[row + 4], m[row + 8]);
const isOne = (value: number): boolean => Math.abs(value - 1) <= ROUNDING;

const isAffine = (m: Mat4, noise: number): boolean =>
  Math.abs(m[3]) + Math.abs(m[7]) + Math.abs(m[11]) <= noise && Math.abs(m[15] - 1) <= VIEW_NOISE;

export const isView = (m: Mat4): boolean => isAffine(m, VIEW_NOISE);

const isOrthographic = (m: Mat4): boolean => isAffine(m, ROUNDING / 10);

export function isIdentity(m: Mat4): boolean {
  for (let i = 0; i < 16; i++) if (m[i] !== Number(i % 5 === 0)) return false;
  return true;
}

/** The screen's axes are at right angles, as under any view that does not stretch. */
function hasSquareScreen(m: Mat4): boolean {
  const x = vec3.cross(rowOf(m, 0), rowOf(m, 3));
  const y = vec3.cross(rowOf(m, 1), rowOf(m, 3));
  return Math.abs(vec3.dot(x, y)) < ROUNDING * vec3.length(x) * vec3.length(y);
}

/** Depth follows w alone, as in any perspective that is not oblique. */
function hasLevelDepth(m: Mat4): boolean {
  const z = rowOf(m, 2);
  const w = rowOf(m, 3);
  return vec3.length(vec3.cross(z, w)) <= ROUNDING * vec3.length(z) * vec3.length(w);
}

/** A level depth is `limit + slope / w`, which must run through its whole range. */
function spansDepthRange(m: Mat4): boolean {
  const w = rowOf(m, 3);
  const limit = vec3.dot(rowOf(m, 2), w) / vec3.dot(w, w);
  const slope = m[14] - limit * m[15];
  // Far from the origin, rounding hides the sign of the slope.
  const doubt = ROUNDING * Math.abs(m[14]);
  return (limit > 1 - DEPTH_SLACK && slope < doubt) || (limit < DEPTH_SLACK && slope > -doubt);
}

/** A projection, alone or times a view that does not scale. */
function isUsualProjection(m: Mat4): boolean {
  if (isOrthographic(m)) return true;
  if (!isOne(vec3.length(rowOf(m, 3))) || !hasSquareScreen(m)) return false;
  return !hasLevelDepth(m) || spansDepthRange(m);
}

/** A perspective times a view that may scale or stretch. */
const isScaledPerspective = (m: Mat4): boolean =>
  hasLevelDepth(m) &&
  spansDepthRange(m) &&
  vec3.length(rowOf(m, 3)) < WIDEST * vec3.length(rowOf(m, 0));

const keepsScreenAxes = (m: Mat4): boolean => !(m[1] || m[4] || m[8] || m[9]);

function isRowMajorProjection(m: Mat4): boolean {
  if (isUsualProjection(m)) return false;
  const mended = transpose(m);
  if (!isUsualProjection(mended))
    return isScaledPerspective(mended) && !hasLevelDepth(m) && !hasSquareScreen(m);
  // Both may be cameras. Then only a centred projection is far likelier than a scaled view.
  const isCentred = keepsScreenAxes(mended) && !(mended[2] || mended[6]);
  return isCentred || !isScaledPerspective(m);
}

const isRigid = (m: Mat4): boolean =>
  isView(m) && [0, 1, 2].every((row) => isOne(vec3.length(rowOf(m, row))));

/** An orthographic projection is affine, and a view may scale, so it takes both matrices to tell. */
function isSwappedOrthographic(view: Mat4, projection: Mat4): boolean {
  if (!keepsScreenAxes(view) || !isRigid(projection) || isRigid(view)) return false;
  if (!keepsScreenAxes(projection)) return true;
  // The projection may be that of a box 2 wide and 1 deep, under a view that zooms or stretches.
  const [x, y, z] = [0, 5, 10].map((at) => Math.abs(view[at]));
  if (x === y && (z === x || z === 1)) return false;
  const isNearOrigin = vec3.length(vec3.fromArray(projection, 12)) <= UNIT_BOX_REACH;
  return !isNearOrigin || z < DEEP_BOX_SCALE;
}

const rowMajor = (name: string): CullError =>
  new CullError(
    'invalid-argument',
    `${name} looks row-major; transpose it, as matrices are column-major, with a translation in elements 12 to 14`,
  );

/** Throws if a finite projection or view-projection is transposed. */
export function checkProjection(name: string, projection: Mat4): void {
  if (isRowMajorProjection(projection)) throw rowMajor(name);
}

/** Throws if finite matrices are transposed or exchanged. Beside an identity, either may hold the whole camera. */
export function checkCamera(
  viewName: string,
  view: Mat4,
  projectionName: string,
  projection: Mat4,
): void {
  if (isIdentity(projection)) return checkProjection(viewName, view);
  if (!isView(view) && isView(transpose(view))) throw rowMajor(viewName);
  if (!isView(view) || isSwappedOrthographic(view, projection)) {
    throw new CullError(
      'invalid-argument',
      `${viewName} looks like a projection; check whether it is swapped with ${projectionName}, which takes all of the projection`,
    );
  }
  checkProjection(projectionName, projection);
}
