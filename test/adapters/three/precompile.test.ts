import * as THREE from 'three/webgpu';
import { expect, test } from 'vitest';
import { waitForPipelines } from '../../support/lazy-pipelines.js';
import { afterCall } from '../../support/watch-device.js';
import { field } from './stage.js';
import { openTwins } from './twins.js';
import { expectAllTaken, litMesh, yard } from './yard.js';

const twins = await openTwins();

test('after compileAsync, the first frame is culled and builds nothing', async () => {
  waitForPipelines();
  const rig = await twins((side) => {
    side.scene.fog = new THREE.FogExp2(0xffffff, 0.02);
    yard(side, (id) => Object.assign(litMesh(id), { receiveShadow: id % 2 === 0 }));
    side.add(field(new THREE.MeshToonMaterial()).translateY(-3));
  });
  const { renderer, scene, camera, target } = rig.culled;
  renderer.setRenderTarget(target);
  const compiled = renderer.compileAsync(scene, camera);
  renderer.setRenderTarget(null);
  await compiled;
  const built: string[] = [];
  for (const name of [
    'createRenderPipeline',
    'createComputePipeline',
    'createShaderModule',
  ] as const)
    afterCall(rig.device, name, (_, { label }) => built.push(`${name} ${label}`));
  renderer.setRenderTarget(target);
  renderer.render(scene, camera);
  expect(built).toEqual([]);
  await rig.shows();
  expectAllTaken(rig);
});
