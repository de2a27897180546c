import { aabb, type Aabb, type Mesh, type Part, vec3 } from '../../index.js';
import type { Shape } from './engine.js';
import type { MeshOptions } from './options.js';

export const isSamePart = (a: Part, b: Part): boolean =>
  a.indexCount === b.indexCount &&
  a.firstIndex === b.firstIndex &&
  a.baseVertex === b.baseVertex &&
  a.vertexCount === b.vertexCount &&
  a.firstVertex === b.firstVertex;

export const isEmptyPart = (part: Part): boolean => !part.indexCount && !part.vertexCount;

export const isSameBox = (a: Aabb, b: Aabb): boolean =>
  a === b || (vec3.equals(a.min, b.min) && vec3.equals(a.max, b.max));

export function areAlike<Item>(
  a: readonly Item[],
  b: readonly Item[],
  isAlike: (a: Item, b: Item) => boolean,
): boolean {
  if (a === b) return true;
  if (a.length !== b.length) return false;
  for (let at = 0; at < a.length; at++) if (!isAlike(a[at], b[at])) return false;
  return true;
}

export const hasSameParts = (a: Shape, b: Shape): boolean =>
  areAlike(a, b, (one, other) => areAlike(one.parts, other.parts, isSamePart));

/** The box round all that its LODs may draw, if that is known. */
export function boundsOf(
  shape: Shape,
  padding: number,
  { margin }: MeshOptions,
  frame: number,
): Aabb | undefined {
  let bounds: Aabb | undefined;
  for (const level of shape) {
    const own = level.measure(frame) ?? (margin === undefined ? undefined : level.stated());
    if (!own) return undefined;
    bounds = bounds ? aabb.union(bounds, own) : own;
  }
  // A stated box may be inverted on one axis, which the culler refuses.
  if (bounds && aabb.isEmpty(bounds)) return aabb.empty();
  const reach = padding + (margin ?? 0);
  return reach > 0 ? aabb.inflate(bounds!, reach) : bounds;
}

/** The culler's mesh for a shape, with the thresholds that the options give its LODs. */
export function cullerMeshOf(shape: Shape, bounds: Aabb, { lods }: MeshOptions): Mesh {
  return {
    bounds,
    lods: shape.map(({ parts }, lod) => {
      const { maxDistance, minPixels } = lods?.[lod] ?? {};
      return { parts, maxDistance, minPixels };
    }),
  };
}
