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

/** `visitOrdinary` gets the meshes without instances that no ancestor orders, clips or switches. */
export function findMeshes(
  object: Object3D & Flags,
  visit: MeshVisitor<Mesh>,
  visitOrdinary?: (mesh: Mesh) => void,
): void {
  if (!object.visible || object.isBundleGroup) return;
  const mesh = object as Mesh;
  if (hasInstances(object))
    visit(mesh, object.isBatchedMesh ? (mesh as BatchedMesh).instanceCount : mesh.count);
  else if (object.isMesh && !object.isInstancedMesh) visitOrdinary?.(mesh);
  const { children } = object;
  if (children.length === 0) return;
  const governs =
    object.isLOD || object.isClippingGroup || (object.isGroup && object.renderOrder !== 0);
  for (const child of children) findMeshes(child, visit, governs ? undefined : visitOrdinary);
}
