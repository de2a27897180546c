import * as quat from './quat.js';
import type { Transform, Vec3 } from './types.js';
import * as vec3 from './vec3.js';

/** The transform that moves nothing. */
export function identity(): Transform {
  return { translation: vec3.create(0, 0, 0), rotation: { x: 0, y: 0, z: 0, w: 1 } };
}

/** The transform that applies `b`, then `a`. */
export function mul(a: Transform, b: Transform): Transform {
  return { translation: point(a, b.translation), rotation: quat.mul(a.rotation, b.rotation) };
}

/** The inverse of `a` times `b`: it takes points from the frame of `b` to the frame of `a`. */
export function invMul(a: Transform, b: Transform): Transform {
  return { translation: invPoint(a, b.translation), rotation: quat.invMul(a.rotation, b.rotation) };
}

/** The transform that undoes this one. */
export function invert(transform: Transform): Transform {
  return invMul(transform, identity());
}

/** The point rotated, then translated. */
export function point(transform: Transform, p: Vec3): Vec3 {
  return vec3.add(quat.rotate(transform.rotation, p), transform.translation);
}

/** The point that the transform takes to `p`. */
export function invPoint(transform: Transform, p: Vec3): Vec3 {
  return quat.invRotate(transform.rotation, vec3.sub(p, transform.translation));
}

/** Whether every number is finite and the rotation has unit length. */
export function isValid(transform: Transform): boolean {
  return vec3.isValid(transform.translation) && quat.isValid(transform.rotation);
}
