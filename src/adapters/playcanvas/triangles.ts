import type { IndexBuffer, MeshInstance } from 'playcanvas';
import { NUMBERS } from '../core/vertices.js';
import { type CpuAttribute, type CpuTriangles, lodGeometryOf } from '../gather/triangles.js';
import type { Inside } from './internals.js';
import { elementsOf, gpuBufferOf, primitiveOf } from './meshes.js';

const TRIANGLES = 4;
/** By the engine's index formats. */
const INDEX_ARRAYS = [Uint8Array, Uint16Array, Uint32Array];
const ROLES: Partial<Record<string, CpuAttribute['role']>> = {
  POSITION: 'position',
  NORMAL: 'normal',
};

function indicesOf(buffer: IndexBuffer): ArrayLike<number> {
  const type = INDEX_ARRAYS[buffer.getFormat()];
  const data = buffer.lock() as ArrayBuffer | ArrayBufferView<ArrayBuffer>;
  const { buffer: bytes, byteOffset } = ArrayBuffer.isView(data) ? data : new DataView(data);
  return new type(bytes, byteOffset, buffer.getNumIndices());
}

/** Nothing unless it draws triangles whose order does not show. */
export function trianglesOf({
  mesh,
  material,
  renderStyle,
}: MeshInstance): CpuTriangles | undefined {
  const [{ type, baseVertex }, indexBuffer] = primitiveOf(mesh!, renderStyle);
  if (type !== TRIANGLES || baseVertex || material?.transparent) return undefined;
  const { vertexBuffer } = mesh!;
  const describe = (element: Inside<'VertexElement'>): CpuAttribute[] => {
    const { name, offset, stride, numComponents: size, dataType, normalize } = element;
    const numbers = NUMBERS.at(dataType);
    const layout = numbers && {
      ...numbers,
      offset,
      stride,
      size,
      isNormalized: Boolean(normalize),
    };
    const role = ROLES[name] ?? 'other';
    return name === 'TANGENT' ? [] : [{ role, data: vertexBuffer.lock(), layout }];
  };
  return {
    buffers: [vertexBuffer, indexBuffer].flatMap((one) => (one && gpuBufferOf(one)) ?? []),
    read: () =>
      lodGeometryOf(
        elementsOf(vertexBuffer).flatMap(describe),
        indexBuffer ? indicesOf(indexBuffer) : undefined,
      ),
  };
}
