// An engine draws with cameras that the culler would refuse.

import * as THREE from 'three/webgpu';
import { describe, expect, test } from 'vitest';
import { sequence } from '../support/culler-scenes.js';
import { field } from '../support/engines/rig.js';
import { nextFrame } from '../support/headless.js';
import { gatherWarnings } from '../support/warnings.js';
import { ENGINES, useEngine } from './engines.js';

const SPOILERS: Record<string, (camera: THREE.Camera) => void> = {
  'swapped matrices'({ matrixWorldInverse, projectionMatrix }) {
    matrixWorldInverse.makeOrthographic(-9, 9, 9, -9, -25, 25, THREE.WebGPUCoordinateSystem);
    projectionMatrix.makeRotationX(0.2);
  },
  'a row-major projection'({ projectionMatrix }) {
    const { WebGPUCoordinateSystem } = THREE;
    projectionMatrix.makeOrthographic(-9, 9, 9, -9, 0.5, 30, WebGPUCoordinateSystem).transpose();
  },
  'a view that projects': (camera) => void (camera.matrixWorldInverse.elements[3] = 0.01),
  'a depth that never changes'({ projectionMatrix: { elements } }) {
    elements[10] = 0;
    elements[14] = 0;
  },
};

describe('three.js', () => {
  const openScene = useEngine(ENGINES[0]);

  describe.each([{}, { occlusion: true }])('with %j', (options) => {
    test.each(Object.entries(SPOILERS))('a camera with %s sees everything', async (_, spoil) => {
      const { rig, stage, stockPicture, cull, expectPicture } = openScene();
      const { renderer } = rig as unknown as { renderer: THREE.WebGPURenderer };
      const warnings = gatherWarnings();
      stage.add({ matrices: field(400) });
      const camera = new THREE.PerspectiveCamera(45, 4 / 3, 0.5, 30);
      camera.position.set(2, 6, -9);
      camera.lookAt(1, 1, 1);
      stage.render = () => {
        nextFrame();
        renderer.render(stage.scene as THREE.Scene, camera);
      };
      // The first render gives the camera the renderer's depth range.
      stage.render();
      camera.matrixWorldAutoUpdate = false;
      camera.updateMatrixWorld = () => {};
      spoil(camera);

      const stock = await stockPicture();
      const culling = await cull(options);
      for (const _ of sequence(3)) await expectPicture(stock, { isCulled: true });
      expect([(await culling.readStats()).visible, warnings]).toEqual([400, []]);
    });
  });
});
