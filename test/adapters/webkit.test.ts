// On WebKit, two indirect draws from one buffer in one pass can hang the GPU.

import * as THREE from 'three/webgpu';
import { describe, expect, onTestFinished, test } from 'vitest';
import { sequence } from '../support/culler-scenes.js';
import { field } from '../support/engines/rig.js';
import { nextFrame } from '../support/headless.js';
import { slowIf } from '../support/slow.js';
import { poseAs, SAFARI } from '../support/user-agents.js';
import { watchDevice } from '../support/watch-device.js';
import { ENGINES, useEngine } from './engines.js';

/** What has each engine make one draw twice in a pass. */
const REPEATS = {
  three: {
    'two groups with one range'(mesh) {
      mesh.geometry.clearGroups();
      for (const index of [0, 1]) mesh.geometry.addGroup(0, 36, index);
      mesh.material = [mesh.material, new THREE.MeshNormalNodeMaterial()];
    },
    'an ArrayCamera'(_, { rig, stage }) {
      const cameras = [0, 1].map((index) => {
        const camera = new THREE.PerspectiveCamera(45, 1, 0.5, 30);
        camera.viewport = new THREE.Vector4(64 * index, 0, 64, 96);
        camera.position.set(index, 6, 9);
        camera.lookAt(0, 0, 0);
        camera.updateMatrixWorld();
        return camera;
      });
      const array = new THREE.ArrayCamera(cameras);
      stage.render = () => {
        nextFrame();
        rig.renderer.render(stage.scene, array);
      };
    },
  },
  babylon: {
    'a depth prepass': (mesh) => void (mesh.material.needDepthPrePass = true),
    'a pass for each side'(mesh) {
      mesh.material.backFaceCulling = false;
      mesh.material.separateCullingPass = true;
    },
  },
  playcanvas: {
    'two layers'(mesh, { stage }) {
      const layer = stage.scene.scene.layers.getLayerByName('Skybox');
      layer.addMeshInstances([mesh]);
      onTestFinished(() => layer.removeMeshInstances([mesh]));
    },
  },
};

describe.each(ENGINES)('$name', (engine) => {
  const openScene = useEngine(engine);

  test.each([{}, { occlusion: true }])(
    'posing as Safari, no pass draws twice from a buffer: %j',
    slowIf(engine.folder !== 'three'),
    async (options) => {
      poseAs(SAFARI);
      const { stage, draws, lod, stockPicture, cull, expectPicture } = openScene();
      const [mesh] = stage.add({ matrices: field(400) }).meshes;
      for (const height of [2, 4])
        stage.add({ matrices: field(400), shape: 'ball' }).moveParent([0, height, 0], 0, 1);
      stage.addBlock([0, -1, 0], [40, 1, 40]);
      stage.addShadows('cascades');
      const stock = await stockPicture();
      const culling = await cull(options);
      for (const _ of sequence(2)) {
        for (const _ of sequence(2)) {
          await expectPicture(stock, { isCulled: true });
          expect(draws.count()).toBeGreaterThan(5);
          expect(draws.repeats()).toEqual([]);
        }
        culling.configure(mesh, { lods: [lod('box', 10), lod('box')] });
      }
    },
  );

  describe.each([{}, { occlusion: true }])('nor with %j', (options) => {
    test.each(Object.entries<Function>(REPEATS[engine.folder]))('and %s', async (_, repeat) => {
      poseAs(SAFARI);
      const scene = openScene();
      const { stage, device, draws, shoot, stockPicture, cull, expectPicture } = scene;
      const [mesh] = stage.add({ matrices: field(400) }).meshes;
      const removeWall = stage.addBlock([0, 2, -5], [6, 6, 0.2]);
      repeat(mesh, scene);
      const walled = await stockPicture();
      const { live } = watchDevice(device);
      const culling = await cull(options);
      for (const _ of sequence(2)) await expectPicture(walled, { isCulled: true });
      removeWall();
      const { pixels } = await shoot();
      expect(draws.count()).toBeGreaterThan(1);
      expect(draws.repeats()).toEqual([]);
      expect([...live].filter(({ label }) => label.endsWith('repeated draw'))).toEqual([]);
      culling.dispose();
      await expectPicture(pixels, { isCulled: false });
    });
  });

  test('elsewhere, the draws of a view share one', async () => {
    const { stage, draws, cull, shoot } = openScene();
    for (const shape of ['box', 'ball'] as const) stage.add({ matrices: field(400), shape });
    await cull();
    await shoot();
    expect(draws.repeats()).toEqual([{ isSameOffset: false }]);
  });
});
