import { setImmediate } from 'node:timers/promises';
import { expect, onTestFinished } from 'vitest';
import { createBoundsService } from 'webgpu-cull';
import type { BoundsServiceOptions } from 'webgpu-cull';
import { borrowedDevice } from './device.js';
import { afterCall, watchDevice } from './watch-device.js';

/**
 * A service that ends with the running test. The test fails on an uncaptured GPU error, and
 * Vitest fails the run on an unhandled rejection.
 */
export async function watchedService(options?: BoundsServiceOptions, open = borrowedDevice) {
  const device = await open();
  const watch = watchDevice(device);
  const service = await createBoundsService(device, options);
  onTestFinished(async () => {
    await device.queue.onSubmittedWorkDone();
    await setImmediate();
    service.destroy();
    expect(watch.uncaptured).toEqual([]);
  });
  /** Resolves just after the next submit, before any of its results can arrive. */
  const nextSubmit = () => new Promise((resolve) => afterCall(device.queue, 'submit', resolve));
  return { device, service, watch, nextSubmit };
}
