import type { CullError } from '../../errors.js';
import type { Allocation } from '../../gpu/allocation.js';
import { carve, type Range, Usage, whole } from '../../gpu/buffers.js';
import { Replaceable } from '../../gpu/replaceable.js';
import type { Sizes } from '../scene/layout.js';
import { areSame } from '../growth.js';
import type { Frame } from '../passes.js';
import type { Meshes, Shared } from '../shared.js';
import type { Camera } from './camera.js';
import type { DrawList } from './draw-list.js';
import type { ViewSettings } from './settings.js';
import { TIMES_BYTES } from './stats.js';
import { ViewBuffers } from './view-buffers.js';

type Change = 'followRooms' | 'followMeshes';

/** What `cullLate` needs from the cull that it finishes. */
export interface EarlyPhase {
  readonly frame: Frame;
  readonly camera: Camera;
  readonly sceneVersion: number;
}

/** A view's buffers, and what it remembers from cull to cull. */
export class ViewState {
  readonly settings: ViewSettings;
  /** The view whose camera chooses the LODs: this one, unless it has `lodFrom`. */
  readonly lodSource: ViewState;
  readonly lodFrom?: ViewState;
  /** For the buffers that never grow. */
  readonly allocation: Allocation;
  readonly times: Range;
  readonly lateTimes: Range;
  /** Those of the latest cull, which reads and a late phase need though the scene has grown since. */
  culled: ViewBuffers;
  /** The scale of its options and that of its latest cull, where one was given. */
  readonly givenLodScale?: number;
  lodScale?: number;
  frame = 0;
  /** How much more often its draws have changed than `Shared.drawsVersion` has risen. */
  versionLead = 0;
  camera?: Camera;
  /** Set from a cull until its late phase. */
  early?: EarlyPhase;
  destroyed = false;
  #warned = false;
  #lateLacks?: Change;
  readonly #buffers: Replaceable<ViewBuffers>;
  readonly #noHistory: Range;
  readonly #shared: Shared;

  constructor(
    shared: Shared,
    settings: ViewSettings,
    lodFrom: ViewState | undefined,
    lodScale: number | undefined,
  ) {
    const buffers = new ViewBuffers(shared, () => shared.allocate(), shared.scene.sizes, settings);
    const allocation = (this.allocation = shared.allocate());
    this.#shared = shared;
    this.settings = settings;
    this.lodFrom = lodFrom;
    this.givenLodScale = this.lodScale = lodScale;
    this.lodSource = lodFrom?.lodSource ?? this;
    this.#buffers = new Replaceable(buffers, shared.retire);
    (this.culled = buffers).allocation.retain();
    ({ early: this.times, late: this.lateTimes } = carve(
      { early: TIMES_BYTES, late: TIMES_BYTES },
      (size) => allocation.create('view times', size, Usage.QUERY_RESOLVE | Usage.COPY_SRC),
    ));
    this.#noHistory = whole(allocation.create('no LOD history', 0));
    for (const list of buffers.lists) {
      list.followMeshes('all');
      buffers.allocation.guard(() => list.sendArgs());
    }
  }

  get buffers(): ViewBuffers {
    return this.#buffers.current;
  }

  get lateList(): DrawList | undefined {
    return (this.#lateLacks ? this.culled : this.buffers).lateList;
  }

  get failure(): CullError | undefined {
    return this.allocation.failure ?? this.buffers.allocation.failure;
  }

  /** Makes the buffers that these sizes need, and returns what puts them to use. */
  prepare(sizes: Sizes, allocate: () => Allocation): () => void {
    const old = this.buffers;
    if (areSame(sizes, old.sizes)) return () => {};
    const buffers = new ViewBuffers(this.#shared, allocate, sizes, this.settings);
    if (old.lodHistory) buffers.makeLodHistory();
    return () => {
      this.#buffers.replace(buffers);
      this.#shared.scene.storage.attempt((recording) => buffers.copyFrom(recording, old));
    };
  }

  confirm(): void {
    this.#buffers.confirm();
  }

  revert(): void {
    this.#buffers.revert();
  }

  /** With hysteresis, views that choose by one view's scale share that view's history. */
  historyOf(owner: ViewState): Range {
    // A variable that a constant switches off still has to be bound to something.
    return this.lodSource.settings.hysteresis > 0
      ? owner.buffers.makeLodHistory()
      : this.#noHistory;
  }

  /**
   * Changes the draws. A late phase lists the instances as its cull saw them, so it needs the rooms
   * and meshes that they had. Its draws then stay as they are until the next cull.
   */
  follow(change: Change, meshes: Meshes): void {
    const { list, lateList } = this.buffers;
    if (change === 'followRooms' && !list.layout.hasRooms) {
      this.versionLead--;
      return;
    }
    list[change](meshes);
    if (!this.early && !this.#lateLacks) lateList?.[change](meshes);
    // New rooms alone leave the array and its objects in place, and callers may hold on to those.
    else if (this.#lateLacks !== 'followMeshes') this.#lateLacks = change;
  }

  /** Says whether the late draws had to be moved, which the caller may learn only a frame later. */
  beginFrame(camera: Camera, lodScale: number | undefined): boolean {
    const { buffers } = this;
    const lacking = this.#lateLacks;
    this.camera = camera;
    this.lodScale = lodScale;
    this.frame++;
    if (this.culled !== buffers) {
      this.culled.allocation.release();
      (this.culled = buffers).allocation.retain();
    }
    if (lacking) {
      this.#lateLacks = undefined;
      this.versionLead++;
      buffers.lateList![lacking]('all');
    }
    for (const list of buffers.lists) list.sendArgs();
    if (this.early && !this.#warned) {
      this.#warned = true;
      console.warn(
        'webgpu-cull: a view with occlusion was culled again without cullLate, so its last frame may have lacked objects. Until cullLate is called, it draws everything in its frustum.',
      );
    }
    return lacking !== undefined;
  }

  destroy(): void {
    // Reading them later would make buffers that nothing frees.
    for (const list of this.buffers.lists) list.layOut();
    this.destroyed = true;
    this.#shared.views.delete(this);
    this.#buffers.confirm();
    for (const { allocation } of [this, this.buffers, this.culled]) allocation.release();
  }
}
