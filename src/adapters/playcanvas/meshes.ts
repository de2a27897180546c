// A mesh instance's instances and geometry, as the culling takes them.

import type { IndexBuffer, Mesh, MeshInstance, VertexBuffer } from 'playcanvas';
import { type Aabb, type Part, vec3 } from '../../index.js';
import type { GatheredTypes, Geometries, Geometry, Instancing } from '../gather/engine.js';
import { boundsOfVertices } from '../gather/vertices.js';
import { type Inside, internals, type Primitive } from './internals.js';
import type { CulledMeshLod, MeshCullOptions } from './options.js';

export interface PlayCanvas extends GatheredTypes {
  readonly mesh: MeshInstance;
  readonly lod: CulledMeshLod;
}

type Element = Inside<'VertexElement'>;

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

const formatOf = (buffer: VertexBuffer): Inside<'VertexFormat'> =>
  internals.open('VertexFormat', buffer.getFormat());

const elementsOf = (buffer: VertexBuffer): Element[] =>
  formatOf(buffer).elements.map((element) => internals.open('VertexElement', element));

const named = (elements: readonly Element[], semantic: string): Element | undefined =>
  elements.find(({ name }) => name === semantic);

/** Nothing until it has been given data. */
export const gpuBufferOf = (buffer: VertexBuffer): GPUBuffer | null =>
  internals.open('BufferImpl', internals.open('Buffer', buffer).impl).buffer;

export function instanceBufferOf(instance: MeshInstance): VertexBuffer | null {
  const { instancingData } = internals.open('MeshInstance', instance);
  return instancingData && internals.open('InstancingData', instancingData).vertexBuffer;
}

/** What a mesh draws as solid, wireframe or points. */
export function primitiveOf(mesh: Mesh, style: number): [Primitive, IndexBuffer | null] {
  const opened = internals.open('Mesh', mesh);
  if (!mesh.primitive[style]) opened.prepareRenderState(style);
  return [mesh.primitive[style], mesh.indexBuffer[style]];
}

/** The CPU's copy of a buffer, from an element's first number on. */
function numbersOf(
  buffer: VertexBuffer,
  { dataType, offset }: Element,
): (ArrayLike<number> & { BYTES_PER_ELEMENT: number }) | undefined {
  const data = buffer.lock() as ArrayBuffer | ArrayBufferView<ArrayBuffer>;
  const Numbers = NUMBER_TYPES.at(dataType)?.[0];
  if (!Numbers || !data) return undefined;
  const isView = ArrayBuffer.isView(data);
  const whole = isView ? data.buffer : data;
  const start = (isView ? data.byteOffset : 0) + offset;
  const size = Numbers.BYTES_PER_ELEMENT;
  if (start % size !== 0) return undefined;
  return new Numbers(whole, start, Math.floor((data.byteLength - offset) / size));
}

interface RecordFormat {
  readonly stride: number;
  readonly matrixOffset: number;
}

/** A vertex format never changes, and every draw asks. */
const recordFormats = new WeakMap<object, RecordFormat | undefined>();

/** Nothing unless each record has a matrix as in the default instancing format. */
function readRecordFormat(buffer: VertexBuffer): RecordFormat | undefined {
  const { interleaved, size: stride } = formatOf(buffer);
  const elements = elementsOf(buffer);
  const columns = MATRIX_COLUMNS.map((semantic) => named(elements, semantic));
  const matrixOffset = columns[0]?.offset ?? 0;
  const isMatrix = columns.every(
    (column, at) =>
      column?.dataType === FLOAT32 &&
      column.numComponents === 4 &&
      column.offset === matrixOffset + 16 * at,
  );
  return interleaved && isMatrix ? { stride, matrixOffset } : undefined;
}

export function instancingOf(instance: MeshInstance): Instancing | undefined {
  const own = instanceBufferOf(instance);
  const buffer = own && gpuBufferOf(own);
  if (!buffer || !instance.node) return undefined;
  const key = own.getFormat();
  if (!recordFormats.has(key)) recordFormats.set(key, readRecordFormat(own));
  const format = recordFormats.get(key);
  if (!format) return undefined;
  const { stride, matrixOffset } = format;
  const parent = instance.node.getWorldTransform().data;
  return { streams: [{ buffer, stride }], matrixOffset, count: instance.instancingCount, parent };
}

export function matricesOf(instance: MeshInstance): ArrayLike<number> | undefined {
  const buffer = instanceBufferOf(instance)!;
  return numbersOf(buffer, named(elementsOf(buffer), MATRIX_COLUMNS[0])!);
}

export const partOf = ({ count, base, baseVertex }: Primitive, isIndexed: boolean): Part =>
  isIndexed
    ? { indexCount: count, firstIndex: base, baseVertex: baseVertex ?? 0 }
    : { vertexCount: count, firstVertex: base };

function measure(vertices: VertexBuffer, positions: GPUBuffer): Aabb | undefined {
  const element = named(elementsOf(vertices), 'POSITION');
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

function geometryOf(mesh: Mesh, style: number): Geometry | undefined {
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
  const wanted = mesh?.vertexBuffer ? elementsOf(mesh.vertexBuffer) : [];
  const given = elementsOf(lod.vertexBuffer);
  const missing = wanted.find(({ name }) => !named(given, name));
  return missing && `has no ${missing.name} data, which the mesh has`;
}

export function geometriesOf(
  instance: MeshInstance,
  { lods }: MeshCullOptions,
): Geometries | undefined {
  const style = instance.renderStyle;
  const own = instance.mesh ? geometryOf(instance.mesh, style) : undefined;
  const levels = lods?.map(({ mesh }) =>
    mismatchOf(instance, mesh) ? undefined : geometryOf(mesh, style),
  ) ?? [own];
  if (!own || !levels.every((level) => level !== undefined)) return undefined;
  return { own, lods: levels, padding: 0 };
}
