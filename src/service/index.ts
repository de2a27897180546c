import { checkDevice } from '../gpu/buffers.js';
import { checkObject } from '../packing/checks.js';
import { Context } from './gpu/context.js';
import { GpuService } from './gpu/service.js';
import type { BoundsServiceOptions, GpuBoundsService } from './types.js';

/** Starts a bounds service on a device of yours. It needs no optional feature or raised limit. */
export async function createBoundsService(
  device: GPUDevice,
  options: BoundsServiceOptions = {},
): Promise<GpuBoundsService> {
  checkDevice(device);
  checkObject('options', options, ['stagingBudget']);
  const context = new Context(device, options.stagingBudget);
  await context.scheduler.checkOpen();
  return new GpuService(context);
}
