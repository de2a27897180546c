import { expect, test } from 'vitest';
import { facing, mesh, submitCull } from '../../support/culler-scenes.js';
import { testDevice } from '../../support/device.js';
import { boxMatrix, testCuller } from '../../support/occlusion-frames.js';

test('lodScale moves the thresholds, and margin keeps what lies just outside', async () => {
  const device = await testDevice();
  const culler = await testCuller(device, 2, [
    mesh([{ indexCount: 6, maxDistance: 12 }, { indexCount: 3 }]),
  ]);
  // The second box is 3 / sqrt(2) beyond the right plane.
  culler.setInstances({
    matrices: Float32Array.from([...boxMatrix([0, 0, -10]), ...boxMatrix([35, 0, -30])]),
  });
  const view = culler.createView();
  const counts = async (filters: object) => {
    submitCull(device, culler, { ...facing(view), ...filters });
    return (await view.readStats()).visibleByLod;
  };
  expect(await counts({})).toEqual([1, 0]);
  expect(await counts({ lodScale: 1.5 })).toEqual([0, 1]);
  expect(await counts({ margin: 2 })).toEqual([1, 0]);
  expect(await counts({ margin: 2.2 })).toEqual([1, 1]);
});
