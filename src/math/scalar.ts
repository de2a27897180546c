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
