import * as THREE from 'three/webgpu';
import type { World } from '../three/side.js';
import type { TownWorld } from './worlds.js';

/** An instance's id is its mesh's place in the list. */
function batchOf(meshes: readonly THREE.Mesh[], material: THREE.Material): THREE.BatchedMesh {
  const geometries = [...new Set(meshes.map(({ geometry }) => geometry))];
  const vertices = geometries.reduce((sum, { attributes }) => sum + attributes.position.count, 0);
  const indices = geometries.reduce((sum, { index }) => sum + index!.count, 0);
  const batch = new THREE.BatchedMesh(meshes.length, vertices, indices, material);
  const ids = new Map(geometries.map((geometry) => [geometry, batch.addGeometry(geometry)]));
  for (const { geometry, matrixWorld } of meshes)
    batch.setMatrixAt(batch.addInstance(ids.get(geometry)!), matrixWorld);
  batch.castShadow = true;
  batch.receiveShadow = true;
  // `cullScene` does not sort within a draw either.
  batch.sortObjects = false;
  return batch;
}

/** Replaces the town's meshes with a `BatchedMesh` for each material. three.js culls each instance. */
export function batchByHand(world: TownWorld): World {
  const { scene, camera, root, meshes } = world;
  const moving = new Set(world.moving);
  const moves: { mesh: THREE.Mesh; batch: THREE.BatchedMesh; id: number }[] = [];
  scene.remove(root);
  for (const material of new Set(meshes.map((mesh) => mesh.material as THREE.Material))) {
    const own = meshes.filter((mesh) => mesh.material === material);
    const batch = batchOf(own, material);
    scene.add(batch);
    for (const [id, mesh] of own.entries()) if (moving.has(mesh)) moves.push({ mesh, batch, id });
  }
  function advance(frame: number): void {
    world.advance(frame);
    for (const { mesh, batch, id } of moves) {
      mesh.updateMatrixWorld();
      batch.setMatrixAt(id, mesh.matrixWorld);
    }
  }
  return { scene, camera, advance };
}
