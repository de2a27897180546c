// How far a stored box is from a point, or along a ray. Both are Infinity for +Infinity..-Infinity,
// and never fall when the box shrinks, so a node's value bounds those of its boxes.

/** Keeps a ray that grazes an edge from missing by rounding. */
const GRAZE = 1 + 2 ** -50;

export function distanceSq(
  corners: Float64Array,
  at: number,
  points: Float64Array,
  point: number,
): number {
  let sum = 0;
  for (let axis = 0; axis < 3; axis++) {
    const under = corners[at + axis] - points[point + axis];
    const over = points[point + axis] - corners[at + axis + 3];
    // Adding the size to itself keeps a positive value and cancels a negative one, with no branch.
    const gap = (under + Math.abs(under) + (over + Math.abs(over))) / 2;
    sum += gap * gap;
  }
  return sum;
}

export function rayDistance(
  corners: Float64Array,
  at: number,
  origins: Float64Array,
  inverses: Float64Array,
  ray: number,
): number {
  let enter = 0;
  let exit = Infinity;
  for (let axis = 0; axis < 3; axis++) {
    const inverse = inverses[ray + axis];
    const low = corners[at + axis] - origins[ray + axis];
    const high = corners[at + axis + 3] - origins[ray + axis];
    if (inverse === 0) {
      if (low > 0 || high < 0) return Infinity;
      continue;
    }
    const near = (inverse > 0 ? low : high) * inverse;
    const far = (inverse > 0 ? high : low) * inverse;
    if (near > enter) enter = near;
    if (far < exit) exit = far;
  }
  return enter <= exit * GRAZE ? enter : Infinity;
}
