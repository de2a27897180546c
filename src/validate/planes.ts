import type { CasterVolume, Frustum, Vec3 } from '../math/types.js';
import * as vec3 from '../math/vec3.js';
import { split } from '../math/world.js';
import { badArgument, describe, isCoordinate } from './arguments.js';

export const ORIGIN: Vec3 = { x: 0, y: 0, z: 0 };

/** Beyond every valid box, yet far from overflow. */
const MAX_OFFSET = 2 ** 60;
/** Covers the f64 rounding of moving a plane to another origin. */
const SHIFT_SLACK = 2 ** -50;

export function checkFrustum(frustum: Frustum): void {
  const planes = frustum?.planes;
  if (planes?.length !== 6) {
    throw badArgument(
      `frustum is ${describe(frustum)} without six planes; make one with frustum.fromMatrix`,
    );
  }
  for (let i = 0; i < 6; i++) {
    const { normal, offset } = planes[i] ?? {};
    if (![normal?.x, normal?.y, normal?.z, offset].every(Number.isFinite)) {
      throw badArgument(
        `frustum.planes[${i}] is not a finite { normal, offset }; check the camera for NaN, and make the frustum with frustum.fromMatrix`,
      );
    }
  }
}

/**
 * An f32 point close to the camera: the corner where the near, left and bottom planes meet.
 * Any point gives right answers; a near one gives the tightest margins.
 */
export function localOrigin({ planes }: Frustum): Vec3 {
  const near = planes[0];
  const left = planes[2];
  const bottom = planes[5];
  const across = vec3.cross(left.normal, bottom.normal);
  let sum = vec3.scale(across, near.offset);
  sum = vec3.addScaled(sum, vec3.cross(bottom.normal, near.normal), left.offset);
  sum = vec3.addScaled(sum, vec3.cross(near.normal, left.normal), bottom.offset);
  const corner = vec3.scale(sum, 1 / vec3.dot(near.normal, across));
  return isCoordinate(vec3.length(corner)) ? split(corner).high : ORIGIN;
}

/** Unit planes as (normal, offset), in a space whose zero is `origin`. */
export function packPlanes({ planes }: Frustum | CasterVolume, origin: Vec3): number[] {
  const packed: number[] = [];
  const slack = SHIFT_SLACK * (Math.abs(origin.x) + Math.abs(origin.y) + Math.abs(origin.z));
  for (const { normal, offset } of planes) {
    const length = Math.sqrt(vec3.dot(normal, normal));
    if (length === 0) {
      packed.push(0, 0, 0, offset > 0 ? MAX_OFFSET : -MAX_OFFSET);
      continue;
    }
    const shifted = (offset - vec3.dot(normal, origin)) / length - slack;
    const bounded = Math.min(Math.max(shifted, -MAX_OFFSET), MAX_OFFSET);
    packed.push(normal.x / length, normal.y / length, normal.z / length, bounded);
  }
  return packed;
}
