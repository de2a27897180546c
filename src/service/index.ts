import { checkDevice } from '../gpu/buffers.js';
import { treeWarmups } from '../kernels/box-tree.js';
import { classifyWarmup } from '../kernels/classify.js';
import { cullWarmups } from '../kernels/select.js';
import { compactionWarmups } from '../primitives/compact.js';
import { checkObject } from '../packing/validate.js';
import { Context } from './gpu/context.js';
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
/** Starts a bounds service that needs no GPU. */
export function createBoundsService(
  device: 'cpu',
  options?: BoundsServiceOptions,
): Promise<CpuBoundsService>;
/** Starts a bounds service on whichever is given. */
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
  const context = new Context(device, options.stagingBudget);
  const warmups = [classifyWarmup, ...cullWarmups, ...compactionWarmups, ...treeWarmups];
  await Promise.all(warmups.map((warmup) => warmup(device, context.tuning)));
  await context.scheduler.checkOpen();
  return new GpuService(context);
}
