import type { PackedChain, PackedGeometry } from '../messages.js';
import { weld, type Simplifier } from './part.js';

export function buildChain(simplifier: Simplifier, geometry: PackedGeometry): PackedChain {
  const { vertices, stride, firstVertex } = geometry;
  const min = { x: Infinity, y: Infinity, z: Infinity };
  const max = { x: -Infinity, y: -Infinity, z: -Infinity };
  let isBroken = geometry.hasStrayIndex;
  for (const index of geometry.indices) {
    (['x', 'y', 'z'] as const).forEach((axis, at) => {
      const value = vertices[(index - firstVertex) * stride + at];
      if (!Number.isFinite(value)) return void (isBroken = true);
      min[axis] = Math.min(min[axis], value);
      max[axis] = Math.max(max[axis], value);
    });
  }
  const diameter = Math.hypot(max.x - min.x, max.y - min.y, max.z - min.z);
  const lists: Uint32Array[] = [geometry.indices];
  const counts = [...geometry.partCounts];
  const errors = [0];
  if (!isBroken && diameter > 0 && geometry.indices.length > 0) {
    let end = 0;
    const parts = counts.map((count) =>
      weld(geometry, geometry.indices.subarray(end, (end += count))),
    );
    const weights = Array.from({ length: Math.min(stride - 3, 32) }, () => 0.5);
    let last = end;
    for (let error = diameter / 1024; error < diameter / 3 && errors.length < 8; error *= 2) {
      const level = parts.map(({ indices, rows, attributes, locks, sources }) =>
        simplifier
          .simplifyWithAttributes(
            indices,
            rows,
            stride,
            attributes,
            stride - 3,
            weights,
            locks,
            0,
            error,
            ['LockBorder', 'ErrorAbsolute', 'Permissive', 'ErrorClamped'],
          )[0]
          .map((index) => sources[index]),
      );
      const count = level.reduce((sum, list) => sum + list.length, 0);
      if (count > 0.6 * last || count === 0) continue;
      last = count;
      lists.push(...level);
      counts.push(...level.map((list) => list.length));
      errors.push(error);
    }
  }
  const indices = new Uint32Array(counts.reduce((sum, count) => sum + count));
  let at = 0;
  for (const list of lists) {
    indices.set(list, at);
    at += list.length;
  }
  return { bounds: { min, max }, indices, counts, errors };
}
