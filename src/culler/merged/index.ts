import { checkCullerOptions, whenReady } from '../start.js';
import { GpuMergingCuller } from './culler.js';
import type { MergingCuller, MergingCullerOptions } from './types.js';

/** As `createCuller`, for scenes in which many instances have a geometry of their own. */
export async function createMergingCuller(
  device: GPUDevice,
  options: MergingCullerOptions,
): Promise<MergingCuller> {
  checkCullerOptions(device, options, ['indexBuffer']);
  return whenReady(new GpuMergingCuller(device, options));
}
