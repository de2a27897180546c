// Finds what there is to cull in a scene.

import type { BatchedMesh, InstancedMesh, Mesh, Object3D } from 'three/webgpu';
import type { MeshVisitor } from '../core/engine.js';

/** An object, with the flags that tell its class. */
export type Kinded = Object3D &
  Partial<
    Record<
      | 'isMesh'
      | 'isInstancedMesh'
      | 'isBatchedMesh'
      | 'isBundleGroup'
      | 'isLOD'
      | 'isGroup'
      | 'isClippingGroup',
      boolean
    >
  >;

export const hasInstances = (object: Kinded): boolean =>
  object.isMesh === true &&
  (object.isBatchedMesh === true ||
    (object.isInstancedMesh === true &&
      (object as InstancedMesh).instanceMatrix?.isInstancedBufferAttribute));

export const instanceCountOf = (mesh: Mesh & Kinded): number =>
  mesh.isBatchedMesh ? (mesh as BatchedMesh).instanceCount : mesh.count;

/** Visits the meshes with instances, where no render walks the scene anyway. */
export function findMeshes(object: Kinded, visit: MeshVisitor<Mesh>): void {
  if (!object.visible || object.isBundleGroup) return;
  if (hasInstances(object)) visit(object as Mesh, instanceCountOf(object as Mesh));
  for (const child of object.children) findMeshes(child, visit);
}

/** All that is drawn if it is in view. */
export function drawnObjectsOf(scene: Object3D): Mesh[] {
  const found: Mesh[] = [];
  scene.traverseVisible((object) => {
    if ((object as Partial<Mesh>).material) found.push(object as Mesh);
  });
  return found;
}
