import { checkDevice } from '../gpu/buffers.js';
import { checkChoice, checkInteger, checkObject } from '../validate/arguments.js';
import { GpuCuller } from './culler.js';
import type { Culler, CullerOptions } from './types.js';

/** Makes a culler on a device of yours. It needs no optional feature or raised limit. */
export async function createCuller(device: GPUDevice, options: CullerOptions): Promise<Culler> {
  const culler = startCuller(device, options);
  try {
    await GpuCuller.ready(culler);
  } catch (error) {
    culler.destroy();
    throw error;
  }
  return culler;
}

/** As `createCuller`, where nothing can be awaited. Shaders compile on first use, and a lack of memory shows at a later call. */
export function createCullerSync(device: GPUDevice, options: CullerOptions): Culler {
  return startCuller(device, options);
}

function startCuller(device: GPUDevice, options: CullerOptions): GpuCuller {
  checkDevice(device);
  checkObject('options', options, ['capacity', 'meshes', 'timing']);
  if (options.timing !== undefined) checkChoice('timing', options.timing, [true, false]);
  checkInteger('capacity', options.capacity, 0, Infinity);
  return new GpuCuller(device, options);
}
