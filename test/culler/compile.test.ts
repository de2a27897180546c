// After `compile`, no cull waits for a pipeline. Each case has a device on which nothing is compiled.

import { expect, test } from 'vitest';
import { createCullerSync, type Culler, type ViewOptions } from 'webgpu-cull';
import { storageBuffer } from '../support/buffers.js';
import { camera } from '../support/cameras.js';
import { facing, mesh, sequence } from '../support/culler-scenes.js';
import { ownDevice } from '../support/device.js';
import { meshletMesh, meshletModel } from '../support/meshlet-model.js';
import { createRandom } from '../support/random.js';
import { placement, randomMatrices } from '../support/scenes.js';
import { afterCall } from '../support/watch-device.js';

const COUNT = 2000;
const LODS = [{ indexCount: 36, maxDistance: 50 }, { indexCount: 6 }];
const matrices = randomMatrices(createRandom(26), COUNT);
const meshIds = sequence(COUNT).map((id) => id % 2);

interface Case {
  readonly options: (device: GPUDevice) => ViewOptions;
  readonly load?: (culler: Culler, device: GPUDevice) => void;
}

const CASES: Record<string, Case> = {
  'occlusion, hysteresis and a margin': {
    options: () => ({ occlusion: true, hysteresis: 0.1, margin: 1, minPixels: 1 }),
  },
  'a sort by depth, and matrices': {
    options: () => ({ sort: 'back-to-front', output: 'matrices', cameraRelative: true }),
  },
  'a sort by id, and gathered records': {
    options: (device) => ({
      sort: 'id',
      gather: [{ buffer: storageBuffer(device, new Uint32Array(COUNT)), stride: 4 }],
    }),
  },
  'meshlets with occlusion': {
    options: () => ({ output: 'meshlets', maxVisible: 4096, occlusion: true, coneCulling: true }),
  },
  'f64 matrices, bounds of their own and driven ids': {
    options: () => ({}),
    load(culler, device) {
      const bounds = sequence(COUNT).flatMap(() => [0, 0, 0, 1, 1, 1]);
      culler.setInstances({ matrices: Float64Array.from(matrices), meshIds, bounds });
      const buffer = storageBuffer(device, matrices);
      culler.drive({ firstId: 100, count: 50, matrices: { buffer } });
    },
  },
  "matrices in the caller's buffer": {
    options: () => ({}),
    load: (culler, device) =>
      culler.setInstances({ matrices: { buffer: storageBuffer(device, matrices) }, meshIds }),
  },
};

test.each(Object.keys(CASES))('compile leaves nothing to wait for, with %s', async (name) => {
  const device = await ownDevice({ dawnFlags: ['backend=null'] });
  const options = CASES[name].options(device);
  const one = options.output === 'meshlets' ? meshletMesh(await meshletModel(500)) : mesh(LODS);
  const culler = createCullerSync(device, { capacity: COUNT, meshes: [one, one] });
  const { load = () => culler.setInstances({ matrices, meshIds }) } = CASES[name];
  load(culler, device);
  const waits: string[] = [];
  afterCall(device, 'createComputePipeline', (_, { label }) => waits.push(label!));

  expect(culler.isCompiled(options)).toBe(false);
  await culler.compile(options);
  expect(culler.isCompiled(options)).toBe(true);

  const view = culler.createView(options);
  const size = { width: 1024, height: 512 };
  const usage = GPUTextureUsage.TEXTURE_BINDING;
  const depthTexture = device.createTexture({ size, format: 'depth32float', usage });
  for (const frame of sequence(3)) {
    const encoder = device.createCommandEncoder();
    culler.cull(encoder, [facing(view, camera({ viewport: size }))]);
    if (options.occlusion) culler.cullLate(encoder, [{ view, depthTexture }]);
    device.queue.submit([encoder.finish()]);
    culler.removeInstances([frame]);
    culler.updateInstances({ ids: [7], layers: [2] });
    if (!name.includes('buffer'))
      culler.updateInstances({ ids: [9], matrices: placement(0, 0, 0) });
  }
  expect(waits).toEqual([]);
  culler.destroy();
});

test('compile refuses bad options, and a culler that is destroyed', async () => {
  const device = await ownDevice({ dawnFlags: ['backend=null'] });
  const culler = createCullerSync(device, { capacity: 1, meshes: [mesh()] });
  await expect(culler.compile({ sort: 'up' })).rejects.toMatchObject({ code: 'invalid-argument' });
  culler.destroy();
  await expect(culler.compile()).rejects.toMatchObject({ code: 'destroyed' });
});
