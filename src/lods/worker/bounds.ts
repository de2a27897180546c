import type { Aabb } from '../../math/types.js';
import type { PackedGeometry } from '../messages.js';

/** Round the vertices in use that are finite. `isWhole` if all are. */
export function boundsOf(geometry: PackedGeometry): { bounds: Aabb; isWhole: boolean } {
  const { indices, vertices, firstVertex, stride } = geometry;
  const min = { x: Infinity, y: Infinity, z: Infinity };
  const max = { x: -Infinity, y: -Infinity, z: -Infinity };
  let isWhole = !geometry.hasStrayIndex;
  for (let at = 0; at < indices.length; at++) {
    const start = (indices[at] - firstVertex) * stride;
    const x = vertices[start];
    const y = vertices[start + 1];
    const z = vertices[start + 2];
    if (!Number.isFinite(x + y + z)) {
      isWhole = false;
      continue;
    }
    min.x = Math.min(min.x, x);
    min.y = Math.min(min.y, y);
    min.z = Math.min(min.z, z);
    max.x = Math.max(max.x, x);
    max.y = Math.max(max.y, y);
    max.z = Math.max(max.z, z);
  }
  return { bounds: { min, max }, isWhole };
}
