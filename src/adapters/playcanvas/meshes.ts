// A mesh instance's instances and geometry, as the culling takes them.

import type { Mesh, MeshInstance, VertexBuffer } from 'playcanvas';
import type { Instancing, Level, Shape } from '../gather/engine.js';
import { boundsOfVertices } from '../gather/vertices.js';
import type { LodThreshold, MeshOptions } from '../core/settings.js';
import { type Aabb, type Part, vec3 } from '../../index.js';
import {
  type Element,
  elementsOf,
  gpuBufferOf,
  instanceBufferOf,
  type Primitive,
  primitiveOf,
  strideOf,
} from './internals.js';

/** One level of detail. */
export interface CulledMeshLod extends LodThreshold {
  /** It is drawn with the mesh instance's material. */
  readonly mesh: Mesh;
}

/** How one mesh instance is culled. */
export interface MeshCullOptions extends MeshOptions<CulledMeshLod> {}

/** The semantics of the matrix in the default instancing format. */
export const MATRIX_COLUMNS = ['ATTR11', 'ATTR12', 'ATTR14', 'ATTR15'];
const FLOAT32 = 6;
/** By the engine's `TYPE_` constants, each with the number that is normalised to 1. */
const NUMBER_TYPES = [
  [Int8Array, 2 ** 7 - 1],
  [Uint8Array, 2 ** 8 - 1],
  [Int16Array, 2 ** 15 - 1],
  [Uint16Array, 2 ** 16 - 1],
  [Int32Array, 1],
  [Uint32Array, 1],
  [Float32Array, 1],
] as const;

const elementOf = ({ format }: VertexBuffer, semantic: string): Element | undefined =>
  elementsOf(format).find(({ name }) => name === semantic);

/** The CPU's copy of a buffer, from an element's first number on. */
function numbersOf(
  buffer: VertexBuffer,
  { dataType, offset }: Element,
): (ArrayLike<number> & { BYTES_PER_ELEMENT: number }) | undefined {
  const [data, [Numbers] = []] = [
    buffer.lock() as ArrayBuffer | ArrayBufferView<ArrayBuffer>,
    NUMBER_TYPES.at(dataType),
  ];
  if (!Numbers || !data) return undefined;
  const [whole, start] = ArrayBuffer.isView(data)
    ? [data.buffer, data.byteOffset + offset]
    : [data, offset];
  const size = Numbers.BYTES_PER_ELEMENT;
  if (start % size !== 0) return undefined;
  return new Numbers(whole, start, Math.floor((data.byteLength - offset) / size));
}

export function instancingOf(instance: MeshInstance): Instancing | undefined {
  const own = instanceBufferOf(instance);
  const [buffer, stride] = own ? [gpuBufferOf(own), strideOf(own.format)] : [];
  if (!own || !buffer || !stride || !instance.node) return undefined;
  const columns = MATRIX_COLUMNS.map((semantic) => elementOf(own, semantic));
  const matrixOffset = columns[0]?.offset ?? 0;
  const isMatrix = columns.every(
    (column, at) =>
      column?.dataType === FLOAT32 &&
      column.numComponents === 4 &&
      column.offset === matrixOffset + 16 * at,
  );
  if (!isMatrix) return undefined;
  const parent = instance.node.getWorldTransform().data;
  return { streams: [{ buffer, stride }], matrixOffset, count: instance.instancingCount, parent };
}

export function matricesOf(instance: MeshInstance): ArrayLike<number> | undefined {
  const buffer = instanceBufferOf(instance)!;
  return numbersOf(buffer, elementOf(buffer, MATRIX_COLUMNS[0])!);
}

export const partOf = ({ count, base, baseVertex }: Primitive, isIndexed: boolean): Part =>
  isIndexed
    ? { indexCount: count, firstIndex: base, baseVertex: baseVertex ?? 0 }
    : { vertexCount: count, firstVertex: base };

function measure(vertices: VertexBuffer, positions: GPUBuffer): Aabb | undefined {
  const element = elementOf(vertices, 'POSITION');
  const numbers = element && numbersOf(vertices, element);
  // A compute shader may have written to it before it was watched.
  if (!numbers || element.numComponents < 3 || positions.usage & GPUBufferUsage.STORAGE)
    return undefined;
  const { min, max } = boundsOfVertices(
    numbers,
    vertices.getNumVertices(),
    element.stride / numbers.BYTES_PER_ELEMENT,
  );
  const scale = element.normalize ? 1 / NUMBER_TYPES[element.dataType][1] : 1;
  return { min: vec3.scale(min, scale), max: vec3.scale(max, scale) };
}

function levelOf(mesh: Mesh, style: number): Level | undefined {
  const vertices = mesh.vertexBuffer;
  const positions = vertices && gpuBufferOf(vertices);
  if (!positions) return undefined;
  const [primitive, indexBuffer] = primitiveOf(mesh, style);
  return {
    parts: [partOf(primitive, Boolean(indexBuffer))],
    vertices,
    positions,
    measure: () => measure(vertices, positions),
    stated: () => ({ min: mesh.aabb.getMin().clone(), max: mesh.aabb.getMax().clone() }),
  };
}

/** Why the mesh's shaders cannot draw this LOD, if they cannot. */
export function mismatchOf({ mesh }: MeshInstance, lod: Mesh): string | undefined {
  if (!lod.vertexBuffer) return 'has no vertices';
  const wanted = mesh?.vertexBuffer ? elementsOf(mesh.vertexBuffer.format) : [];
  const missing = wanted.find(({ name }) => !elementOf(lod.vertexBuffer, name));
  return missing && `has no ${missing.name} data, which the mesh has`;
}

export function shapeOf(instance: MeshInstance, { lods }: MeshCullOptions): Shape | undefined {
  const style = instance.renderStyle;
  const own = instance.mesh ? levelOf(instance.mesh, style) : undefined;
  const levels = lods?.map(({ mesh }) =>
    mismatchOf(instance, mesh) ? undefined : levelOf(mesh, style),
  ) ?? [own];
  if (!own || !levels.every((level) => level !== undefined)) return undefined;
  return { parts: own.parts, levels, padding: 0 };
}
