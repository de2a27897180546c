// A mesh instance's instances and geometry, as the culling takes them.

import type { CameraComponent, IndexBuffer, Mesh, MeshInstance, VertexBuffer } from 'playcanvas';
import type { Part } from '../../index.js';
import { NUMBERS, type Vertices, verticesIn } from '../core/vertices.js';
import type { GatheredTypes, Geometries, Geometry, Instancing } from '../gather/engine.js';
import { type Inside, internals, type Primitive } from './internals.js';
import type { CulledMeshLod, MeshCullOptions } from './options.js';

export interface PlayCanvas extends GatheredTypes {
  readonly mesh: MeshInstance;
  readonly lod: CulledMeshLod;
  readonly camera: CameraComponent;
}

type Element = Inside<'VertexElement'>;

/** The semantics of the matrix in the default instancing format. */
export const MATRIX_COLUMNS = ['ATTR11', 'ATTR12', 'ATTR14', 'ATTR15'];
const FLOAT32 = 6;

const formatOf = (buffer: VertexBuffer): Inside<'VertexFormat'> =>
  internals.open('VertexFormat', buffer.getFormat());

export const elementsOf = (buffer: VertexBuffer): Element[] =>
  formatOf(buffer).elements.map((element) => internals.open('VertexElement', element));

const named = (elements: readonly Element[], semantic: string): Element | undefined =>
  elements.find(({ name }) => name === semantic);

/** Nothing until it has been given data. */
export const gpuBufferOf = (buffer: VertexBuffer | IndexBuffer): GPUBuffer | null =>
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

export const partOf = ({ count, base, baseVertex }: Primitive, isIndexed: boolean): Part =>
  isIndexed
    ? { indexCount: count, firstIndex: base, baseVertex: baseVertex ?? 0 }
    : { vertexCount: count, firstVertex: base };

/** A vertex buffer's format never changes, and every draw asks. */
const knownVertices = new WeakMap<VertexBuffer, Vertices | undefined>();

function readVertices(own: VertexBuffer, buffer: GPUBuffer): Vertices | undefined {
  const element = named(elementsOf(own), 'POSITION');
  const numbers = element && NUMBERS.at(element.dataType);
  if (!numbers) return undefined;
  const { offset, stride, numComponents: size, normalize } = element;
  const count = own.getNumVertices();
  return verticesIn(buffer, {
    ...numbers,
    offset,
    stride,
    count,
    size,
    isNormalized: Boolean(normalize),
  });
}

function verticesOf(own: VertexBuffer): Vertices | undefined {
  const buffer = gpuBufferOf(own);
  let vertices = knownVertices.get(own);
  if (vertices?.buffer === buffer) return vertices;
  vertices = buffer ? readVertices(own, buffer) : undefined;
  knownVertices.set(own, vertices);
  return vertices;
}

function geometryOf(mesh: Mesh, style: number): Geometry | undefined {
  const vertices = mesh.vertexBuffer && verticesOf(mesh.vertexBuffer);
  if (!vertices) return undefined;
  const [primitive, indexBuffer] = primitiveOf(mesh, style);
  return { parts: [partOf(primitive, Boolean(indexBuffer))], vertices };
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
