export { roundDownF32, roundUpF32 } from './f32.js';
export { atan2, cos, cosSin, sin, unwindAngle } from './scalar-trig.js';

/** Half a turn, in radians. */
export const PI: number = Math.PI;
/** Degrees times this are radians. */
export const DEG_TO_RAD: number = Math.PI / 180;
/** Radians times this are degrees. */
export const RAD_TO_DEG: number = 180 / Math.PI;
/** The least magnitude that `vec3.safeScale` gives. */
export const MIN_SCALE = 0.01;

/** Whether the number is neither NaN nor infinite. */
export function isValid(value: number): boolean {
  return Number.isFinite(value);
}

/** The nearest number to `value` from `lower` to `upper`. */
export function clamp(value: number, lower: number, upper: number): number {
  return Math.min(Math.max(value, lower), upper);
}

/** Exactly `a` at `t = 0` and exactly `b` at `t = 1`. */
export function lerp(a: number, b: number, t: number): number {
  return (1 - t) * a + t * b;
}
