import { describe, expect, test } from 'vitest';
import { createBoundsService, createCuller, createCullerSync } from 'webgpu-cull';
import { readBuffer, storageBuffer } from '../support/buffers.js';
import { facing, mesh, submitCull } from '../support/culler-scenes.js';
import { ownDevice } from '../support/device.js';
import { refusePipelines } from '../support/refused-pipelines.js';
import { cube, placement, standardCamera } from '../support/scenes.js';
import { outcomeOf } from '../support/service-checks.js';
import { watchDevice } from '../support/watch-device.js';

const OPTIONS = { capacity: 4, meshes: [mesh()] };
const matrices = placement(0, 0, -10);
const refusalOf = (kernel: string) =>
  expect.objectContaining({ code: 'gpu-error', message: expect.stringContaining(kernel) });

/** Keeps WebGPU's own report of a spoilt encoder out of the log. */
async function quietly(device: GPUDevice, run: () => void) {
  device.pushErrorScope('validation');
  run();
  return device.popErrorScope();
}

describe('a pipeline that is refused ahead of its use', () => {
  test.each([
    ['createCuller', 'write_draws', (device) => createCuller(device, OPTIONS)],
    ['createBoundsService', 'classify', (device) => createBoundsService(device)],
  ])('rejects %s, which leaves no buffer and may be tried again', async (_, kernel, create) => {
    const device = await ownDevice();
    const watch = watchDevice(device);
    const relent = refusePipelines(device, new RegExp(kernel));
    await expect(create(device)).rejects.toEqual(refusalOf(kernel));
    expect(watch.live.size).toBe(0);
    relent();
    expect(await outcomeOf(create(device))).toBe('resolved');
  });

  test('on a lost device says that it is lost', async () => {
    const device = await ownDevice();
    device.createComputePipelineAsync = () => Promise.reject(new Error('gone'));
    device.destroy();
    expect(await outcomeOf(createCuller(device, OPTIONS))).toBe('device-lost');
  });
});

describe('a pipeline that is refused at its first use', () => {
  test.each([
    ['an edit', /^(?!test_|write_draws|scan)/],
    ['the test', /^test_/],
    ['the write', /write_draws/],
  ])("in %s rejects the view's reads, and the next cull throws", async (_, kernel) => {
    const device = await ownDevice();
    refusePipelines(device, kernel);
    const culler = createCullerSync(device, OPTIONS);
    culler.setInstances({ matrices });
    const view = culler.createView();
    const reported = quietly(device, () => submitCull(device, culler, facing(view)));
    expect(await outcomeOf(view.readStats())).toBe('gpu-error');
    await reported;
    expect(() => submitCull(device, culler, facing(view))).toThrow(refusalOf(''));
  });

  test("spares other views, and leaves the caller's next encoder sound", async () => {
    const device = await ownDevice();
    const culler = await createCuller(device, OPTIONS);
    refusePipelines(device, /./);
    culler.setInstances({ matrices });
    const sorted = () => facing(culler.createView({ sort: 'front-to-back' }));
    const first = sorted();
    await quietly(device, () => submitCull(device, culler, first));
    expect(await outcomeOf(first.view.readStats())).toBe('gpu-error');

    const plain = culler.createView();
    const encoder = device.createCommandEncoder();
    expect(() => culler.cull(encoder, [facing(plain), sorted()])).toThrow(refusalOf('compiled'));
    expect(await quietly(device, () => device.queue.submit([encoder.finish()]))).toBeNull();
    const [{ args }] = plain.draws;
    expect(new Uint32Array(await readBuffer(device, args.buffer), args.offset)[1]).toBe(1);
  });

  test('by a throw makes that cull throw', async () => {
    const device = await ownDevice();
    const culler = createCullerSync(device, OPTIONS);
    device.createComputePipeline = () => {
      throw new TypeError('no');
    };
    expect(() => submitCull(device, culler, facing(culler.createView()))).toThrow(refusalOf('no'));
  });

  test('rejects the queries that need it, makes recorded ones throw, and spares others', async () => {
    const device = await ownDevice();
    const service = await createBoundsService(device);
    refusePipelines(device, /search_tree/);
    const boxes = service.createBoxes(cube(0, 0, -10, 1));
    const first = outcomeOf(service.nearest(boxes, [0, 0, 0]));
    expect([...(await service.cull(boxes, standardCamera()))]).toEqual([0]);
    expect(await first).toBe('gpu-error');
    await expect(service.nearest(boxes, [0, 0, 0])).rejects.toEqual(refusalOf('search_tree'));
    const output = { buffer: storageBuffer(device, new Uint32Array(2)) };
    const encoder = device.createCommandEncoder();
    expect(() => service.record.nearest(encoder, boxes, [0, 0, 0], output)).toThrow(
      refusalOf('search_tree'),
    );
    expect(await quietly(device, () => device.queue.submit([encoder.finish()]))).toBeNull();
  });
});
