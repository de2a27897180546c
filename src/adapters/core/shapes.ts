import type { Aabb, Mesh, Part } from '../../index.js';
import type { MeshOptions } from './settings.js';

/** The parts of each LOD. */
export type Levels = readonly (readonly Part[])[];

export const isSamePart = (a: Part, b: Part): boolean =>
  a.indexCount === b.indexCount &&
  a.firstIndex === b.firstIndex &&
  a.baseVertex === b.baseVertex &&
  a.vertexCount === b.vertexCount &&
  a.firstVertex === b.firstVertex;

export const haveSameParts = (a: Levels, b: Levels): boolean =>
  a.length === b.length &&
  a.every(
    (parts, lod) =>
      parts.length === b[lod].length && parts.every((part, at) => isSamePart(part, b[lod][at])),
  );

/** The culler's mesh for these levels, with the thresholds that the options give them. */
export function shapeOf(bounds: Aabb, levels: Levels, { lods }: MeshOptions): Mesh {
  return {
    bounds,
    lods: levels.map((parts, lod) => {
      const { maxDistance, minPixels } = lods?.[lod] ?? {};
      return { parts, maxDistance, minPixels };
    }),
  };
}
