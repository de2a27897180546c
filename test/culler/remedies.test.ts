// @module-tag slow
// Follows the advice of each limit's error.
import { expect, test } from 'vitest';
import { createCuller } from 'webgpu-cull';
import { mesh, sequence } from '../support/culler-scenes.js';
import { testDevice } from '../support/device.js';
import { testCuller } from '../support/occlusion-frames.js';
import { thrownBy } from '../support/service-checks.js';

const EIGHT_LODS = mesh(sequence(8, 1).map((maxDistance) => ({ indexCount: 3, maxDistance })));

test.each([65_536, 60_000])('a view of %d meshes with 8 LODs', async (count) => {
  const device = await testDevice();
  let culler = await testCuller(device, 400_000, Array(count).fill(EIGHT_LODS));
  const { code, message } = thrownBy(() => culler.createView());
  expect(code).toBe('limit-exceeded');
  const meshes = /at most (\d+) meshes/.exec(message)?.[1];
  if (meshes) culler = await testCuller(device, 400_000, Array(Number(meshes)).fill(EIGHT_LODS));
  const maxVisible = Number(/maxVisible to (\d+)/.exec(message)![1]);
  const view = culler.createView({ maxVisible });
  expect((await view.readStats()).frame).toBe(0);
});

test('a capacity is told of larger limits only if those would help', async () => {
  const device = await testDevice();
  const refusal = (capacity: number) =>
    createCuller(device, { capacity, meshes: [mesh()] }).catch(({ message }) => message);
  expect(await refusal(2 ** 24 + 1)).not.toContain('request');
  const [, buffer, binding] = /maxBufferSize of (\d+) .*Size of (\d+)/.exec(
    await refusal(4_200_000),
  )!;
  const requiredLimits = {
    maxBufferSize: Number(buffer),
    maxStorageBufferBindingSize: Number(binding),
  };
  const culler = await testCuller(await testDevice({ requiredLimits }), 4_200_000);
  expect(culler.capacity).toBe(4_200_000);
});
