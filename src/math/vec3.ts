import { invalidArgument } from './checks.js';
import * as scalar from './scalar.js';
import type { Vec3 } from './types.js';

// The thresholds are those of f32, so that a function and its WGSL twin draw the same line.
const MIN_LENGTH_SQ = 1000 * 2 ** -126;
const UNIT_TOLERANCE = 100 * 2 ** -23;
const MAX_MAGNITUDE = 2 ** 40;

/** A vector from its components. */
export function create(x: number, y: number, z: number): Vec3 {
  return { x, y, z };
}

/** The three numbers from `offset` on, such as a vector of gl-matrix or wgpu-matrix. */
export function fromArray(array: ArrayLike<number>, offset = 0): Vec3 {
  if (!(Number.isInteger(offset) && offset >= 0)) {
    throw invalidArgument('offset', offset, 'pass a whole number, 0 or more');
  }
  if (!(offset + 3 <= array?.length)) {
    throw invalidArgument('array.length', array?.length, `pass at least ${offset + 3} numbers`);
  }
  return { x: array[offset], y: array[offset + 1], z: array[offset + 2] };
}

/** `[x, y, z]`. */
export function toArray(v: Vec3): [number, number, number] {
  return [v.x, v.y, v.z];
}

/** `a + b`. */
export function add(a: Vec3, b: Vec3): Vec3 {
  return { x: a.x + b.x, y: a.y + b.y, z: a.z + b.z };
}

/** `a - b`. */
export function sub(a: Vec3, b: Vec3): Vec3 {
  return { x: a.x - b.x, y: a.y - b.y, z: a.z - b.z };
}

/** The product of each pair of components. */
export function mul(a: Vec3, b: Vec3): Vec3 {
  return { x: a.x * b.x, y: a.y * b.y, z: a.z * b.z };
}

/** `-v`. */
export function negate(v: Vec3): Vec3 {
  return { x: -v.x, y: -v.y, z: -v.z };
}

/** `v * s`. */
export function scale(v: Vec3, s: number): Vec3 {
  return { x: v.x * s, y: v.y * s, z: v.z * s };
}

/** `a + b * s`. */
export function addScaled(a: Vec3, b: Vec3, s: number): Vec3 {
  return { x: a.x + b.x * s, y: a.y + b.y * s, z: a.z + b.z * s };
}

/** `a - b * s`. */
export function subScaled(a: Vec3, b: Vec3, s: number): Vec3 {
  return addScaled(a, b, -s);
}

/** `a * s + b * t`. */
export function blend(a: Vec3, s: number, b: Vec3, t: number): Vec3 {
  return addScaled(scale(a, s), b, t);
}

/** Exactly `a` at `t = 0` and exactly `b` at `t = 1`. */
export function lerp(a: Vec3, b: Vec3, t: number): Vec3 {
  return blend(a, 1 - t, b, t);
}

/** The dot product. */
export function dot(a: Vec3, b: Vec3): number {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

/** The cross product: +X by +Y is +Z. */
export function cross(a: Vec3, b: Vec3): Vec3 {
  return { x: a.y * b.z - a.z * b.y, y: a.z * b.x - a.x * b.z, z: a.x * b.y - a.y * b.x };
}

/** The Euclidean length. */
export function length(v: Vec3): number {
  return Math.sqrt(lengthSq(v));
}

/** The squared length. */
export function lengthSq(v: Vec3): number {
  return dot(v, v);
}

/** The distance between two points. */
export function distance(a: Vec3, b: Vec3): number {
  return length(sub(a, b));
}

/** The squared distance between two points. */
export function distanceSq(a: Vec3, b: Vec3): number {
  return lengthSq(sub(a, b));
}

/** The unit vector along `v`, or zero when `v` is shorter than about 3e-18. */
export function normalize(v: Vec3): Vec3 {
  return lengthAndDirection(v).direction;
}

/** The length of `v` together with `normalize(v)`. */
export function lengthAndDirection(v: Vec3): { length: number; direction: Vec3 } {
  const sizeSq = lengthSq(v);
  const size = Math.sqrt(sizeSq);
  if (sizeSq <= MIN_LENGTH_SQ) return { length: size, direction: create(0, 0, 0) };
  return { length: size, direction: create(v.x / size, v.y / size, v.z / size) };
}

/** A unit vector at a right angle to `v`, or zero when `v` has no direction. */
export function perpendicular(v: Vec3): Vec3 {
  // Keeping the larger of x and z keeps the result away from zero.
  return normalize(Math.abs(v.x) > Math.abs(v.z) ? create(v.y, -v.x, 0) : create(0, v.z, -v.y));
}

/** The absolute value of each component. */
export function abs(v: Vec3): Vec3 {
  return { x: Math.abs(v.x), y: Math.abs(v.y), z: Math.abs(v.z) };
}

/** -1 for each negative component and 1 for the others, zero included. */
export function sign(v: Vec3): Vec3 {
  return { x: v.x < 0 ? -1 : 1, y: v.y < 0 ? -1 : 1, z: v.z < 0 ? -1 : 1 };
}

/** The smaller of each pair of components. */
export function min(a: Vec3, b: Vec3): Vec3 {
  return { x: Math.min(a.x, b.x), y: Math.min(a.y, b.y), z: Math.min(a.z, b.z) };
}

/** The larger of each pair of components. */
export function max(a: Vec3, b: Vec3): Vec3 {
  return { x: Math.max(a.x, b.x), y: Math.max(a.y, b.y), z: Math.max(a.z, b.z) };
}

/** Each component held between those of `lower` and `upper`. */
export function clamp(v: Vec3, lower: Vec3, upper: Vec3): Vec3 {
  return min(max(v, lower), upper);
}

/** A scale that can be inverted: each component keeps its sign and stays 0.01 from zero. */
export function safeScale(v: Vec3): Vec3 {
  return mul(sign(v), max(abs(v), create(scalar.MIN_SCALE, scalar.MIN_SCALE, scalar.MIN_SCALE)));
}

/** Whether the components are exactly equal. */
export function equals(a: Vec3, b: Vec3): boolean {
  return a.x === b.x && a.y === b.y && a.z === b.z;
}

/** Whether the squared length is within 100 f32 epsilons of 1. */
export function isNormalized(v: Vec3): boolean {
  return Math.abs(1 - lengthSq(v)) < UNIT_TOLERANCE;
}

/** Whether no component is NaN or infinite. */
export function isValid(v: Vec3): boolean {
  return scalar.isValid(v.x) && scalar.isValid(v.y) && scalar.isValid(v.z);
}

/** Whether every component is within 2^40 of zero, the range in which culling is exact enough. */
export function isInRange(v: Vec3): boolean {
  return Math.max(Math.abs(v.x), Math.abs(v.y), Math.abs(v.z)) <= MAX_MAGNITUDE;
}
