// Disposing of a mesh must not cost more when there are more of them.

import * as THREE from 'three/webgpu';
import { cullScene } from 'webgpu-cull/three';
import { nextFrame } from '../../test/support/headless.js';
import { createRenderer } from '../../test/support/three.js';
import { type Case, type Contender, formatCount } from '../harness.js';

interface Disposal extends Contender {
  fill(): Promise<void>;
}

function disposalOf(renderer: THREE.WebGPURenderer, count: number): Disposal {
  const scene = new THREE.Scene();
  const camera = new THREE.PerspectiveCamera();
  const geometry = new THREE.BoxGeometry();
  const material = new THREE.MeshBasicMaterial();
  const culling = cullScene(renderer, scene, { minInstances: 1 });
  let meshes: THREE.InstancedMesh[] = [];
  return {
    name: `${formatCount(count)} meshes`,
    async fill() {
      meshes = Array.from({ length: count }, () => new THREE.InstancedMesh(geometry, material, 4));
      // Out of view they are in the culler all the same, and three.js has nothing of its own to free.
      for (const mesh of meshes) scene.add(mesh.translateZ(9));
      nextFrame();
      renderer.render(scene, camera);
      const { tested } = await culling.readStats();
      if (tested !== 4 * count) throw new Error(`${tested} instances are culled`);
      scene.children.length = 0;
    },
    run() {
      for (const mesh of meshes.toReversed()) mesh.dispose();
    },
    check() {
      if (meshes.some((mesh) => culling.isCulled(mesh))) throw new Error('a mesh was kept');
    },
  };
}

export const disposalCase: Case = {
  title: 'Disposing of meshes',
  fixedSize: true,
  onNullDevice: true,
  async run(bench) {
    const renderer = await createRenderer(bench.nullDevice);
    renderer.setRenderTarget(new THREE.RenderTarget(16, 16));
    const few = disposalOf(renderer, 1500);
    const many = { ...disposalOf(renderer, 15_000), target: { within: 15 } };
    await bench.compare({
      detail: 'main thread on the null back end',
      contenders: [few, many],
      rounds: 5,
      warmUp: 1,
      async prepare() {
        for (const one of [few, many]) await one.fill();
      },
    });
  },
};
