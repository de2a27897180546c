const SMALLEST_F32 = 2 ** -149;
const LARGEST_F32 = (2 - 2 ** -23) * 2 ** 127;
// Just over half an ulp of any f32, and under one and a half, so that rounding lands on the neighbour.
const NUDGE = 2 ** -24 + 2 ** -30;

/** The f32 that follows an f32. */
export function nextUpF32(value: number): number {
  if (value === -Infinity) return -LARGEST_F32;
  return Math.fround(value + Math.max(Math.abs(value) * NUDGE, SMALLEST_F32));
}

/** The least f32 that is not under `value`. A zero result is +0. */
export function roundUpF32(value: number): number {
  const nearest = Math.fround(value);
  return 0 + (nearest >= value ? nearest : nextUpF32(nearest));
}

/** The greatest f32 that is not over `value`. A zero result is +0. */
export function roundDownF32(value: number): number {
  return 0 - roundUpF32(-value);
}
