// Measures chains by brute force, with three.js's geometry.

import { Triangle, Vector3, type BufferGeometry } from 'three';
import type { LodChain } from 'webgpu-cull/lods';

/** The vertices of each triangle of a level, or of one of its parts. */
export function trianglesOf(chain: LodChain, level: number, part?: number): number[][] {
  const parts = chain.lods[level].parts.filter((_, at) => at === (part ?? at));
  return parts.flatMap(({ firstIndex, indexCount }) =>
    Array.from({ length: indexCount / 3 }, (_, at) => [
      ...chain.indices.subarray(firstIndex + 3 * at, firstIndex + 3 * at + 3),
    ]),
  );
}

export const pointOf = (geometry: BufferGeometry, vertex: number) =>
  new Vector3().fromBufferAttribute(geometry.attributes.position, vertex);

export const shapeOf = (geometry: BufferGeometry, [a, b, c]: number[]) =>
  new Triangle(pointOf(geometry, a), pointOf(geometry, b), pointOf(geometry, c));

/** How far the furthest vertex of the finest level is from this one. */
export function furthestVertex(geometry: BufferGeometry, chain: LodChain, level: number): number {
  const shapes = trianglesOf(chain, level).map((triangle) => shapeOf(geometry, triangle));
  const nearest = new Vector3();
  let furthest = 0;
  for (const vertex of new Set(trianglesOf(chain, 0).flat())) {
    const point = pointOf(geometry, vertex);
    let least = Infinity;
    for (const shape of shapes) {
      const distance = shape.closestPointToPoint(point, nearest).distanceTo(point);
      if (distance < least) least = distance;
      if (least <= furthest) break;
    }
    furthest = Math.max(furthest, least);
  }
  return furthest;
}

/** The edges that only one of the triangles has, by their positions. */
export function openEdges(geometry: BufferGeometry, triangles: number[][]): string[] {
  const uses = new Map<string, number>();
  const name = (vertex: number) =>
    pointOf(geometry, vertex)
      .toArray()
      .map((value) => Math.round(value * 1e4) + 0)
      .join();
  for (const triangle of triangles) {
    for (const [at, vertex] of triangle.entries()) {
      const edge = [name(vertex), name(triangle[(at + 1) % 3])].sort().join(' to ');
      uses.set(edge, (uses.get(edge) ?? 0) + 1);
    }
  }
  return [...uses.keys()].filter((edge) => uses.get(edge) === 1).sort();
}

/** The numbers of all levels but the finest. */
export const coarser = (chain: LodChain) => [...chain.lods.keys()].slice(1);
