import { afterAll, beforeAll } from 'vitest';
import { createBoundsService } from 'webgpu-cull';
import type { BoundsService } from 'webgpu-cull';
import { testDevice } from './device.js';

export const gpuService = async () => createBoundsService(await testDevice());
export const compatibilityService = async () =>
  createBoundsService(await testDevice({ featureLevel: 'compatibility' }));

/** Every back end that the query contract holds for. */
export const BACKENDS: { name: string; create: () => Promise<BoundsService> }[] = [
  { name: 'GPU', create: gpuService },
  { name: 'CPU', create: () => createBoundsService('cpu') },
];

/** Hands over one service for the enclosing suite, and destroys it afterwards. */
export function useService<Service extends BoundsService>(
  create: () => Promise<Service>,
  receive: (service: Service) => void,
): void {
  let service: Service | undefined;
  beforeAll(async () => receive((service = await create())));
  afterAll(() => service?.destroy());
}
