import { describe, expect, test } from 'vitest';
import { field } from '../support/engines/rig.js';
import { SLOW } from '../support/slow.js';
import { gatherWarnings } from '../support/warnings.js';
import { ENGINES, useEngine } from './engines.js';

/** Few adapters have such buffers. With the limit only claimed, any buffer that goes over the real one is still an error. */
function claimLargeBuffers(device: GPUDevice) {
  const limits = { maxBufferSize: 2 ** 32 };
  for (const name in device.limits) limits[name] ??= device.limits[name];
  Object.defineProperty(device, 'limits', { value: limits, configurable: true });
}

for (const engine of ENGINES)
  describe(`${engine.name}, with buffers of 4 GiB and default bindings`, SLOW, () => {
    const openScene = useEngine(engine);
    // A mesh whose instances are gathered must fit a binding.
    const most = engine.name === 'three.js' ? 3_200_000 : 2_050_000;

    test(`${most} instances and then 100,000 more are culled`, async () => {
      const warnings = gatherWarnings();
      const { stage, cull, shoot, draws, device } = openScene();
      claimLargeBuffers(device);
      const culling = await cull();
      const meshes = [];
      for (const count of [most, 100_000]) {
        meshes.push(...stage.add({ matrices: field(count) }).meshes);
        await shoot();
        expect(draws.count()).toBe(meshes.length);
      }
      expect([meshes.map((mesh) => culling.isCulled(mesh)), warnings]).toEqual([[true, true], []]);
    });
  });
