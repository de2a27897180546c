// An `InstancedMesh` and a `BatchedMesh` behind one face, with what their own `raycast` would read.

import {
  BatchedMesh,
  Box3,
  BufferGeometry,
  InstancedMesh,
  type Intersection,
  type Mesh,
  type Object3D,
  Sphere,
} from 'three/webgpu';
import { measuredBounds } from '../bounds.js';
import { type Inside, internals } from '../internals.js';
import { hasInstances } from '../scan.js';

/** How three.js names an instance in a hit. */
export type InstanceName = Pick<Intersection, 'instanceId' | 'batchId'>;

export interface Instances {
  readonly mesh: InstancedMesh | BatchedMesh;
  /** Indices are under this. */
  readonly count: number;
  /** 16 numbers an instance, in the space of the mesh. */
  readonly matrices: ArrayLike<number>;
  /** A subclass or an add-on has a `raycast` of its own, which must be the one that answers. */
  readonly hasOwnRaycast: boolean;
  /** Which geometry an instance has, or -1 if it is not shown. */
  shapeAt(index: number): number;
  /** Those that are in use. */
  shapes(): number[];
  /** With its `boundingSphere`. It lasts until the next call. */
  geometryOf(shape: number): BufferGeometry;
  boxOf(shape: number): Box3;
  nameOf(index: number): InstanceName;
}

/** What `computeBoundingBox` would give. The geometry is given no `boundingBox`, as that would later go stale. */
export function boxOfGeometry(geometry: BufferGeometry): Box3 {
  const { attributes, morphAttributes, boundingBox } = geometry;
  if (!attributes.position?.array?.length) return boundingBox ?? new Box3();
  const hasOwnBox = geometry.computeBoundingBox !== BufferGeometry.prototype.computeBoundingBox;
  if (!hasOwnBox && !morphAttributes.position) return measuredBounds(attributes.position);
  const standIn = Object.assign(Object.create(geometry) as BufferGeometry, {
    boundingBox: new Box3(),
  });
  standIn.computeBoundingBox();
  return standIn.boundingBox;
}

export function withSphere(geometry: BufferGeometry): BufferGeometry {
  if (geometry.boundingSphere === null) geometry.computeBoundingSphere();
  return geometry;
}

function ofInstanced(mesh: InstancedMesh): Instances {
  const matrices = mesh.instanceMatrix.array ?? [];
  return {
    mesh,
    count: Math.min(mesh.count, matrices.length / 16),
    matrices,
    hasOwnRaycast: mesh.raycast !== InstancedMesh.prototype.raycast,
    shapeAt: () => 0,
    shapes: () => [0],
    geometryOf: () => withSphere(mesh.geometry),
    boxOf: () => boxOfGeometry(mesh.geometry),
    nameOf: (instanceId) => ({ instanceId }),
  };
}

function ofBatched(mesh: BatchedMesh): Instances {
  const batch = internals.open('BatchedMesh', mesh);
  const infos = batch._instanceInfo as readonly Inside<'BatchedInstance'>[];
  const geometries = batch._geometryInfo as readonly Inside<'BatchedGeometry'>[];
  const { index, attributes } = mesh.geometry;
  const bounds = { boundingBox: new Box3(), boundingSphere: new Sphere() };
  const part = Object.assign(new BufferGeometry(), { index, attributes }, bounds);
  return {
    mesh,
    count: infos.length,
    matrices: batch._matricesTexture.image.data!,
    hasOwnRaycast: mesh.raycast !== BatchedMesh.prototype.raycast,
    shapeAt: (at) => (infos[at].active && infos[at].visible ? infos[at].geometryIndex : -1),
    shapes: () => [...geometries.keys()].filter((shape) => geometries[shape].active),
    geometryOf(shape) {
      const { start, count } = mesh.getGeometryRangeAt(shape)!;
      part.setDrawRange(start, count);
      mesh.getBoundingBoxAt(shape, bounds.boundingBox);
      mesh.getBoundingSphereAt(shape, bounds.boundingSphere);
      return part;
    },
    boxOf: (shape) => mesh.getBoundingBoxAt(shape, new Box3())!,
    nameOf: (batchId) => ({ batchId }),
  };
}

export function instancesOf(object: Object3D): Instances | undefined {
  if (!hasInstances(object)) return undefined;
  return 'isBatchedMesh' in object
    ? ofBatched(object as BatchedMesh)
    : ofInstanced(object as InstancedMesh);
}

/** The indices to look at: those that the culler has found, or else all. */
export function eachCandidate(
  instances: Instances,
  found: ReadonlyMap<Mesh, ArrayLike<number>>,
  visit: (index: number, shape: number) => void,
): void {
  const indices = found.get(instances.mesh);
  for (let at = 0, length = indices?.length ?? instances.count; at < length; at++) {
    const index = indices ? indices[at] : at;
    const shape = index < instances.count ? instances.shapeAt(index) : -1;
    if (shape >= 0) visit(index, shape);
  }
}
