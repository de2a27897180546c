import { CullError } from '../../errors.js';
import type { Allocation } from '../../gpu/allocation.js';
import { alignUp, carve, maxRangeBytes, type Range, Usage, whole } from '../../gpu/buffers.js';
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
  if (entries <= limit) return entries;
  const fitting = Math.floor(limit / meshes.count / ROOM_STEP) * ROOM_STEP;
  const remedy =
    fitting > 0
      ? `set maxVisible to ${fitting} or less`
      : `use several cullers of at most ${Math.floor(limit / ROOM_STEP)} meshes, and set maxVisible to ${ROOM_STEP}`;
  throw new CullError(
    'limit-exceeded',
    `the view needs room for ${entries} ${settings.output} in each LOD, and this device allows ${limit}; ${remedy}`,
  );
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
  readonly lodFrom?: ViewState;
  /** The scale of its options and that of its latest cull, where one was given. */
  readonly givenLodScale?: number;
  lodScale?: number;
  frame = 0;
  /** How often `catchUp` has moved the late draws. */
  lateMoves = 0;
  camera?: Camera;
  /** Set from a cull until its late phase. */
  early?: EarlyPhase;
  destroyed = false;
  #warned = false;
  #lateIsBehind = false;
  readonly #noHistory: Range;
  readonly #shared: Shared;

  constructor(
    shared: Shared,
    settings: ViewSettings,
    lodFrom: ViewState | undefined,
    lodScale: number | undefined,
  ) {
    const { capacity } = shared.scene;
    const lodStride = lodStrideOf(shared, settings);
    const allocation = (this.allocation = shared.allocate());
    const create = (label: string, size: number): Range => whole(allocation.create(label, size));
    this.#shared = shared;
    this.settings = settings;
    this.lodFrom = lodFrom;
    this.givenLodScale = this.lodScale = lodScale;
    this.lodSource = lodFrom?.lodSource ?? this;
    const seenWords = settings.occlusion ? 2 * Math.ceil(capacity / 32) : 0;
    this.state = create('view state', COUNTERS_BYTES + Math.max(seenWords, 2) * 4);
    ({ early: this.times, late: this.lateTimes } = carve(
      { early: TIMES_BYTES, late: TIMES_BYTES },
      (size) => allocation.create('view times', size, Usage.QUERY_RESOLVE | Usage.COPY_SRC),
    ));
    this.#noHistory = create('no LOD history', 0);
    if (settings.hysteresis > 0) shared.lodHistories.of(allocation);
    this.lists = Array.from(
      { length: settings.occlusion ? 2 : 1 },
      () => new DrawList(shared, allocation, settings, lodStride),
    );
    [this.list, this.lateList] = this.lists;
  }

  /** With hysteresis, views that choose by one view's scale share that view's history. */
  historyOf(owner: ViewState): Range {
    // A variable that a constant switches off still has to be bound to something.
    if (this.lodSource.settings.hysteresis === 0) return this.#noHistory;
    return this.#shared.lodHistories.of(owner.allocation);
  }

  /**
   * A late phase lists the instances as its cull saw them, so it needs the rooms that they had.
   * Its draws then stay where they are until the next cull.
   */
  followRooms(meshes: readonly number[] | 'all'): void {
    this.list.followRooms(meshes);
    this.#lateIsBehind ||= this.early !== undefined;
    if (!this.#lateIsBehind) this.lateList?.followRooms(meshes);
  }

  /** Says whether the late draws had to be moved, which the caller may learn only a frame later. */
  catchUp(): boolean {
    if (!this.#lateIsBehind) return false;
    this.#lateIsBehind = false;
    this.lateList!.followRooms('all');
    this.lateMoves++;
    return true;
  }

  beginFrame(camera: Camera, lodScale: number | undefined): void {
    this.camera = camera;
    this.lodScale = lodScale;
    this.frame++;
    if (!this.early || this.#warned) return;
    this.#warned = true;
    console.warn(
      'webgpu-cull: a view with occlusion was culled again without cullLate, so its last frame may have lacked objects. Until cullLate is called, it draws everything in its frustum.',
    );
  }
}
