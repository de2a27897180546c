import { Allocation } from '../gpu/allocation.js';
import { Scheduler } from '../gpu/scheduler.js';
import { Transients } from '../gpu/transients.js';
import { Slips } from '../packing/slips.js';
import { checkLimits } from '../scene/layout.js';
import type { MeshTable } from '../scene/meshes.js';
import { Scene } from '../scene/scene.js';
import { Timer } from './timer.js';
import { LodHistories } from './views/lod-histories.js';
import { Rooms } from './views/rooms.js';

/** What a culler and its views have in common. */
export class Shared {
  readonly device: GPUDevice;
  readonly allocation: Allocation;
  readonly scene: Scene;
  readonly rooms: Rooms;
  readonly scheduler: Scheduler;
  /** For what is recorded into the caller's encoders. */
  readonly transients: Transients;
  readonly lodHistories: LodHistories;
  readonly timer?: Timer;
  readonly slips = new Slips();
  readonly #allocations = new Set<Allocation>();

  constructor(device: GPUDevice, capacity: number, meshes: MeshTable) {
    checkLimits(device, capacity, meshes.count);
    this.device = device;
    this.allocation = this.allocate();
    this.scene = new Scene(device, this.allocation, capacity, meshes);
    this.rooms = new Rooms(device, this.allocation, capacity, meshes.count);
    this.scheduler = new Scheduler(device);
    this.transients = new Transients(device, { forCaller: true });
    this.scene.history = this.lodHistories = new LodHistories(device, capacity);
    this.timer = Timer.acquire(device);
  }

  allocate(): Allocation {
    return new Allocation(this.device, this.#allocations);
  }

  destroy(): void {
    this.scheduler.destroy('culler');
    this.scene.destroy();
    this.transients.clear();
    this.timer?.release();
    for (const allocation of this.#allocations) allocation.free();
  }
}
