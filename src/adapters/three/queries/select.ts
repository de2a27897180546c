import {
  Box3,
  type Frustum,
  Matrix4,
  type Mesh,
  type Object3D,
  Plane,
  type SkinnedMesh,
  Vector3,
} from 'three/webgpu';
import type { CulledScene } from '../culled-scene.js';
import type { Selected } from '../query-types.js';
import { boxOfGeometry, eachCandidate, instancesOf } from './instances.js';
import { findCandidates } from './live-boxes.js';

function planesOf(shape: Box3 | Frustum): Plane[] {
  if ('planes' in shape) return shape.planes;
  return [0, 1, 2].flatMap((axis) => [
    new Plane(new Vector3().setComponent(axis, 1), -shape.min.getComponent(axis)),
    new Plane(new Vector3().setComponent(axis, -1), shape.max.getComponent(axis)),
  ]);
}

function boxOf(mesh: Mesh): Box3 {
  const skinned = mesh as SkinnedMesh;
  if (!skinned.isSkinnedMesh) return boxOfGeometry(mesh.geometry);
  // As in three.js, the box of a pose is worked out once, and is the user's to renew.
  if (!skinned.boundingBox) skinned.computeBoundingBox();
  return skinned.boundingBox!;
}

export async function select(
  scene: Object3D,
  culled: CulledScene | undefined,
  shape: Box3 | Frustum,
): Promise<Selected[]> {
  if ('isBox3' in shape && shape.isEmpty()) return [];
  const candidates = await findCandidates(culled, planesOf(shape));
  const selected: Selected[] = [];
  const placed = new Box3();
  const matrix = new Matrix4();
  const touches = (box: Box3, world: Matrix4): boolean =>
    !box.isEmpty() && shape.intersectsBox(placed.copy(box).applyMatrix4(world));

  scene.traverseVisible((object) => {
    if (!(object as Partial<Mesh>).geometry) return;
    const instances = instancesOf(object);
    if (!instances) {
      if (touches(boxOf(object as Mesh), object.matrixWorld)) selected.push({ object });
      return;
    }
    const boxes: Box3[] = [];
    eachCandidate(instances, candidates, (index, own) => {
      boxes[own] ??= instances.boxOf(own);
      matrix.fromArray(instances.matrices, 16 * index).premultiply(object.matrixWorld);
      if (touches(boxes[own], matrix)) selected.push({ object, ...instances.nameOf(index) });
    });
  });
  return selected;
}
