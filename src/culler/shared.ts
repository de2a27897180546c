import { CullError } from '../errors.js';
import { Allocation } from '../gpu/allocation.js';
import { maxRangeBytes } from '../gpu/buffers.js';
import { Scheduler } from '../gpu/scheduler.js';
import { Transients } from '../gpu/transients.js';
import { CLUSTER_SIZE } from '../kernels/culler/layout.js';
import { MATRIX_BYTES } from '../packing/matrices.js';
import { groupCountFor } from './instances/groups.js';
import { clusterPoolSize } from './instances/regions.js';
import { SLOT_BOX_WORDS } from './instances/slots.js';
import { InstanceStore } from './instances/store.js';
import type { MeshTable } from './meshes.js';
import { Timer } from './timer.js';
import { Reservations } from './views/reservations.js';

/** Ids pass through f32 while they are sorted. */
const MAX_CAPACITY = 2 ** 24;

function checkLimits(device: GPUDevice, capacity: number, meshCount: number): void {
  const limit = Math.min(Math.floor(device.limits.maxBufferSize / MATRIX_BYTES), MAX_CAPACITY);
  const boxBytes = clusterPoolSize(capacity, meshCount) * CLUSTER_SIZE * SLOT_BOX_WORDS * 4;
  if (capacity > limit) {
    throw new CullError(
      'limit-exceeded',
      `capacity is ${capacity}, over this device's limit of ${limit}; use several cullers, or request a larger maxBufferSize`,
    );
  }
  if (boxBytes > maxRangeBytes(device)) {
    throw new CullError(
      'limit-exceeded',
      `a capacity of ${capacity} with ${meshCount} meshes needs a maxStorageBufferBindingSize over ${boxBytes}; request that, or use several cullers`,
    );
  }
}

/** What a culler and its views have in common. */
export class Shared {
  readonly device: GPUDevice;
  readonly capacity: number;
  readonly meshes: MeshTable;
  readonly clusterCount: number;
  readonly groupCount: number;
  readonly allocation: Allocation;
  readonly instances: InstanceStore;
  readonly reservations: Reservations;
  readonly scheduler: Scheduler;
  /** For what is recorded into the caller's encoders. */
  readonly transients: Transients;
  readonly timer?: Timer;
  readonly #allocations = new Set<Allocation>();

  constructor(device: GPUDevice, capacity: number, meshes: MeshTable) {
    checkLimits(device, capacity, meshes.count);
    this.device = device;
    this.capacity = capacity;
    this.meshes = meshes;
    this.clusterCount = clusterPoolSize(capacity, meshes.count);
    this.groupCount = groupCountFor(this.clusterCount, meshes.count);
    this.allocation = this.allocate();
    this.instances = new InstanceStore(device, this.allocation, capacity, meshes);
    this.reservations = new Reservations(capacity, meshes.count, device.limits.maxBufferSize);
    this.scheduler = new Scheduler(device);
    this.transients = new Transients(device, { unguarded: true });
    if (device.features.has('timestamp-query')) this.timer = new Timer(device, this.allocation);
  }

  allocate(): Allocation {
    return new Allocation(this.device, this.#allocations);
  }

  destroy(): void {
    this.scheduler.destroy('culler');
    this.instances.destroy();
    this.transients.clear();
    this.timer?.destroy();
    for (const allocation of this.#allocations) allocation.free();
  }
}
