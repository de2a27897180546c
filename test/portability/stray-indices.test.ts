// WGSL may end an invocation that indexes out of bounds, even if it drops the value.
import { expect, test } from 'vitest';
import { createBoundsService } from 'webgpu-cull';
import { camera } from '../support/cameras.js';
import { facing, MIXED_MESHES, sequence, submitCull } from '../support/culler-scenes.js';
import { depthTextureOf } from '../support/depth-textures.js';
import { meteredDevice } from '../support/metered-device.js';
import { testCuller } from '../support/occlusion-frames.js';
import { underOtherTuning } from '../support/other-tuning.js';
import { createRandom } from '../support/random.js';
import { randomMatrices64, standardCamera } from '../support/scenes.js';
import { SLOW } from '../support/slow.js';
import { countingStrays } from '../support/stray-indices.js';

const COUNT = 5003;

/** The kernels that index out of bounds while a scene with unused ids is sorted, culled and queried. */
async function strayKernels(rewrite: (code: string) => string, { otherTuning = false } = {}) {
  const { device, readMeters } = await meteredDevice((code) => countingStrays(rewrite(code)));
  const create = () =>
    Promise.all([testCuller(device, COUNT, MIXED_MESHES), createBoundsService(device)]);
  const [culler, service] = await (otherTuning ? underOtherTuning(device, create) : create());
  const random = createRandom(136);
  culler.setInstances({
    matrices: randomMatrices64(random, COUNT),
    meshIds: sequence(COUNT).map(() => random.index(MIXED_MESHES.length)),
  });
  culler.removeInstances(sequence(100, 2000));
  const sorted = culler.createView({ sort: 'front-to-back', output: 'matrices' });
  submitCull(device, culler, facing(sorted));

  const view = culler.createView({ occlusion: true, hysteresis: 0.1 });
  const [width, height] = [301, 167];
  const samples = [new Float32Array(width * height).fill(0.98)];
  const depthTexture = depthTextureOf(device, { width, height, samples }, 'depth32float');
  const encoder = device.createCommandEncoder();
  for (const _ of sequence(2)) {
    culler.cull(encoder, [{ ...facing(view, camera()), viewport: { width, height } }]);
    culler.cullLate(encoder, [{ view, depthTexture }]);
  }
  device.queue.submit([encoder.finish()]);
  expect((await view.readVisible()).length).toBeGreaterThan(0);

  const boxes = service.createBoxes(culler);
  await Promise.all([
    service.classify(boxes, standardCamera()),
    service.nearest(boxes, [0, 0, 0], { k: 32 }),
    service.cull(boxes, standardCamera()),
    service.union(boxes),
  ]);
  const strays = (await readMeters()).filter(({ count }) => count > 0);
  return [...new Set(strays.map(({ kernel }) => kernel))];
}

test.each([false, true])(
  'no kernel indexes out of bounds, other tuning: %s, seed 136',
  SLOW,
  async (otherTuning) => {
    expect(await strayKernels((code) => code, { otherTuning })).toEqual([]);
  },
);

test("the check sees a read of an unused id's mesh", SLOW, async () => {
  const unguarded = (code: string) => code.replace('entry == 0u || entry >= DRIVEN', 'false');
  expect(await strayKernels(unguarded)).toEqual(['locate_instances']);
});
