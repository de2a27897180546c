import { expect, test } from 'vitest';
import { createBoundsService, createCuller } from 'webgpu-cull';
import { mesh, sequence } from '../support/culler-scenes.js';
import { cube } from '../support/scenes.js';
import { outcomeOf, thrownBy } from '../support/service-checks.js';
import { watchedService } from '../support/watched-service.js';

/** Takes no memory until it is written. */
const zeros = (length: number) => new Float32Array(length);

function expectRefusal(call: () => unknown, limit: number) {
  const { code, message } = thrownBy(call);
  expect([code, message]).toEqual(['limit-exceeded', expect.stringContaining(String(limit))]);
}

test('one past each limit of a service is refused, with no buffer allocated', async () => {
  const { service: gpu, watch } = await watchedService();
  const services = [
    [gpu, 11_184_810],
    [await createBoundsService('cpu'), 2 ** 24],
  ] as const;
  for (const [service, most] of services) {
    const boxes = service.createBoxes(cube(0, 0, 0, 1));
    const { buffers } = watch.calls;
    expectRefusal(() => service.createBoxes(zeros(6 * (most + 1))), most);
    expectRefusal(() => service.createSpheres(zeros(4 * (most + 1))), most);
    expectRefusal(() => service.raycast(boxes, zeros(6 * (2 ** 20 + 1))), 2 ** 20);
    expectRefusal(() => service.nearest(boxes, zeros(3 * (2 ** 20 + 1))), 2 ** 20);
    expectRefusal(() => service.nearest(boxes, zeros(3 * (2 ** 18 + 1)), { k: 32 }), 2 ** 18);
    expect(watch.calls.buffers).toBe(buffers);
  }
});

test('past each limit of a culler is refused, with no buffer allocated', async () => {
  const { device, watch } = await watchedService();
  const lods = (count: number) =>
    sequence(count, 1).map((n) => ({ indexCount: 3, maxDistance: n }));
  const refused = [
    { capacity: 2 ** 22 + 1, meshes: [mesh()] },
    { capacity: Number.MAX_SAFE_INTEGER, meshes: [mesh()] },
    { capacity: 2 ** 22, meshes: Array(6000).fill(mesh()) },
    { capacity: 1, meshes: Array(65_537).fill(mesh()) },
    { capacity: 1, meshes: [mesh(lods(9))] },
  ];
  for (const options of refused)
    expect(await outcomeOf(createCuller(device, options))).toBe('limit-exceeded');
  expect(watch.calls.buffers).toBe(0);

  const culler = await createCuller(device, { capacity: 2 ** 22, meshes: [mesh(lods(8))] });
  const { buffers } = watch.calls;
  expectRefusal(() => culler.setInstances({ matrices: zeros(16 * (2 ** 22 + 1)) }), 2 ** 22);
  expect(thrownBy(() => culler.createView()).message).toMatch(/set maxVisible to \d+/);
  expect(watch.calls.buffers).toBe(buffers);
  culler.destroy();
});
