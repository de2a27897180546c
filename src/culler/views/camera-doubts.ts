// What a camera's matrices leave open. An orthographic projection has no apex, so it cannot show
// where its eye is, nor from which end of its box that looks.

import { isIdentity } from '../../math/camera-mistakes.js';
import * as mat4 from '../../math/mat4.js';
import type { Mat4, Vec3 } from '../../math/types.js';
import * as vec3 from '../../math/vec3.js';
import { rowOf } from '../../validate/matrices.js';

/** The farthest that a near plane can be from the origin, as a share of the depth, for the eye to be there. */
const NEAR_SHARE = 1 / 64;
/** A depth at the eye from which the whole box counts as behind it. */
const FAR_END = 0.99;

/** A shear alone tilts the rows of x and y, and an oblique near plane that of z. */
const isTurned = (m: Mat4): boolean => Boolean((m[8] || m[9]) && (m[2] || m[6]));

/** Whether an orthographic projection may have the view multiplied in. */
const mayHoldView = (view: Mat4, projection: Mat4): boolean =>
  isIdentity(view) || isTurned(projection);

/** Whether the origin of view space is the eye of an orthographic camera. */
export function looksFromOrigin(
  view: Mat4,
  projection: Mat4,
  depths: { near: number; far: number },
): boolean {
  if (!mayHoldView(view, projection)) return true;
  const isCentred = !(projection[8] || projection[9] || projection[12] || projection[13]);
  const nearShare = (depths.near - projection[14]) / (depths.far - depths.near);
  return isCentred && nearShare >= 0 && nearShare <= NEAR_SHARE;
}

/** Reversed depth and a left-handed view space give the same box. */
export function mayBeReversedBox(view: Mat4, projection: Mat4): boolean {
  // A 2D camera with y down has the other determinant, and its view is an identity as it passes the origin.
  const isUpright = [1, 2, 4, 6, 8, 9].every((at) => projection[at] === 0);
  if (!isUpright && mayHoldView(view, projection)) return mat4.determinant(projection) > 0;
  return projection[10] > 0 || projection[14] > FAR_END;
}

/** Towards the eye of a perspective, z falls below 0 unless depth is reversed. */
export function isReversedPerspective(clip: Mat4, eye: Vec3): boolean {
  const z = rowOf(clip, 2);
  // Far from the origin, f32 matrices lose the sign.
  const rounding = 2 ** -20 * vec3.dot(vec3.abs(z), vec3.abs(eye));
  return vec3.dot(z, eye) + clip[14] > rounding;
}
