import * as aabb from '../math/aabb.js';
import type { Aabb, Frustum, Vec3 } from '../math/types.js';
import * as vec3 from '../math/vec3.js';
import {
  badArgument,
  checkChoice,
  checkThreshold,
  describe,
  readPoint,
} from '../validate/arguments.js';
import { checkFrustum } from '../validate/planes.js';

/** Beyond every valid box, yet finite when squared in f32. */
const FAR = 2 ** 60;

/** A checked copy of a query whose answer is a list of boxes. */
export type Selection =
  | { readonly kind: 'frustum'; readonly frustum: Frustum; readonly exact: boolean }
  | { readonly kind: 'radius'; readonly point: Vec3; readonly radius: number }
  | { readonly kind: 'bounds'; readonly minAtMost: Vec3; readonly maxAtLeast: Vec3 };

const copy = ({ x, y, z }: Vec3): Vec3 => ({ x, y, z });
const all = (value: number): Vec3 => ({ x: value, y: value, z: value });

export function copyFrustum(frustum: Frustum): Frustum {
  checkFrustum(frustum);
  return {
    planes: Array.from(frustum.planes, ({ normal, offset }) => ({ normal: copy(normal), offset })),
  };
}

export function inFrustum(frustum: Frustum, exact = false): Selection {
  checkChoice('options.exact', exact, [true, false]);
  return { kind: 'frustum', frustum: copyFrustum(frustum), exact };
}

export function withinRadius(given: Vec3 | ArrayLike<number>, radius: number): Selection {
  const point = readPoint('point', given);
  checkThreshold('radius', radius);
  return { kind: 'radius', point, radius: Math.min(radius, FAR) };
}

/** The box with finite corners. An empty one is turned inside out as far as it goes. */
function readBox(name: string, box: Aabb): Aabb {
  const numbers = [box?.min, box?.max].flatMap((corner) => [corner?.x, corner?.y, corner?.z]);
  if (numbers.some((value) => typeof value !== 'number' || Number.isNaN(value))) {
    throw badArgument(
      `${name} is ${describe(box)} without six numbers; pass { min: { x, y, z }, max: { x, y, z } }`,
    );
  }
  if (aabb.isEmpty(box)) return { min: all(FAR), max: all(-FAR) };
  return {
    min: vec3.clamp(box.min, all(-FAR), all(FAR)),
    max: vec3.clamp(box.max, all(-FAR), all(FAR)),
  };
}

export function overlapping(box: Aabb): Selection {
  const { min, max } = readBox('box', box);
  return { kind: 'bounds', minAtMost: max, maxAtLeast: min };
}

export function containing(shape: Vec3 | Aabb | ArrayLike<number>): Selection {
  // three.js vectors have methods named min and max, so it is x that tells a point.
  if (typeof shape === 'object' && shape !== null && !('x' in shape) && 'min' in shape) {
    const { min, max } = readBox('shape', shape);
    return { kind: 'bounds', minAtMost: min, maxAtLeast: max };
  }
  const point = readPoint('shape', shape as Vec3);
  return { kind: 'bounds', minAtMost: point, maxAtLeast: point };
}
