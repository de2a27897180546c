// Finds what there is to cull in a scene.

import type { BatchedMesh, InstancedMesh, Mesh, Object3D } from 'three/webgpu';
import type { MeshVisitor } from '../core/engine.js';

type Flags = Partial<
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

export const hasInstances = (object: Object3D & Flags): boolean =>
  object.isMesh === true &&
  (object.isBatchedMesh === true ||
    (object.isInstancedMesh === true &&
      (object as InstancedMesh).instanceMatrix?.isInstancedBufferAttribute));

/** Gets each object that is drawn. A mesh is free if no ancestor orders, clips or switches it. */
export type ObjectVisitor = (object: Mesh, isFreeMesh: boolean) => void;

export function findMeshes(
  object: Object3D & Flags,
  visit: MeshVisitor<Mesh>,
  visitAny?: ObjectVisitor,
  isGoverned = false,
): void {
  if (!object.visible || object.isBundleGroup) return;
  const mesh = object as Mesh;
  if (hasInstances(object))
    visit(mesh, object.isBatchedMesh ? (mesh as BatchedMesh).instanceCount : mesh.count);
  if (mesh.material)
    visitAny?.(
      mesh,
      object.isMesh === true && !object.isInstancedMesh && !object.isBatchedMesh && !isGoverned,
    );
  const { children } = object;
  if (children.length === 0) return;
  const governs =
    object.isLOD || object.isClippingGroup || (object.isGroup && object.renderOrder !== 0);
  for (const child of children) findMeshes(child, visit, visitAny, isGoverned || governs);
}
