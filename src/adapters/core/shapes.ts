import type { Aabb, Mesh, Part } from '../../index.js';
import type { Shape } from './engine.js';
import type { MeshOptions } from './options.js';

export const isSamePart = (a: Part, b: Part): boolean =>
  a.indexCount === b.indexCount &&
  a.firstIndex === b.firstIndex &&
  a.baseVertex === b.baseVertex &&
  a.vertexCount === b.vertexCount &&
  a.firstVertex === b.firstVertex;

export const isEmptyPart = (part: Part): boolean => !part.indexCount && !part.vertexCount;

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
