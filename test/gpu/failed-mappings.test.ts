import { expect, test } from 'vitest';
import { facing, submitCull } from '../support/culler-scenes.js';
import { testCuller } from '../support/occlusion-frames.js';
import { cube, placement, standardCamera } from '../support/scenes.js';
import { outcomeOf } from '../support/service-checks.js';
import { afterCall } from '../support/watch-device.js';
import { watchedService } from '../support/watched-service.js';

test.each([
  ['mapAsync', new RangeError('no memory'), 'out-of-memory'],
  ['getMappedRange', new RangeError('no memory'), 'out-of-memory'],
  ['mapAsync', new DOMException('refused', 'OperationError'), 'gpu-error'],
  ['getMappedRange', new DOMException('refused', 'OperationError'), 'gpu-error'],
])('%s failing with %s gives %s, and the next read works', async (method, error, code) => {
  const { device, service } = await watchedService();
  let isFailing = true;
  afterCall(device, 'createBuffer', (buffer) => {
    if (!isFailing) return;
    const value = () => {
      if (method === 'mapAsync') return Promise.reject(error);
      throw error;
    };
    Object.defineProperty(buffer, method, { value });
  });
  const boxes = service.createBoxes(cube(0, 0, -10, 1));
  const culler = await testCuller(device, 1);
  culler.setInstances({ matrices: placement(0, 0, -10) });
  const view = culler.createView();
  submitCull(device, culler, facing(view));
  const read = () => [service.cull(boxes, standardCamera()), view.readVisible()];

  expect(await Promise.all(read().map(outcomeOf))).toEqual([code, code]);
  isFailing = false;
  expect(await Promise.all(read())).toEqual([Uint32Array.of(0), Uint32Array.of(0)]);
  expect(service.counters.bytesInFlight).toBe(0);
});
