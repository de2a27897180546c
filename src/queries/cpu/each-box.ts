// The operations that give a value for every box, or one for all.

import { Containment, type Aabb, type Frustum, type Vec3 } from '../../math/types.js';
import { MAX_MAGNITUDE } from '../../validate/arguments.js';
import { MATRIX_NUMBERS } from '../../validate/matrices.js';
import { sumRoundedDown, sumRoundedUp } from '../../validate/precision.js';
import { type BoxArray, EMPTY, INVALID, USABLE } from './box-array.js';
import { distanceSq } from './gaps.js';
import { ALL_PLANES, BEHIND, Planes } from './planes.js';

const RELATIVE_PAD = 2 ** -49;

export function classify(
  boxes: BoxArray,
  frustum: Frustum,
  round: boolean,
): Uint8Array<ArrayBuffer> {
  const { corners, kinds, order } = boxes;
  const planes = new Planes(frustum, boxes.magnitude, round);
  const result = new Uint8Array(boxes.count);
  for (let slot = 0; slot < result.length; slot++) {
    const cutting =
      kinds[slot] === USABLE
        ? planes.siftShape(corners, slot * 6, ALL_PLANES)
        : kinds[slot] === EMPTY
          ? BEHIND
          : ALL_PLANES;
    if (cutting !== BEHIND)
      result[order ? order[slot] : slot] =
        cutting === 0 ? Containment.Inside : Containment.Intersecting;
  }
  return result;
}

export function countPlanesOutside(
  boxes: BoxArray,
  frustum: Frustum,
  round: boolean,
): Uint8Array<ArrayBuffer> {
  const { corners, kinds, order } = boxes;
  const planes = new Planes(frustum, boxes.magnitude, round);
  const result = new Uint8Array(boxes.count);
  for (let slot = 0; slot < result.length; slot++) {
    let count = kinds[slot] === EMPTY ? 6 : 0;
    for (let plane = 0; plane < 6 && kinds[slot] === USABLE; plane++) {
      if (planes.siftShape(corners, slot * 6, 1 << plane) === BEHIND) count++;
    }
    result[order ? order[slot] : slot] = count;
  }
  return result;
}

export function distancesSq(
  { count, corners, order }: BoxArray,
  { x, y, z }: Vec3,
): Float32Array<ArrayBuffer> {
  const point = Float64Array.of(x, y, z);
  const result = new Float32Array(count);
  for (let slot = 0; slot < count; slot++)
    result[order ? order[slot] : slot] = distanceSq(corners, slot * 6, point, 0);
  return result;
}

export function union({ corners }: BoxArray): Aabb {
  const all = Float64Array.of(Infinity, Infinity, Infinity, -Infinity, -Infinity, -Infinity);
  for (let at = 0; at < corners.length; at += 6) {
    for (let axis = 0; axis < 3; axis++) {
      if (corners[at + axis] < all[axis]) all[axis] = corners[at + axis];
      if (corners[at + axis + 3] > all[axis + 3]) all[axis + 3] = corners[at + axis + 3];
    }
  }
  return { min: { x: all[0], y: all[1], z: all[2] }, max: { x: all[3], y: all[4], z: all[5] } };
}

/** Min-max f32, measured from an origin and rounded outward. */
export function narrow(
  { count, corners, kinds, order }: BoxArray,
  { x, y, z }: Vec3,
): Float32Array<ArrayBuffer> {
  const shift = [-x, -y, -z];
  const result = new Float32Array(count * 6);
  for (let slot = 0; slot < count; slot++) {
    const to = (order ? order[slot] : slot) * 6;
    const unusable = kinds[slot] === EMPTY ? Infinity : -Infinity;
    for (let axis = 0; axis < 3; axis++) {
      result[to + axis] =
        kinds[slot] === USABLE ? sumRoundedDown(corners[slot * 6 + axis], shift[axis]) : unusable;
      result[to + axis + 3] =
        kinds[slot] === USABLE
          ? sumRoundedUp(corners[slot * 6 + axis + 3], shift[axis])
          : -unusable;
    }
  }
  return result;
}

export function transform(source: BoxArray, matrices: ArrayLike<number>, target: BoxArray): void {
  const step = matrices.length === MATRIX_NUMBERS ? 0 : MATRIX_NUMBERS;
  const from = source.corners;
  const to = target.corners;
  target.magnitude = 0;
  for (let index = 0, m = 0; index < source.count; index++, m += step) {
    const sourceSlot = source.slotOf(index);
    const slot = target.slotOf(index);
    let kind = source.kinds[sourceSlot];
    for (let i = 0; i < MATRIX_NUMBERS && kind === USABLE; i++)
      if (!(Math.abs(matrices[m + i]) <= MAX_MAGNITUDE)) kind = INVALID;
    for (let axis = 0; axis < 3 && kind === USABLE; axis++) {
      let middle = matrices[m + 12 + axis];
      let reach = 0;
      let size = Math.abs(middle);
      for (let column = 0; column < 3; column++) {
        const factor = matrices[m + column * 4 + axis] / 2;
        const min = from[sourceSlot * 6 + column];
        const max = from[sourceSlot * 6 + column + 3];
        const term = factor * (min + max);
        middle += term;
        size += Math.abs(term);
        reach += Math.abs(factor) * (max - min);
      }
      reach += (size + reach) * RELATIVE_PAD;
      to[slot * 6 + axis] = middle - reach;
      to[slot * 6 + axis + 3] = middle + reach;
    }
    target.settle(slot, kind);
  }
}
