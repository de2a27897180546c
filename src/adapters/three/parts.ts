// The ranges of a geometry that three.js draws.

import type { BufferGeometry, Material } from 'three/webgpu';
import type { Part } from '../../index.js';

/** The range that three.js draws for these vertices or indices. A wireframe has two for each. */
function rangeOf(geometry: BufferGeometry, first: number, end: number, isWireframe: boolean): Part {
  const { index, attributes } = geometry;
  const total = index?.count ?? attributes.position?.count ?? Infinity;
  const lines = 6 * Math.ceil((index ? total : total - 1) / 3);
  const factor = isWireframe ? 2 : 1;
  const start = Math.max(first * factor, 0);
  const length = Math.min(end * factor, isWireframe ? lines : total) - start;
  const isDrawn = Number.isInteger(length) && length > 0 && Number.isInteger(start);
  const count = isDrawn ? length : 0;
  const from = isDrawn ? start : 0;
  return index || isWireframe
    ? { indexCount: count, firstIndex: from }
    : { vertexCount: count, firstVertex: from };
}

/** The solid part, and then with `hasWireframe` its lines. */
export function partsBetween(
  geometry: BufferGeometry,
  first: number,
  end: number,
  hasWireframe: boolean,
): Part[] {
  const solid = rangeOf(geometry, first, end, false);
  return hasWireframe ? [solid, rangeOf(geometry, first, end, true)] : [solid];
}

export function partsOf(
  geometry: BufferGeometry,
  material: Material | Material[],
  hasWireframe: boolean,
): Part[] {
  const { start, count } = geometry.drawRange;
  if (!Array.isArray(material) || geometry.groups.length === 0)
    return partsBetween(geometry, start, start + count, hasWireframe);
  return geometry.groups.flatMap((group) => {
    const end = Math.min(start + count, group.start + group.count);
    return partsBetween(geometry, Math.max(start, group.start), end, hasWireframe);
  });
}

/** It draws nothing, and has no bounds. */
export const isEmpty = ({ attributes, index, drawRange }: BufferGeometry): boolean =>
  !attributes.position && !index && drawRange.count === Infinity;
