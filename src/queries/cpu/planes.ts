import type { Frustum } from '../../math/types.js';
import { ORIGIN, packPlanes } from '../../validate/planes.js';

export const ALL_PLANES = 0b111111;
/** What `sift` gives for a box that is behind a plane. */
export const BEHIND = -1;

/** 32 roundings of f64, as the GPU's pad is of f32. */
const RELATIVE_PAD = 2 ** -47;

/** `keep`, by asking about one shape at a time. */
export function keepEach(
  sieve: { siftShape(corners: Float64Array, at: number, mask: number): number },
  corners: Float64Array,
  first: number,
  count: number,
  mask: number,
): number {
  let kept = 0;
  for (let i = 0; i < count; i++)
    kept |= +(sieve.siftShape(corners, (first + i) * 6, mask) !== BEHIND) << i;
  return kept;
}

/** A frustum made ready for many boxes, none with a coordinate over `magnitude`. */
export class Planes {
  readonly #planes: Float64Array;
  /** Where in a box each plane finds its farthest corner. */
  readonly #farthest = new Uint8Array(18);
  readonly #pad: number;
  readonly #round: boolean;

  /** With `round`, each box stands for the sphere inside it. */
  constructor(frustum: Frustum, magnitude: number, round: boolean) {
    this.#planes = new Float64Array(packPlanes(frustum, ORIGIN));
    this.#pad = magnitude * RELATIVE_PAD;
    this.#round = round;
    this.#farthest.forEach((_, i) => {
      const axis = i % 3;
      this.#farthest[i] = this.#planes[((i - axis) / 3) * 4 + axis] < 0 ? axis : axis + 3;
    });
  }

  /** Of the planes in `mask`, those that may cut a box that is not empty, or `BEHIND`. */
  sift(corners: Float64Array, at: number, mask: number): number {
    const planes = this.#planes;
    const farthest = this.#farthest;
    let cutting = mask;
    for (let left = mask; left !== 0; left &= left - 1) {
      const plane = 31 - Math.clz32(left & -left);
      const x = farthest[plane * 3];
      const y = farthest[plane * 3 + 1];
      const z = farthest[plane * 3 + 2];
      const nx = planes[plane * 4];
      const ny = planes[plane * 4 + 1];
      const nz = planes[plane * 4 + 2];
      const offset = planes[plane * 4 + 3];
      if (nx * corners[at + x] + ny * corners[at + y] + nz * corners[at + z] - offset < -this.#pad)
        return BEHIND;
      if (
        nx * corners[at + 3 - x] + ny * corners[at + 5 - y] + nz * corners[at + 7 - z] - offset >=
        this.#pad
      )
        cutting ^= 1 << plane;
    }
    return cutting;
  }

  /** A bit for each of up to 31 shapes from slot `first` on: set if it is behind no plane of `mask`. */
  keep(corners: Float64Array, first: number, count: number, mask: number): number {
    if (this.#round) return keepEach(this, corners, first, count, mask);
    const planes = this.#planes;
    const farthest = this.#farthest;
    let behind = 0;
    for (let left = mask; left !== 0; left &= left - 1) {
      const plane = 31 - Math.clz32(left & -left);
      const x = farthest[plane * 3];
      const y = farthest[plane * 3 + 1];
      const z = farthest[plane * 3 + 2];
      const nx = planes[plane * 4];
      const ny = planes[plane * 4 + 1];
      const nz = planes[plane * 4 + 2];
      const least = planes[plane * 4 + 3] - this.#pad;
      // No branch, as half of the boxes along a plane go each way.
      for (let i = 0, at = first * 6; i < count; i++, at += 6) {
        behind |=
          +(nx * corners[at + x] + ny * corners[at + y] + nz * corners[at + z] < least) << i;
      }
    }
    return ~behind & ((1 << count) - 1);
  }

  /** As `sift`, for one of the set's own shapes. */
  siftShape(corners: Float64Array, at: number, mask: number): number {
    return this.#round ? this.#siftSphere(corners, at, mask) : this.sift(corners, at, mask);
  }

  #siftSphere(corners: Float64Array, at: number, mask: number): number {
    const planes = this.#planes;
    const reach = (corners[at + 3] - corners[at]) / 2 + this.#pad;
    let cutting = mask;
    for (let plane = 0; plane < 6; plane++) {
      if ((mask & (1 << plane)) === 0) continue;
      let distance = -planes[plane * 4 + 3];
      for (let axis = 0; axis < 3; axis++)
        distance += (planes[plane * 4 + axis] * (corners[at + axis] + corners[at + axis + 3])) / 2;
      if (distance < -reach) return BEHIND;
      if (distance >= reach) cutting ^= 1 << plane;
    }
    return cutting;
  }
}
