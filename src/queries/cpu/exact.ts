import type { Frustum } from '../../math/types.js';
import * as vec3 from '../../math/vec3.js';
import { ORIGIN, packPlanes } from '../../validate/planes.js';

const RELATIVE_PAD = 2 ** -46;

/**
 * The planes that can part a box from a frustum although none of its own six does. Any sum of
 * planes with weights of zero or more has the frustum in front of it, and by Farkas' lemma it is
 * enough to try the sums of two that are parallel to an axis and of three that face along one.
 */
export class Separators {
  /** Five numbers each: a normal, an offset and a pad. */
  readonly #planes: Float64Array;

  constructor(frustum: Frustum, magnitude: number) {
    const packed = packPlanes(frustum, ORIGIN);
    const sums: number[] = [];
    const add = (members: readonly number[], given: readonly number[]): void => {
      // Scaled so that their sum is 1, as tiny ones would underflow in the pad.
      const whole = given.reduce((sum, weight) => sum + weight);
      const weights = given.map((weight) => weight / whole);
      if (!weights.every((weight) => weight > 0)) return;
      const total = (part: number): number =>
        members.reduce((sum, plane, i) => sum + weights[i] * packed[plane * 4 + part], 0);
      const size = members.reduce(
        (sum, plane, i) => sum + weights[i] * (magnitude + Math.abs(packed[plane * 4 + 3])),
        0,
      );
      sums.push(total(0), total(1), total(2), total(3), size * RELATIVE_PAD);
    };
    for (let axis = 0; axis < 3; axis++) {
      for (let a = 0; a < 6; a++) {
        for (let b = a + 1; b < 6; b++) {
          add([a, b], [packed[b * 4 + axis], -packed[a * 4 + axis]]);
          for (let c = b + 1; c < 6; c++) {
            const [u, v] = [1, 2].map((step) =>
              vec3.fromArray([a, b, c].map((plane) => packed[plane * 4 + ((axis + step) % 3)])),
            );
            const { x, y, z } = vec3.cross(u, v);
            add([a, b, c], [x, y, z]);
          }
        }
      }
    }
    this.#planes = new Float64Array(sums);
  }

  parts(corners: Float64Array, at: number): boolean {
    const planes = this.#planes;
    for (let plane = 0; plane < planes.length; plane += 5) {
      let distance = planes[plane + 4] - planes[plane + 3];
      for (let axis = 0; axis < 3; axis++)
        distance += planes[plane + axis] * corners[at + axis + (planes[plane + axis] < 0 ? 0 : 3)];
      if (distance < 0) return true;
    }
    return false;
  }
}
