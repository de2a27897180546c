import type { Mesh } from '@babylonjs/core/Meshes/mesh.js';
import { type CpuAttribute, type CpuTriangles, lodGeometryOf } from '../gather/triangles.js';
import { fillModeOf, NUMBER_TYPES } from './meshes.js';

const TRIANGLES = 0;

/** Nothing unless it draws triangles whose order does not show. */
export function trianglesOf(mesh: Mesh): CpuTriangles | undefined {
  const isPlain = mesh.subMeshes.every(
    (subMesh) =>
      fillModeOf(mesh, subMesh) === TRIANGLES &&
      !subMesh.getMaterial()?.needAlphaBlendingForMesh(mesh),
  );
  if (!isPlain) return undefined;
  const geometry = mesh.geometry!;
  const own = Object.values(geometry.getVertexBuffers()!).filter((one) => !one.getIsInstanced());
  const indexBuffer = mesh.isUnIndexed ? null : geometry.getIndexBuffer();
  const wrapped = [...own.map(({ effectiveBuffer }) => effectiveBuffer), indexBuffer];
  const describe = (attribute: (typeof own)[number]): CpuAttribute[] => {
    const { byteOffset: offset, byteStride: stride, normalized: isNormalized } = attribute;
    const kind = attribute.getKind();
    const numbers = NUMBER_TYPES.get(attribute.type);
    const layout = numbers && {
      ...numbers,
      offset,
      stride,
      isNormalized,
      size: attribute.getSize(),
    };
    const role = kind === 'position' || kind === 'normal' ? kind : 'other';
    return kind === 'tangent' ? [] : [{ role, data: attribute.getData(), layout }];
  };
  return {
    buffers: wrapped.flatMap((one) => (one?.underlyingResource as GPUBuffer | undefined) ?? []),
    read: () =>
      lodGeometryOf(own.flatMap(describe), indexBuffer ? geometry.getIndices()! : undefined),
  };
}
