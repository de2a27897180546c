// Metal allows a process 32 timestamp query sets.
import { expect, onTestFinished, test } from 'vitest';
import { requestDevice } from 'webgpu-cull/node';
import { facing, sequence } from '../support/culler-scenes.js';
import { testCuller } from '../support/occlusion-frames.js';
import { placement } from '../support/scenes.js';
import { afterCall, watchDevice } from '../support/watch-device.js';

async function timedDevice() {
  const device = await requestDevice({ requiredFeatures: ['timestamp-query'] });
  onTestFinished(() => device.destroy());
  return device;
}

/** Culls them all in one encoder. */
function statsOf(device: GPUDevice, cullers: Awaited<ReturnType<typeof testCuller>>[]) {
  const encoder = device.createCommandEncoder();
  const views = cullers.map((culler) => {
    const view = culler.createView();
    culler.setInstances({ matrices: placement(0, 0, -10) });
    culler.cull(encoder, [facing(view)]);
    return view;
  });
  device.queue.submit([encoder.finish()]);
  return Promise.all(views.map((view) => view.readStats()));
}

test('the cullers of a device share one, until the last is destroyed', async () => {
  const device = await timedDevice();
  const live = new Set<GPUQuerySet>();
  afterCall(device, 'createQuerySet', (set) => {
    live.add(set);
    afterCall(set, 'destroy', () => live.delete(set));
  });
  for (const count of [40, 2]) {
    const cullers = await Promise.all(sequence(count).map(() => testCuller(device, 4)));
    expect(live.size).toBe(1);
    cullers.shift()!.destroy();
    for (const { visible, gpuMilliseconds } of await statsOf(device, cullers)) {
      expect(visible).toBe(1);
      expect(gpuMilliseconds).toBeGreaterThanOrEqual(0);
    }
    for (const culler of cullers) culler.destroy();
    expect(live.size).toBe(0);
  }
});

test.each(['is invalid', 'throws'])('one that %s loses only the timing', async (failure) => {
  const device = await timedDevice();
  const { uncaptured } = watchDevice(device);
  const create = device.createQuerySet.bind(device);
  Object.defineProperty(device, 'createQuerySet', {
    value(descriptor: GPUQuerySetDescriptor) {
      if (failure === 'throws') throw new RangeError('too many query sets');
      return create({ ...descriptor, count: 2 ** 20 });
    },
  });
  const [stats] = await statsOf(device, [await testCuller(device, 4)]);
  expect(stats.visible).toBe(1);
  expect(stats).not.toHaveProperty('gpuMilliseconds');
  expect(uncaptured).toEqual([]);
});
