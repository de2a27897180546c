import { checkDevice } from '../gpu/buffers.js';
import { checkChoice, checkInteger, checkObject } from '../validate/arguments.js';
import { GpuCuller } from './culler.js';
import type { Culler, CullerOptions } from './types.js';

/** Makes a culler on a device of yours. It needs no optional feature or raised limit. */
export async function createCuller(device: GPUDevice, options: CullerOptions): Promise<Culler> {
  checkCullerOptions(device, options);
  return whenReady(new GpuCuller(device, options));
}

/** As `createCuller`, where nothing can be awaited. Shaders compile on first use, and a lack of memory shows at a later call. */
export function createCullerSync(device: GPUDevice, options: CullerOptions): Culler {
  checkCullerOptions(device, options);
  return new GpuCuller(device, options);
}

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
export async function whenReady<Made extends GpuCuller>(
  culler: Made,
  further?: Promise<unknown>,
): Promise<Made> {
  try {
    await Promise.all([GpuCuller.ready(culler), further]);
  } catch (error) {
    culler.destroy();
    throw error;
  }
  return culler;
}
