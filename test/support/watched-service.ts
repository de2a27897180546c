import { setImmediate } from 'node:timers/promises';
import { expect, onTestFinished } from 'vitest';
import { createBoundsService } from 'webgpu-cull';
import type { BoundsServiceOptions } from 'webgpu-cull';
import { requestDevice } from 'webgpu-cull/node';
import { afterCall, watchDevice } from './watch-device.js';

/**
 * A service on a device of the running test's own. The test fails on an uncaptured GPU error, and
 * Vitest fails the run on an unhandled rejection.
 */
export async function watchedService(options?: BoundsServiceOptions) {
  const device = await requestDevice();
  const watch = watchDevice(device);
  const service = await createBoundsService(device, options);
  onTestFinished(async () => {
    await device.queue.onSubmittedWorkDone();
    await setImmediate();
    service.destroy();
    device.destroy();
    expect(watch.uncaptured).toEqual([]);
  });
  /** Resolves just after the next submit, before any of its results can arrive. */
  const nextSubmit = () => new Promise((resolve) => afterCall(device.queue, 'submit', resolve));
  return { device, service, watch, nextSubmit };
}
