import { checkDevice } from '../gpu/buffers.js';
import { PLAIN_BOXES } from './gpu/kernels/box-source.js';
import { treeKernels } from './gpu/kernels/box-tree.js';
import { classifyKernel } from './gpu/kernels/classify.js';
import { selectKernels } from './gpu/kernels/select.js';
import { compactionKernels } from '../gpu/primitives/compact.js';
import { sortKernels } from '../gpu/primitives/radix-sort.js';
import { checkObject } from '../validate/arguments.js';
import { ServiceContext } from './gpu/context.js';
import { GpuService } from './gpu/service.js';
import { CpuService } from './cpu/service.js';
import type {
  BoundsService,
  BoundsServiceOptions,
  CpuBoundsService,
  GpuBoundsService,
} from './types.js';

/** Starts a bounds service on a device of yours. It needs no optional feature or raised limit. */
export function createBoundsService(
  device: GPUDevice,
  options?: BoundsServiceOptions,
): Promise<GpuBoundsService>;
/** With `'cpu'`, starts one that needs no GPU. */
export function createBoundsService(
  device: 'cpu',
  options?: BoundsServiceOptions,
): Promise<CpuBoundsService>;
/** With a value that may be either, gives what the two have in common. */
export function createBoundsService(
  device: GPUDevice | 'cpu',
  options?: BoundsServiceOptions,
): Promise<BoundsService>;
export async function createBoundsService(
  device: GPUDevice | 'cpu',
  options: BoundsServiceOptions = {},
): Promise<BoundsService> {
  checkObject('options', options, ['stagingBudget']);
  if (device === 'cpu') return new CpuService();
  checkDevice(device);
  const context = new ServiceContext(device, options.stagingBudget);
  const { tuning } = context;
  const constants = { ...PLAIN_BOXES, COUNT_PLANES: false, KIND: 0, MARKED: tuning.marked };
  const common = [
    classifyKernel,
    ...selectKernels,
    ...compactionKernels,
    ...treeKernels,
    ...sortKernels(tuning),
  ];
  try {
    await Promise.all(
      [...new Set(common)].map((kernel) => kernel.warmUp(device, tuning, constants)),
    );
    await context.scheduler.checkOpen();
  } catch (error) {
    context.destroy();
    throw error;
  }
  return new GpuService(context);
}
