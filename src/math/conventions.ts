import { CullError } from '../errors.js';
import { checkFiniteVec3, invalidArgument } from './checks.js';
import { formatVec3 } from './format.js';
import type { DepthConvention, Handedness, Vec3 } from './types.js';
import * as vec3 from './vec3.js';

/** The depths, after the perspective divide, of the near and the far plane. */
export function depthRange(depth: DepthConvention = 'zero-to-one'): { near: number; far: number } {
  if (depth === 'zero-to-one') return { near: 0, far: 1 };
  if (depth === 'minus-one-to-one') return { near: -1, far: 1 };
  if (depth === 'reversed') return { near: 1, far: 0 };
  throw invalidArgument('depth', depth, "pass 'zero-to-one', 'minus-one-to-one' or 'reversed'");
}

/** The Z of the view direction in view space. */
export function forwardZ(handedness: Handedness = 'right'): number {
  if (handedness === 'right') return -1;
  if (handedness === 'left') return 1;
  throw invalidArgument('handedness', handedness, "pass 'right' or 'left'");
}

/** Below this sine of the angle from forward to up, rounding would decide the camera's roll. */
const MIN_UP_SINE = 1e-12;

/** The unit axes of a camera in the world, given its unit view direction. */
export function cameraAxes(
  forward: Vec3,
  up: Vec3,
  handedness?: Handedness,
): { right: Vec3; up: Vec3 } {
  checkFiniteVec3('up', up);
  const side = vec3.lengthAndDirection(vec3.cross(forward, vec3.normalize(up)));
  if (side.length < MIN_UP_SINE) {
    throw new CullError(
      'invalid-argument',
      `up is ${formatVec3(up)}; pass a direction that is not parallel to the view direction ` +
        formatVec3(forward),
    );
  }
  return {
    right: vec3.scale(side.direction, -forwardZ(handedness)),
    up: vec3.cross(side.direction, forward),
  };
}
