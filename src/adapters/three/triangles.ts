// A geometry, as it is simplified.

import { type BufferGeometry, DynamicDrawUsage } from 'three/webgpu';
import type { LodAttribute, LodGeometry } from '../../lods/types.js';
import type { Triangles } from '../core/generated-lods.js';
import { type Attribute, hasTrueArray, uploadedOf } from './bounds.js';
import type { Uploads } from './uploads.js';

function isOfInstances(attribute: Attribute): boolean {
  const uploaded = uploadedOf(attribute);
  return 'isInstancedBufferAttribute' in uploaded || 'isInstancedInterleavedBuffer' in uploaded;
}

export function lodAttributeOf(attribute: Attribute): Required<LodAttribute> {
  const { array, itemSize: size, normalized } = attribute;
  return 'isInterleavedBufferAttribute' in attribute
    ? { array, size, normalized, offset: attribute.offset, stride: attribute.data.stride }
    : { array, size, normalized, offset: 0, stride: size };
}

/** Nothing if it has no positions in space. Tangents only follow the normals and the UVs. */
export function lodGeometryOf({ attributes, index }: BufferGeometry): LodGeometry | undefined {
  const { position, normal, tangent: _, ...others } = attributes;
  if (position?.itemSize !== 3) return undefined;
  return {
    positions: lodAttributeOf(position),
    normals: normal?.itemSize === 3 ? lodAttributeOf(normal) : undefined,
    attributes: Object.values(others)
      .filter((one) => !isOfInstances(one))
      .map(lodAttributeOf),
    indices: index?.array,
  };
}

/** Nothing if it may change in any frame. */
export function trianglesOf(
  geometry: BufferGeometry,
  uploads: Uploads,
): Omit<Triangles, 'parts'> | undefined {
  const all = Object.values(geometry.attributes).filter((one) => !isOfInstances(one));
  if (geometry.index) all.push(geometry.index);
  if (all.some((one) => uploadedOf(one).usage === DynamicDrawUsage)) return undefined;
  const isReadable = (one: Attribute): boolean =>
    hasTrueArray(one, uploads) && !('isFloat16BufferAttribute' in one);
  return {
    key: geometry,
    stamp: all.flatMap((one) => [one, uploadedOf(one).version]),
    read: () => (all.every(isReadable) ? lodGeometryOf(geometry) : undefined),
  };
}
