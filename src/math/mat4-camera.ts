import { CullError } from '../errors.js';
import {
  checkFinite,
  checkFiniteVec3,
  checkPerspective,
  checkPositive,
  checkViewVolume,
  invalidArgument,
} from './checks.js';
import { coefficientsOf, pullBack, requireInverse } from './coefficients.js';
import { cameraAxes, depthRange, forwardZ } from './conventions.js';
import { formatVec3 } from './format.js';
import type {
  DepthConvention,
  DepthOptions,
  Handedness,
  Mat4,
  Perspective,
  Plane,
  Vec3,
  ViewVolume,
} from './types.js';
import * as vec3 from './vec3.js';

/** The view matrix, from world to view space, of a camera at `eye` that faces `target`. */
export function lookAt(eye: Vec3, target: Vec3, up: Vec3, handedness?: Handedness): number[] {
  checkFiniteVec3('eye', eye);
  checkFiniteVec3('target', target);
  const forward = vec3.normalize(vec3.sub(target, eye));
  if (!vec3.isNormalized(forward)) {
    throw new CullError(
      'invalid-argument',
      `target is ${formatVec3(target)}; pass a point that differs from eye`,
    );
  }
  const { right: x, up: y } = cameraAxes(forward, up, handedness);
  const z = vec3.scale(forward, forwardZ(handedness));
  // prettier-ignore
  return [
    x.x, y.x, z.x, 0,
    x.y, y.y, z.y, 0,
    x.z, y.z, z.z, 0,
    -vec3.dot(x, eye), -vec3.dot(y, eye), -vec3.dot(z, eye), 1,
  ];
}

/** A symmetric perspective projection. `far` may be `Infinity`. */
export function perspective(view: Perspective & DepthOptions): number[] {
  checkPerspective(view);
  const { near, far, depth, handedness } = view;
  const top = near * Math.tan(view.fovY / 2);
  const right = top * view.aspect;
  const window = { left: -right, right, bottom: -top, top };
  return perspectiveOffAxis({ ...window, near, far, depth, handedness });
}

/** A perspective projection through any rectangle on the near plane. `far` may be `Infinity`. */
export function perspectiveOffAxis(view: ViewVolume & DepthOptions): number[] {
  checkViewVolume(view);
  checkPositive('near', view.near);
  const { left, right, bottom, top, near, far } = view;
  const width = right - left;
  const height = top - bottom;
  const z = forwardZ(view.handedness);
  const depth = depthRange(view.depth);
  const span = depth.far - depth.near;
  // Exactly zero for an infinite far plane, which therefore needs no case of its own.
  const k = near / (far - near);
  // prettier-ignore
  return [
    (2 * near) / width, 0, 0, 0,
    0, (2 * near) / height, 0, 0,
    (-z * (right + left)) / width, (-z * (top + bottom)) / height, z * (depth.far + span * k), z,
    0, 0, -span * near * (1 + k), 0,
  ];
}

/** A parallel projection. `near` may be negative; `far` is finite, as depth is linear. */
export function orthographic(view: ViewVolume & DepthOptions): number[] {
  checkViewVolume(view);
  checkFinite('far', view.far);
  const { left, right, bottom, top, near, far } = view;
  const width = right - left;
  const height = top - bottom;
  const depth = depthRange(view.depth);
  const slope = (depth.far - depth.near) / (far - near);
  // prettier-ignore
  return [
    2 / width, 0, 0, 0,
    0, 2 / height, 0, 0,
    0, 0, forwardZ(view.handedness) * slope, 0,
    -(right + left) / width, -(top + bottom) / height, depth.near - slope * near, 1,
  ];
}

/**
 * The projection with `nearPlane` as its near plane, for mirrors and portals. The plane is in view
 * space and faces away from the camera. The far plane tilts, but cuts nothing from the old view.
 * After Lengyel, "Oblique View Frustum Depth Projection and Clipping", 2005.
 */
export function oblique(projection: Mat4, nearPlane: Plane, depth?: DepthConvention): number[] {
  const inverse = requireInverse('projection', projection);
  checkFiniteVec3('nearPlane.normal', nearPlane?.normal);
  checkFinite('nearPlane.offset', nearPlane.offset);
  const isPerspective = projection[15] === 0;
  if (isPerspective && nearPlane.offset <= 0) {
    const remedy = 'pass a plane in view space with the camera behind it, so an offset above 0';
    throw invalidArgument('nearPlane.offset', nearPlane.offset, remedy);
  }
  const range = depthRange(depth);
  const row = coefficientsOf(nearPlane);
  const [a, b, c, d] = pullBack(row, inverse);
  const atFarthestCorner = Math.abs(a) + Math.abs(b) + c * range.far + d;
  if (!(atFarthestCorner > 0)) {
    throw new CullError(
      'invalid-argument',
      `nearPlane has normal ${formatVec3(nearPlane.normal)} and offset ${nearPlane.offset}, ` +
        'which hides the whole far plane; pass a plane that faces into the view',
    );
  }
  const slope = (range.far - range.near) / atFarthestCorner;
  const result = Array.from(projection);
  row.forEach((entry, column) => {
    result[4 * column + 2] = range.near * projection[4 * column + 3] + slope * entry;
  });
  return result;
}
