import { CullError } from '../../errors.js';
import type { Allocation } from '../../gpu/allocation.js';
import { alignUp, maxRangeBytes, type Range, whole, writeBytes } from '../../gpu/buffers.js';
import type { Recording, Resources } from '../../gpu/recording.js';
import { countersStruct } from '../../kernels/culler/layout.js';
import type { ListJob } from '../../kernels/culler/lists.js';
import type { SceneBindings } from '../../kernels/culler/tests.js';
import { MATRIX_BYTES } from '../../packing/matrices.js';
import type { Shared } from '../shared.js';
import type { Camera } from './camera.js';
import { DrawList } from './draw-list.js';
import { ROOM_STEP } from './reservations.js';
import type { ViewSettings } from './settings.js';
import { TIMES_BYTES } from './stats.js';

/** The entries that each LOD of a view needs, however the instances are shared among meshes. */
function lodStrideOf({ device, meshes, reservations }: Shared, settings: ViewSettings): number {
  const entries = Math.min(
    reservations.total,
    meshes.count * alignUp(settings.maxVisible, ROOM_STEP),
  );
  const forIds = Math.floor(maxRangeBytes(device) / 4 / meshes.lodCount);
  const limit =
    settings.output === 'ids'
      ? forIds
      : Math.min(forIds, device.limits.maxBufferSize / MATRIX_BYTES);
  if (entries > limit) {
    throw new CullError(
      'limit-exceeded',
      `the view needs room for ${entries} ${settings.output} in each LOD, and this device allows ${limit}; set maxVisible to ${Math.floor(limit / meshes.count / ROOM_STEP) * ROOM_STEP} or less`,
    );
  }
  return entries;
}

/** What `cullLate` needs from the cull that it finishes. */
export interface EarlyPhase {
  readonly scene: SceneBindings;
  readonly camera: Camera;
  readonly job: ListJob;
}

/** A view's buffers, and what it remembers from cull to cull. */
export class ViewState {
  readonly settings: ViewSettings;
  /** The view whose camera and history choose the LODs: this one, unless it has `lodFrom`. */
  readonly lodSource: ViewState;
  readonly allocation: Allocation;
  readonly list: DrawList;
  readonly lateList?: DrawList;
  readonly state: Range;
  readonly times: Range;
  readonly lateTimes: Range;
  readonly history: Range;
  readonly resources: Resources;
  frame = 0;
  camera?: Camera;
  /** Set from a cull until its late phase. */
  early?: EarlyPhase;
  destroyed = false;
  #warned = false;
  readonly #seen: Range;
  readonly #shared: Shared;
  readonly #roomBuffer: GPUBuffer;
  #latestRooms?: Range;

  constructor(shared: Shared, settings: ViewSettings, lodFrom: ViewState | undefined) {
    const { meshes, capacity, clusterCount, groupCount } = shared;
    const lodStride = lodStrideOf(shared, settings);
    const allocation = (this.allocation = shared.allocate());
    const create = (label: string, size: number): Range => whole(allocation.create(label, size));
    this.#shared = shared;
    this.settings = settings;
    this.lodSource = lodFrom?.lodSource ?? this;
    const seenBytes = settings.occlusion ? 4 + clusterCount * 8 : 0;
    const occlusionBytes = settings.occlusion ? seenBytes + clusterCount * 4 : 0;
    this.state = create(
      'view state',
      countersStruct.size + occlusionBytes + clusterCount * (4 + meshes.lodCount * 8),
    );
    this.#seen = { ...create('seen slots', seenBytes), size: Math.max(seenBytes, 4) };
    this.times = { ...create('view times', 2 * TIMES_BYTES), size: TIMES_BYTES };
    this.lateTimes = { ...this.times, offset: TIMES_BYTES };
    this.history =
      lodFrom?.history ??
      create('LOD history', settings.hysteresis > 0 ? Math.ceil(capacity / 8) * 4 : 0);
    this.resources = {
      state: this.state,
      seen: this.#seen,
      lod_history: this.history,
      prefixes: create('cluster prefixes', clusterCount * meshes.lodCount * 4),
      group_rooms: create('group rooms', groupCount * meshes.lodCount * 8),
    };
    this.#roomBuffer = allocation.create('mesh rooms', meshes.count * 8);
    const layout = { lodStride, matrices: settings.output === 'matrices', rooms: this.#roomBuffer };
    this.list = new DrawList(shared.device, allocation, meshes, layout);
    if (settings.occlusion) this.lateList = new DrawList(shared.device, allocation, meshes, layout);
    this.followReservations();
  }

  followReservations(): void {
    const reserved = this.#shared.reservations.rooms;
    const rooms = new Uint32Array(reserved.length * 2);
    let first = 0;
    reserved.forEach((room, mesh) => {
      const length = Math.min(room, this.settings.maxVisible);
      rooms.set([first, first + length], mesh * 2);
      first += alignUp(length, ROOM_STEP);
    });
    this.list.moveTo(rooms);
    this.lateList?.moveTo(rooms);
    const { device, transients } = this.#shared;
    if (this.#latestRooms) transients.retire(this.allocation.disown(this.#latestRooms.buffer));
    const buffer = this.allocation.create('latest mesh rooms', rooms.byteLength);
    this.allocation.guard(() => writeBytes(device, buffer, 0, rooms));
    this.#latestRooms = { buffer, offset: 0, size: rooms.byteLength };
  }

  /** New instances have no LOD to hold on to. */
  forgetLods(): void {
    if (this.settings.hysteresis === 0) return;
    const { buffer, size } = this.history;
    this.allocation.guard(() => writeBytes(this.#shared.device, buffer, 0, new Uint8Array(size)));
  }

  beginFrame(recording: Recording, camera: Camera): void {
    recording.clear(this.state);
    // The rooms change in step with the ids in them, whenever and whether this cull is submitted.
    recording.copy(this.#latestRooms!, this.#roomBuffer, 0);
    this.camera = camera;
    this.frame++;
    if (this.lateList) this.#beginOcclusion(recording, this.lateList);
  }

  /** Done on the GPU, so that a late phase that never runs leaves nothing hidden for the next cull. */
  #beginOcclusion(recording: Recording, lateList: DrawList): void {
    recording.copy(
      this.#seen,
      this.state.buffer,
      countersStruct.size + this.#shared.clusterCount * 4,
    );
    recording.clear(this.#seen);
    recording.clear(this.lateTimes);
    lateList.empty(recording);
    if (!this.early || this.#warned) return;
    this.#warned = true;
    console.warn(
      'webgpu-cull: a view with occlusion was culled again without cullLate, so its last frame may have lacked objects. Until cullLate is called, it draws everything in its frustum.',
    );
  }
}
