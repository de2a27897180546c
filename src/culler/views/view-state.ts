import type { CullError } from '../../errors.js';
import type { Allocation } from '../../gpu/allocation.js';
import { carve, type BufferSlice, Usage, whole } from '../../gpu/buffers.js';
import type { CullPlan } from '../plan.js';
import type { MeshIds } from '../scene/mesh-table.js';
import type { Camera } from './camera.js';
import type { DrawList } from './draw-list.js';
import type { ViewSettings } from './settings.js';
import { TIMES_BYTES } from './stats.js';
import type { ViewBuffers } from './view-buffers.js';

export type DrawChange = 'followRanges' | 'followMeshes';

/** A view's buffers, and what it remembers from cull to cull. */
export class ViewState {
  readonly settings: ViewSettings;
  /** The view whose camera chooses the LODs: this one, unless it has `lodFrom`. */
  readonly lodSource: ViewState;
  readonly lodFrom?: ViewState;
  /** For the buffers that never grow. */
  readonly allocation: Allocation;
  readonly times: BufferSlice;
  readonly lateTimes: BufferSlice;
  buffers: ViewBuffers;
  /** Those of the latest cull, which reads and a late phase need though the scene has grown since. */
  culled: ViewBuffers;
  /** The scale of its options and that of its latest cull, where one was given. */
  readonly givenLodScale?: number;
  lodScale?: number;
  frame = 0;
  drawsVersion = 0;
  camera?: Camera;
  /** Set from a cull until its late phase. */
  early?: CullPlan;
  /** What else its latest cull has used. */
  alsoCulled: readonly Allocation[] = [];
  destroyed = false;
  #warned = false;
  #lateLacks?: DrawChange;
  readonly #noHistory: BufferSlice;

  constructor(
    allocation: Allocation,
    buffers: ViewBuffers,
    settings: ViewSettings,
    lodFrom: ViewState | undefined,
    lodScale: number | undefined,
  ) {
    this.allocation = allocation;
    this.settings = settings;
    this.lodFrom = lodFrom;
    this.givenLodScale = lodScale;
    this.lodScale = lodScale;
    this.lodSource = lodFrom?.lodSource ?? this;
    this.buffers = buffers;
    this.culled = buffers;
    buffers.allocation.retain();
    const times = carve({ early: TIMES_BYTES, late: TIMES_BYTES }, (size) =>
      allocation.create('view times', size, Usage.QUERY_RESOLVE | Usage.COPY_SRC | Usage.COPY_DST),
    );
    this.times = times.early;
    this.lateTimes = times.late;
    this.#noHistory = whole(allocation.create('no LOD history', 0));
    for (const list of buffers.lists) {
      list.followMeshes('all');
      buffers.allocation.guard(() => list.sendArgs());
    }
  }

  get lateList(): DrawList | undefined {
    return (this.#lateLacks ? this.culled : this.buffers).lateList;
  }

  get failure(): CullError | undefined {
    return this.allocation.failure ?? this.buffers.allocation.failure;
  }

  /** With hysteresis, views that choose by one view's scale share that view's history. */
  historyOf(owner: ViewState): BufferSlice {
    // A variable that a constant switches off still has to be bound to something.
    return this.lodSource.settings.hysteresis > 0
      ? owner.buffers.makeLodHistory()
      : this.#noHistory;
  }

  /**
   * Changes the draws. A late phase lists the instances as its cull saw them, so it needs the ranges
   * and meshes that they had. Its draws then stay as they are until the next cull.
   */
  follow(change: DrawChange, meshes: MeshIds): void {
    const { list, lateList } = this.buffers;
    if (change === 'followRanges' && !list.layout.hasRanges) return;
    this.drawsVersion++;
    list[change](meshes);
    if (!this.early && !this.#lateLacks) lateList?.[change](meshes);
    // New ranges alone leave the array and its objects in place, and callers may hold on to those.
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
      this.culled = buffers;
      buffers.allocation.retain();
    }
    if (lacking) {
      this.#lateLacks = undefined;
      this.drawsVersion++;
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
    for (const { allocation } of [this, this.buffers, this.culled]) allocation.release();
  }
}
