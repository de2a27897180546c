import { CullError } from '../errors.js';
import { Allocation } from '../gpu/allocation.js';
import type { Recording } from '../gpu/recording.js';
import { Scheduler } from '../gpu/readback/scheduler.js';
import { Transients } from '../gpu/transients.js';
import { Slips } from '../validate/misuse-checks.js';
import { checkLimits } from './scene/layout.js';
import { MeshTable, sizesHolding } from './scene/meshes.js';
import { Scene } from './scene/scene.js';
import type { Memory } from './scene/storage.js';
import { Growth } from './growth.js';
import { MeshletTable } from './meshlets/table.js';
import { Timer } from './timer.js';
import type { CullerOptions } from './types.js';
import { LodHistories } from './views/lod-histories.js';
import { Rooms } from './views/rooms.js';
import type { ViewState } from './views/view-state.js';

const KEPT_GROWTHS = 2;

/** Some meshes, by id. */
export type Meshes = readonly number[] | 'all';

/** What a culler and its views have in common. */
export class Shared implements Memory {
  readonly device: GPUDevice;
  readonly allocation: Allocation;
  readonly scene: Scene;
  readonly rooms: Rooms;
  readonly growth: Growth;
  readonly views = new Set<ViewState>();
  readonly scheduler: Scheduler;
  /** For what is recorded into the caller's encoders. */
  readonly transients: Transients;
  readonly lodHistories = new LodHistories(this.views);
  readonly meshletTable = new MeshletTable(this);
  readonly timer?: Timer;
  readonly slips = new Slips();
  drawsVersion = 0;
  /** Set once the culler is destroyed. */
  destroyed?: CullError;
  readonly #allocations = new Set<Allocation>();
  #outgrown: Allocation[] = [];

  constructor(device: GPUDevice, { capacity, meshes }: CullerOptions) {
    const table = new MeshTable();
    const checked = table.read(meshes);
    const sizes = sizesHolding({ capacity, meshRoom: 1, lodCount: 1, batchCount: 1 }, checked);
    checkLimits(device, capacity, sizes.meshRoom);
    table.checkTotals(device, checked);
    this.device = device;
    this.allocation = this.allocate();
    this.scene = new Scene(this, sizes, table);
    this.scene.history = this.lodHistories;
    for (const [id, mesh] of checked) this.scene.putMesh(id, mesh);
    this.rooms = new Rooms(this, sizes);
    this.growth = new Growth(this, sizes);
    this.scheduler = new Scheduler(device);
    this.transients = new Transients(device, { forCaller: true });
    this.timer = Timer.acquire(device);
  }

  allocate(): Allocation {
    return new Allocation(this.device, this.#allocations);
  }

  /** It stays until the next cull at least, as a late phase may need it. */
  readonly retire = (allocation: Allocation): void => void this.#outgrown.push(allocation);

  freeOutgrown(recording: Recording): void {
    for (const allocation of this.#outgrown.splice(0))
      recording.retire({ size: allocation.bytes, destroy: () => allocation.release() });
  }

  /** For a culler that is only queried, and so has no culls to free them. */
  boundOutgrown(): void {
    const kept = KEPT_GROWTHS * (this.views.size + 2);
    for (const allocation of this.#outgrown.splice(0, this.#outgrown.length - kept))
      allocation.release();
  }

  /** Throws if the scene cannot be culled or queried. */
  checkSound(): void {
    const closed = this.destroyed ?? this.scheduler.closedBy;
    if (closed) throw closed;
    this.growth.checkSound();
    const failure = this.scene.storage.failure ?? this.allocation.failure;
    if (failure) throw failure;
    const { stall, isBehind } = this.scene.storage;
    if (stall && isBehind) this.scene.applyEdits();
    if (stall) throw stall;
  }

  /** The rooms of these meshes have moved. */
  moveDraws(meshes: Meshes): void {
    this.#tellViews('followRooms', meshes);
  }

  /** These meshes were added, changed or removed. */
  changeDraws(meshes: Meshes): void {
    this.#tellViews('followMeshes', meshes);
  }

  destroy(): void {
    this.destroyed = new CullError('destroyed', 'the culler was destroyed; create a new one');
    this.scheduler.destroy('culler');
    this.scene.destroy(this.destroyed);
    this.transients.clear();
    this.timer?.release();
    for (const allocation of this.#allocations) allocation.free();
  }

  #tellViews(change: 'followRooms' | 'followMeshes', meshes: Meshes): void {
    if (meshes.length === 0) return;
    this.drawsVersion++;
    for (const view of this.views) view.follow(change, meshes);
  }
}
