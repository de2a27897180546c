// Instances on a square grid, shared among meshes by place or by kind.

import { CSMShadowNode } from 'three/addons/csm/CSMShadowNode.js';
import * as THREE from 'three/webgpu';
import { formatCount } from '../harness.js';
import type { Case } from '../harness.js';
import { compareMainThread, streetCamera, turnCamera } from './main-thread.js';
import type { World } from './side.js';

interface Layout {
  readonly meshes: number;
  readonly isTiled?: boolean;
  readonly cascades?: number;
  readonly isMoving?: boolean;
}

function worldOf(count: number, { meshes: meshCount, isTiled, cascades, isMoving }: Layout): World {
  const scene = new THREE.Scene();
  const camera = streetCamera();
  const geometry = new THREE.BoxGeometry(0.55, 0.55, 0.55);
  const material = new THREE.MeshLambertMaterial();
  const each = Math.floor(count / meshCount);
  const [side, tileSide, across] = [count, each, meshCount].map((area) =>
    Math.ceil(Math.sqrt(area)),
  );
  const pose = new THREE.Object3D();
  const color = new THREE.Color();
  const meshes = Array.from({ length: meshCount }, (_, index) => {
    const mesh = new THREE.InstancedMesh(geometry, material, each);
    for (let id = 0; id < each; id++) {
      const cell = id * meshCount + index;
      const x = isTiled ? (index % across) * tileSide + (id % tileSide) : cell % side;
      const z = isTiled
        ? Math.floor(index / across) * tileSide + Math.floor(id / tileSide)
        : Math.floor(cell / side);
      pose.position.set(x - side / 2, 0, z - side / 2);
      pose.rotation.set(cell, 2 * cell, 0);
      pose.updateMatrix();
      mesh.setMatrixAt(id, pose.matrix).setColorAt(id, color.setHSL((cell * 0.618) % 1, 0.7, 0.5));
    }
    return Object.assign(mesh, { castShadow: true, receiveShadow: true });
  });
  const sun = new THREE.DirectionalLight(0xffffff, 2);
  sun.position.set(100, 200, 30);
  if (cascades) {
    sun.castShadow = true;
    sun.shadow.mapSize.set(256, 256);
    sun.shadow.shadowNode = new CSMShadowNode(sun, { cascades, maxFar: camera.far });
  }
  scene.add(...meshes, sun, new THREE.AmbientLight());
  return {
    scene,
    camera,
    advance(frame) {
      turnCamera(camera, frame);
      for (const { instanceMatrix } of isMoving ? meshes : []) {
        const { array } = instanceMatrix;
        for (let at = 13; at < array.length; at += 16) array[at] = (((at >> 4) + frame) % 16) / 16;
        instanceMatrix.needsUpdate = true;
      }
    },
  };
}

function caseOf(name: string, layout: Layout): Case {
  return {
    title: `Main thread, ${name}`,
    onNullDevice: true,
    run(bench) {
      const { count } = bench.scene;
      const target = { within: layout.isMoving ? 3 : 2 };
      return compareMainThread(
        bench,
        `${formatCount(count)} instances`,
        () => worldOf(count, layout),
        target,
      );
    },
  };
}

export const manyMeshCases: readonly Case[] = [
  caseOf('200 scattered kinds, no shadows', { meshes: 200 }),
  caseOf('200 tiles, no shadows', { meshes: 200, isTiled: true }),
  caseOf('200 scattered kinds, three cascades', { meshes: 200, cascades: 3 }),
  caseOf('200 tiles, three cascades', { meshes: 200, isTiled: true, cascades: 3 }),
  caseOf('one mesh, all moving', { meshes: 1, isMoving: true }),
  caseOf('200 scattered kinds, all moving', { meshes: 200, isMoving: true }),
];
