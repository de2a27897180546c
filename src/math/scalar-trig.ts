// Math.sin and its kin differ between engines. These use only operations that IEEE 754 fixes.
import type { CosSin } from './types.js';

const TAU = 2 * Math.PI;
const TAN_EIGHTH_PI = Math.SQRT2 - 1;
// Up to here the rounding of TAU costs under 1e-12.
const MAX_PLAIN_ANGLE = 2 ** 14;
// The first 1088 bits of 1 / (2 pi), which leave 64 after multiplying by the largest f64.
const TURNS_PER_RADIAN_HEX =
  '0x28be60db9391054a7f09d5f47d4d377036d8a5664f10e4107f9458eaf7aef1586dc9' +
  '1b8e909374b801924bba827464873f877ac72c4a69cfba208d7d4baed1213a671c09' +
  'ad17df904e64758e60d4ce7d272117e2ef7e4a0ec7fe25fff7816603fbcbc462d682' +
  '9b47db4d9fb3c9f2c26dd3d18fd9a797fa8b5d49eeb1faf97c5ecf41ce7de294a4ba';

// After Payne and Hanek, "Radian Reduction for Trigonometric Functions", 1983.
function removeTurns(radians: number): number {
  if (!Number.isFinite(radians) || Math.abs(radians) <= MAX_PLAIN_ANGLE) return radians % TAU;
  const whole = Math.trunc(radians);
  const turns = BigInt.asIntN(64, (BigInt(whole) * BigInt(TURNS_PER_RADIAN_HEX)) >> 1024n);
  return (Number(turns) / Number(1n << 64n)) * TAU + (radians - whole);
}

/** The same direction as an angle from -pi to pi. NaN for an angle that is not finite. */
export function unwindAngle(radians: number): number {
  const angle = removeTurns(radians);
  if (angle > Math.PI) return angle - TAU;
  return angle < -Math.PI ? angle + TAU : angle;
}

/** The cosine and sine of any finite angle, within 1e-11 and the same on every platform. */
export function cosSin(radians: number): CosSin {
  const angle = unwindAngle(radians);
  const quarters = Math.round(angle / (Math.PI / 2));
  const rest = angle - quarters * (Math.PI / 2);
  // Taylor series to degrees 14 and 15, innermost term first.
  let c = 1;
  let s = 1;
  for (let n = 14; n > 0; n -= 2) {
    c = 1 - (c * rest * rest) / (n * (n - 1));
    s = 1 - (s * rest * rest) / (n * (n + 1));
  }
  s *= rest;
  if (quarters & 1) [c, s] = [0 - s, c];
  return quarters & 2 ? { cos: 0 - c, sin: 0 - s } : { cos: c, sin: s };
}

/** The sine from `cosSin`. */
export function sin(radians: number): number {
  return cosSin(radians).sin;
}

/** The cosine from `cosSin`. */
export function cos(radians: number): number {
  return cosSin(radians).cos;
}

// For a slope from 0 to 1. Steep ones are measured from the diagonal, where the series is quick.
function atan(slope: number): number {
  const isSteep = slope > TAN_EIGHTH_PI;
  const t = isSteep ? (slope - 1) / (slope + 1) : slope;
  let series = 0;
  for (let n = 25; n > 0; n -= 2) series = 1 / n - t * t * series;
  return (isSteep ? Math.PI / 4 : 0) + t * series;
}

/**
 * The angle of the point (x, y) from -pi to pi, within 1e-11 and the same on every platform.
 * The origin gives 0, and -0 counts as 0.
 */
export function atan2(y: number, x: number): number {
  if (x === 0 && y === 0) return 0;
  const run = Math.abs(x);
  const rise = Math.abs(y);
  // Two infinities have no quotient.
  let angle = atan(run === rise ? 1 : Math.min(run, rise) / Math.max(run, rise));
  if (rise > run) angle = Math.PI / 2 - angle;
  if (x < 0) angle = Math.PI - angle;
  return y < 0 ? -angle : angle;
}
