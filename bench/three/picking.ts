// A click on one of many instances, and on one of many ordinary meshes.

import * as THREE from 'three/webgpu';
import { createRandom } from '../../test/support/random.js';
import { town } from '../../test/support/town.js';
import type { Case, Contender, Target } from '../harness.js';
import { mainThreadClock } from '../main-thread-clock.js';
import { drawFrame, openSide } from './side.js';

const INSTANCES = 500_000;

type Hit = THREE.Intersection | null;

function scattered(usage: THREE.Usage): THREE.InstancedMesh {
  const { range } = createRandom(27);
  const geometry = new THREE.IcosahedronGeometry(1);
  const mesh = new THREE.InstancedMesh(geometry, new THREE.MeshBasicMaterial(), INSTANCES);
  const matrix = new THREE.Matrix4();
  for (let id = 0; id < INSTANCES; id++) {
    matrix.makeRotationY(id).setPosition(range(-500, 500), range(0, 20), range(-500, 500));
    mesh.setMatrixAt(id, matrix);
  }
  mesh.instanceMatrix.setUsage(usage);
  return mesh;
}

function picking(detail: string, build: () => THREE.Object3D, target?: Target): Case {
  return {
    title: 'Picking',
    fixedSize: true,
    async run(bench) {
      const scene = new THREE.Scene().add(build());
      const camera = new THREE.PerspectiveCamera(50, 1, 0.5, 100);
      camera.position.set(0, 40, 120);
      camera.lookAt(0, 0, 60);
      const world = { scene, camera, advance() {} };
      const side = await openSide(bench.device, { name: detail, cull: {}, build: () => world });
      await drawFrame(side, 0);
      const raycaster = new THREE.Raycaster();
      const stock = (): Hit => raycaster.intersectObject(scene).at(0) ?? null;
      function check(hit: Hit): void {
        const expected = stock();
        const keys = ['object', 'instanceId', 'faceIndex', 'distance'] as const;
        if (keys.some((key) => hit?.[key] !== expected?.[key]))
          throw new Error('the hit is not that of Raycaster');
      }
      const contenders: Contender<Hit>[] = [
        { name: '`Raycaster`', run: stock, check },
        { name: '`raycast`', run: () => side.culling!.raycast(raycaster), check, target },
      ];
      const pointer = new THREE.Vector2();
      await bench.compare({
        detail: `${detail}, main thread`,
        contenders,
        clock: mainThreadClock,
        warmUp: 20,
        rounds: 61,
        prepare(frame) {
          pointer.set(0.3 * Math.sin(frame), 0.2 * Math.cos(3 * frame));
          raycaster.setFromCamera(pointer, camera);
        },
      });
      await side.dispose();
    },
  };
}

export const pickingCases: readonly Case[] = [
  picking('500,000 instances', () => scattered(THREE.StaticDrawUsage), { speedup: 50 }),
  picking('the same with dynamic usage', () => scattered(THREE.DynamicDrawUsage)),
  picking('a town of 10,000 meshes', () => town(100)),
];
