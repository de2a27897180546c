// A BatchedMesh of three shapes. three.js tests each instance on the CPU; it does not sort them here.

import * as extensions from '@three.ez/batched-mesh-extensions';
import * as THREE from 'three/webgpu';
import { formatCount } from '../harness.js';
import type { Case, Contender } from '../harness.js';
import { compareMainThread, streetCamera, turnCamera } from './main-thread.js';
import type { Side, World } from './side.js';

const COUNT = 100_000;
const SIDE = Math.ceil(Math.sqrt(COUNT));

function createBatch(): THREE.BatchedMesh {
  const mesh = new THREE.BatchedMesh(COUNT, 200, 400, new THREE.MeshNormalMaterial());
  mesh.addGeometry(new THREE.BoxGeometry());
  mesh.addGeometry(new THREE.ConeGeometry(0.6, 1, 6));
  mesh.addGeometry(new THREE.SphereGeometry(0.6, 6, 4));
  const matrix = new THREE.Matrix4();
  for (let id = 0; id < COUNT; id++) {
    matrix
      .makeRotationY(id)
      .setPosition(2 * (id % SIDE) - SIDE, 0, 2 * Math.floor(id / SIDE) - SIDE);
    mesh.setMatrixAt(mesh.addInstance(id % 3), matrix);
  }
  return Object.assign(mesh, { perObjectFrustumCulled: true, sortObjects: false });
}

function build(): World {
  const scene = new THREE.Scene().add(createBatch());
  const camera = streetCamera();
  return { scene, camera, advance: (frame) => turnCamera(camera, frame) };
}

/** Its draws do not suit this renderer, so only its culling is timed: it would still have to make them. */
function threeEz({ camera, scene }: Side): Contender[] {
  // Its methods go on this mesh alone, so that the baseline keeps those of three.js.
  const { computeBVH, frustumCulling, BVHCulling, getPositionAt, applyMatrixAtToSphere } =
    extensions;
  const mesh = Object.assign(createBatch(), { BVHCulling, getPositionAt, applyMatrixAtToSphere });
  computeBVH.call(mesh, THREE.WebGPUCoordinateSystem);
  const countOf = (batch: object): number => Reflect.get(batch, '_multiDrawCount') as number;
  const contender: Contender = {
    name: '@three.ez/batched-mesh-extensions, its BVH culling alone',
    run: () => frustumCulling.call(mesh, camera),
    check() {
      const share = countOf(mesh) / countOf(scene.children[0]);
      if (Math.abs(share - 1) > 0.05) throw new Error(`it lists ${share} of what three.js does`);
    },
  };
  return [contender];
}

export const batchCase: Case = {
  title: 'Main thread, BatchedMesh',
  fixedSize: true,
  run: (bench) =>
    compareMainThread(bench, `${formatCount(COUNT)} instances`, build, { speedup: 10 }, threeEz),
};
