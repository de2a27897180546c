// A world position is a Vec3 that needs all of f64, and a world transform has one as translation.

import * as aabb from './aabb.js';
import * as scalar from './scalar.js';
import * as rigid from './transform.js';
import type { Aabb, Transform, Vec3 } from './types.js';
import * as vec3 from './vec3.js';

function map({ x, y, z }: Vec3, narrow: (value: number) => number): Vec3 {
  return vec3.create(narrow(x), narrow(y), narrow(z));
}

/** A position as the two f32 vectors of WGSL's `WorldPosition`. Their sum keeps 48 bits of it. */
export function split(position: Vec3): { high: Vec3; low: Vec3 } {
  const high = toVec3(position);
  return { high, low: sub(position, high) };
}

/** The vector as a world position. Nothing is lost. */
export function fromVec3({ x, y, z }: Vec3): Vec3 {
  return vec3.create(x, y, z);
}

/** The nearest f32 vector, which is coarse far from the origin. */
export function toVec3(position: Vec3): Vec3 {
  return map(position, Math.fround);
}

/** `a - b`, narrowed to f32 only after the subtraction. */
export function sub(a: Vec3, b: Vec3): Vec3 {
  return toVec3(vec3.sub(a, b));
}

/** The position moved by `delta`. */
export function offset(position: Vec3, delta: Vec3): Vec3 {
  return vec3.add(position, delta);
}

/** `a` at t = 0 and `b` at t = 1. */
export function lerp(a: Vec3, b: Vec3, t: number): Vec3 {
  return vec3.lerp(a, b, t);
}

/** The world position of a local point. */
export function transformPoint(transform: Transform, point: Vec3): Vec3 {
  return rigid.point(transform, point);
}

/** The local point at a world position. */
export function invTransformPoint(transform: Transform, position: Vec3): Vec3 {
  return rigid.invPoint(transform, position);
}

/** The world transform of `local`, a child of the world transform `parent`. */
export function mulTransforms(parent: Transform, local: Transform): Transform {
  return rigid.mul(parent, local);
}

/** The world transform `b` as seen from the world transform `a`. */
export function invMulTransforms(a: Transform, b: Transform): Transform {
  return rigid.invMul(a, b);
}

/** The world transform measured from `base`, its translation narrowed to f32. */
export function toRelativeTransform(transform: Transform, base: Vec3): Transform {
  return { translation: sub(transform.translation, base), rotation: transform.rotation };
}

/** The transform as a world transform. Nothing is lost. */
export function fromTransform(transform: Transform): Transform {
  return { translation: fromVec3(transform.translation), rotation: transform.rotation };
}

/** The least f32 box that holds the box moved by `origin` in f64. An empty box stays empty. */
export function offsetAabb(box: Aabb, origin: Vec3): Aabb {
  if (aabb.isEmpty(box)) return aabb.empty();
  return {
    min: map(offset(origin, box.min), scalar.roundDownF32),
    max: map(offset(origin, box.max), scalar.roundUpF32),
  };
}

/** Whether the position is finite. */
export function isValidPosition(position: Vec3): boolean {
  return vec3.isValid(position);
}

/** Whether every number is finite and the rotation has unit length. */
export function isValidTransform(transform: Transform): boolean {
  return rigid.isValid(transform);
}
