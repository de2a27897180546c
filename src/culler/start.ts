import { checkDevice } from '../gpu/buffers.js';
import { checkChoice, checkInteger, checkObject } from '../validate/arguments.js';
import { GpuCuller } from './culler.js';
import type { CullerOptions } from './types.js';

export function checkCullerOptions(
  device: GPUDevice,
  options: Omit<CullerOptions, 'meshes'>,
  further: readonly string[] = [],
): void {
  checkDevice(device);
  checkObject('options', options, ['capacity', 'meshes', 'timing', ...further]);
  if (options.timing !== undefined) checkChoice('timing', options.timing, [true, false]);
  checkInteger('capacity', options.capacity, 0, Infinity);
}

/** A culler that does not get ready is destroyed. */
export async function whenReady<Made extends GpuCuller>(culler: Made): Promise<Made> {
  try {
    await GpuCuller.ready(culler);
  } catch (error) {
    culler.destroy();
    throw error;
  }
  return culler;
}
