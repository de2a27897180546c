// A mesh's thin instances and geometry, as the culling takes them.

import type { Camera } from '@babylonjs/core/Cameras/camera.js';
import type { VertexBuffer } from '@babylonjs/core/Buffers/buffer.js';
import type { Mesh } from '@babylonjs/core/Meshes/mesh.js';
import type { SubMesh } from '@babylonjs/core/Meshes/subMesh.js';
import type { Part } from '../../index.js';
import { MATRIX_BYTES } from '../core/matrices.js';
import { NUMBERS, type Vertices, verticesIn } from '../core/vertices.js';
import type { GatheredTypes, Geometries, Geometry, Instancing, Stream } from '../gather/engine.js';
import { internals } from './internals.js';
import type { CulledMeshLod, MeshCullOptions } from './options.js';

export interface Babylon extends GatheredTypes {
  readonly mesh: Mesh;
  readonly lod: CulledMeshLod;
  readonly camera: Camera;
}

const WIREFRAME = 1;
const POINTS = 2;
const FLOAT = 5126;
/** By the constants of `VertexBuffer`. */
export const NUMBER_TYPES = /* @__PURE__ */ new Map(
  NUMBERS.map((numbers, at) => [at < 7 ? 5120 + at : 5131, numbers]),
);
const MATRIX_COLUMNS = ['world0', 'world1', 'world2', 'world3'];

/** An `InstancedMesh` has most members of a `Mesh`, but not this one. */
export const isMesh = (value: unknown): value is Mesh =>
  (value as Partial<Mesh> | undefined)?.forcedInstanceCount !== undefined;

export const countOf = (mesh: Mesh): number => mesh.forcedInstanceCount || mesh.thinInstanceCount;

/** The bytes that a draw reads: a copy, if the user's were not aligned as WebGPU needs. */
function sourceOf(attribute: VertexBuffer): (Stream & { offset: number }) | undefined {
  const { effectiveBuffer, effectiveByteStride, effectiveByteOffset } = attribute;
  const buffer = effectiveBuffer?.underlyingResource as GPUBuffer | undefined;
  return buffer && { buffer, stride: effectiveByteStride, offset: effectiveByteOffset };
}

export const positionsOf = ({ geometry }: Mesh): GPUBuffer | undefined =>
  geometry?.getVertexBuffer('position')?.effectiveBuffer?.underlyingResource as
    GPUBuffer | undefined;

export function instancingOf(mesh: Mesh): Instancing | undefined {
  const attributes = mesh.geometry?.getVertexBuffers();
  const first = attributes?.world0 && sourceOf(attributes.world0);
  if (!first || first.offset + MATRIX_BYTES > first.stride) return undefined;
  const streams: Stream[] = [first];
  let columns = 0;
  for (const kind in attributes) {
    const attribute = attributes[kind];
    if (!attribute.getIsInstanced()) continue;
    const own = sourceOf(attribute);
    if (!own || attribute.getInstanceDivisor() !== 1) return undefined;
    if (own.offset + attribute.getSize(true) > own.stride) return undefined;
    const index = streams.findIndex(
      ({ buffer, stride }) => buffer === own.buffer && stride === own.stride,
    );
    if (index < 0) streams.push(own);
    const isInPlace = own.offset === first.offset + 16 * MATRIX_COLUMNS.indexOf(kind);
    if (index === 0 && isInPlace && attribute.type === FLOAT && attribute.getSize() === 4)
      columns++;
  }
  if (columns !== MATRIX_COLUMNS.length) return undefined;
  return {
    streams,
    matrixOffset: first.offset,
    count: countOf(mesh),
    parent: mesh.getWorldMatrix().m,
  };
}

export function fillModeOf(mesh: Mesh, subMesh: SubMesh): number {
  const { forcePointsCloud, forceWireframe } = mesh.getScene();
  if (forcePointsCloud) return POINTS;
  if (forceWireframe) return WIREFRAME;
  return mesh.overrideRenderingFillMode ?? subMesh.getMaterial()?.fillMode ?? 0;
}

function partOf(owner: Mesh, subMesh: SubMesh, fillMode: number): Part {
  const { indexStart, indexCount, verticesStart, verticesCount } = subMesh;
  if (fillMode === WIREFRAME) return { indexCount: 6 * Math.floor(indexCount / 3), firstIndex: 0 };
  if (owner.isUnIndexed || fillMode === POINTS)
    return { vertexCount: verticesCount, firstVertex: verticesStart };
  return { indexCount, firstIndex: indexStart };
}

/** An attribute's layout never changes, and every draw asks. */
const knownVertices = new WeakMap<VertexBuffer, { total: number; vertices?: Vertices }>();

function readVertices(attribute: VertexBuffer, total: number): Vertices | undefined {
  const source = sourceOf(attribute);
  const numbers = NUMBER_TYPES.get(attribute.type);
  if (!source || !numbers || attribute.getIsInstanced()) return undefined;
  return verticesIn(source.buffer, {
    ...numbers,
    offset: source.offset,
    stride: source.stride,
    // The engine counts short after an offset, badly so in a plain array, and not at all without a copy.
    count:
      total > 0 && !(source.offset > 0 && Array.isArray(attribute.getData()))
        ? Math.ceil(total)
        : Infinity,
    isNormalized: attribute.normalized,
    size: attribute.getSize(),
  });
}

function verticesOf({ geometry }: Mesh): Vertices | undefined {
  const attribute = geometry?.getVertexBuffer('position');
  if (!attribute) return undefined;
  const total = geometry!.getTotalVertices();
  const known = knownVertices.get(attribute);
  const buffer: unknown = attribute.effectiveBuffer?.underlyingResource;
  if (known?.total === total && known.vertices?.buffer === buffer) return known.vertices;
  const vertices = readVertices(attribute, total);
  knownVertices.set(attribute, { total, vertices });
  return vertices;
}

/** `owner` is the mesh or one of its LODs. */
function geometryOf(mesh: Mesh, owner: Mesh): Geometry | undefined {
  const vertices = verticesOf(owner);
  if (!vertices) return undefined;
  const parts = owner.subMeshes.map((subMesh, at) =>
    partOf(owner, subMesh, fillModeOf(mesh, mesh.subMeshes[at])),
  );
  return { parts, vertices };
}

/** Why the mesh's shaders cannot draw this LOD, if they cannot. */
export function mismatchOf(mesh: Mesh, lod: Mesh): string | undefined {
  const wanted = mesh.subMeshes?.length ?? 0;
  const given = lod.subMeshes?.length ?? 0;
  if (given !== wanted) return `has ${given} submeshes, and the mesh has ${wanted}`;
  const attributes = Object.entries(mesh.geometry?.getVertexBuffers() ?? {});
  const missing = attributes.find(
    ([kind, own]) => !own.getIsInstanced() && !lod.isVerticesDataPresent(kind),
  );
  return missing && `has no '${missing[0]}' data, which the mesh has`;
}

export function geometriesOf(mesh: Mesh, { lods }: MeshCullOptions): Geometries | undefined {
  // A LOD is drawn through these members.
  for (const lod of lods ?? []) internals.open('Mesh', lod.mesh);
  const own = mesh.subMeshes && geometryOf(mesh, mesh);
  if (!own) return undefined;
  const levels = lods?.map(({ mesh: lod }) =>
    mismatchOf(mesh, lod) ? undefined : geometryOf(mesh, lod),
  ) ?? [own];
  if (!levels.every((level) => level !== undefined)) return undefined;
  return {
    own,
    lods: levels,
    padding: mesh.renderOutline ? Math.abs(mesh.outlineWidth) : 0,
  };
}
