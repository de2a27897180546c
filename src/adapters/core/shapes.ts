import { aabb, type Aabb, type BufferRange, type Mesh, type Part } from '../../index.js';
import type { Bounds } from './bounds.js';
import type { LodThreshold, MeshOptions } from './options.js';
import type { DrawnVertices } from './vertices.js';

/** What one LOD draws. */
export interface Level {
  readonly parts: readonly Part[];
  /** Of a generated one: the buffer that its parts are in, and its threshold. */
  readonly indices?: BufferRange;
  readonly minPixels?: number;
  /** The box round its vertices as they are now, or else where the GPU can measure it. */
  measure(): Aabb | DrawnVertices | undefined;
  /** The engine's own box, which serves only if the user has vouched for it with a margin. */
  stated?(): Aabb | undefined;
}

/** A geometry that instances can have, as its LODs. Each becomes a mesh of the culler. */
export type Shape = readonly Level[];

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
  areAlike(
    a,
    b,
    (one, other) =>
      one.minPixels === other.minPixels && areAlike(one.parts, other.parts, isSamePart),
  );

/** Round all that its LODs may draw, if there is a way to know that. */
export function boundsOf(
  shape: Shape,
  padding: number,
  { margin }: MeshOptions,
): Bounds | undefined {
  let known: Aabb | undefined;
  let vertices: DrawnVertices[] | undefined;
  let revision = 0;
  for (const level of shape) {
    const own = level.measure() ?? (margin === undefined ? undefined : level.stated?.());
    if (!own) return undefined;
    if ('watched' in own) {
      vertices ??= [];
      vertices.push(own);
      revision += own.watched.revision;
    } else known = known ? aabb.union(known, own) : own;
  }
  // A stated box may be inverted on one axis, which the culler refuses.
  if (known && aabb.isEmpty(known)) known = aabb.empty();
  const reach = padding + (margin ?? 0);
  if (vertices) return { known, vertices, revision, reach };
  return reach > 0 ? aabb.inflate(known!, reach) : known;
}

/** The culler's mesh for a shape, with the thresholds that the options give its LODs. */
export function cullerMeshOf(shape: Shape, bounds: Aabb, { lods }: MeshOptions): Mesh {
  return {
    bounds,
    lods: shape.map((level, lod) => {
      const { maxDistance, minPixels }: LodThreshold = lods?.[lod] ?? level;
      return { parts: level.parts, maxDistance, minPixels };
    }),
  };
}
