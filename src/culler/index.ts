import { GpuCuller } from './culler.js';
import { checkCullerOptions, whenReady } from './start.js';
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
