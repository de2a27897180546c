import type { Aabb } from '../../index.js';

/** The box round `count` points of three numbers, which start `stride` numbers apart. */
export function boundsOfVertices(numbers: ArrayLike<number>, count: number, stride = 3): Aabb {
  const low = [Infinity, Infinity, Infinity];
  const high = [-Infinity, -Infinity, -Infinity];
  for (let at = 0; at < count * stride; at += stride) {
    for (let axis = 0; axis < 3; axis++) {
      low[axis] = Math.min(low[axis], numbers[at + axis]);
      high[axis] = Math.max(high[axis], numbers[at + axis]);
    }
  }
  return { min: { x: low[0], y: low[1], z: low[2] }, max: { x: high[0], y: high[1], z: high[2] } };
}
