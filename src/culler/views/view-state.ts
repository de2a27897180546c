import { CullError } from '../../errors.js';
import type { Allocation } from '../../gpu/allocation.js';
import {
  alignUp,
  carve,
  maxRangeBytes,
  type Range,
  Usage,
  whole,
  writeBytes,
} from '../../gpu/buffers.js';
import { MATRIX_BYTES } from '../../packing/matrices.js';
import type { Frame } from '../passes.js';
import type { Shared } from '../shared.js';
import type { Camera } from './camera.js';
import { DrawList } from './draw-list.js';
import { ROOM_STEP } from './rooms.js';
import type { ViewSettings } from './settings.js';
import { COUNTERS_BYTES, TIMES_BYTES } from './stats.js';

/** The entries that each LOD of a view needs, however the instances are shared among meshes. */
function lodStrideOf({ device, scene: { meshes }, rooms }: Shared, settings: ViewSettings): number {
  const entries = Math.min(rooms.total, meshes.count * alignUp(settings.maxVisible, ROOM_STEP));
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
  readonly frame: Frame;
  readonly camera: Camera;
  readonly sceneVersion: number;
}

/** A view's buffers, and what it remembers from cull to cull. */
export class ViewState {
  readonly settings: ViewSettings;
  /** The view whose camera and history choose the LODs: this one, unless it has `lodFrom`. */
  readonly lodSource: ViewState;
  readonly allocation: Allocation;
  readonly list: DrawList;
  readonly lateList?: DrawList;
  readonly lists: readonly DrawList[];
  readonly state: Range;
  readonly times: Range;
  readonly lateTimes: Range;
  readonly history: Range;
  frame = 0;
  camera?: Camera;
  /** Set from a cull until its late phase. */
  early?: EarlyPhase;
  destroyed = false;
  #warned = false;
  readonly #shared: Shared;

  constructor(shared: Shared, settings: ViewSettings, lodFrom: ViewState | undefined) {
    const { capacity } = shared.scene;
    const lodStride = lodStrideOf(shared, settings);
    const allocation = (this.allocation = shared.allocate());
    const create = (label: string, size: number): Range => whole(allocation.create(label, size));
    this.#shared = shared;
    this.settings = settings;
    this.lodSource = lodFrom?.lodSource ?? this;
    const seenWords = settings.occlusion ? 2 * Math.ceil(capacity / 32) : 0;
    this.state = create('view state', COUNTERS_BYTES + Math.max(seenWords, 2) * 4);
    ({ early: this.times, late: this.lateTimes } = carve(
      { early: TIMES_BYTES, late: TIMES_BYTES },
      (size) => allocation.create('view times', size, Usage.QUERY_RESOLVE | Usage.COPY_SRC),
    ));
    this.history =
      lodFrom?.history ??
      create('LOD history', settings.hysteresis > 0 ? Math.ceil(capacity / 8) * 4 : 0);
    this.lists = Array.from(
      { length: settings.occlusion ? 2 : 1 },
      () => new DrawList(shared, allocation, settings, lodStride),
    );
    [this.list, this.lateList] = this.lists;
  }

  /** New instances have no LOD to hold on to. */
  forgetLods(): void {
    if (this.settings.hysteresis === 0) return;
    const { buffer, size } = this.history;
    this.allocation.guard(() => writeBytes(this.#shared.device, buffer, 0, new Uint8Array(size)));
  }

  beginFrame(camera: Camera): void {
    this.camera = camera;
    this.frame++;
    if (!this.early || this.#warned) return;
    this.#warned = true;
    console.warn(
      'webgpu-cull: a view with occlusion was culled again without cullLate, so its last frame may have lacked objects. Until cullLate is called, it draws everything in its frustum.',
    );
  }
}
