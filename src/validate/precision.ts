import { nextUpF32 } from '../math/f32.js';
import type { split } from '../math/world.js';

export type SplitPosition = ReturnType<typeof split>;

const FAR_FROM_ORIGIN = 1024;

/**
 * Whether numbers need more than f32. A plain array does not say what it means, so it counts as
 * f64 only where that matters: the precise paths are slower.
 */
export function needsDoublePrecision(data: ArrayLike<number>): boolean {
  if (data instanceof Float32Array) return false;
  if (data instanceof Float64Array) return true;
  for (let i = 0; i < data.length; i++) if (Math.abs(data[i]) > FAR_FROM_ORIGIN) return true;
  return false;
}

/** The least f32 not under the exact `a + b`, which f64 itself may round. For finite sums. */
export function sumRoundedUp(a: number, b: number): number {
  const sum = a + b;
  const narrowed = Math.fround(sum);
  const partOfB = sum - a;
  const lost = a - (sum - partOfB) + (b - partOfB);
  if (narrowed > sum || (narrowed === sum && lost <= 0)) return narrowed;
  return nextUpF32(narrowed);
}

/** The greatest f32 not over the exact `a + b`. */
export function sumRoundedDown(a: number, b: number): number {
  return 0 - sumRoundedUp(-a, -b);
}
