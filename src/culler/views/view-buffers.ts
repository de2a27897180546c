import { CullError } from '../../errors.js';
import type { Allocation } from '../../gpu/allocation.js';
import { alignUp, maxRangeBytes, type Range, whole } from '../../gpu/buffers.js';
import type { Recording } from '../../gpu/recording.js';
import { MATRIX_BYTES } from '../../packing/matrices.js';
import { IndexListGuess } from '../../primitives/compact.js';
import type { Sizes } from '../../scene/layout.js';
import type { Shared } from '../shared.js';
import { DrawList } from './draw-list.js';
import { ROOM_STEP, roomTotalFor } from './rooms.js';
import type { ViewSettings } from './settings.js';
import { COUNTERS_BYTES } from './stats.js';

/** The entries that each LOD of a view needs, however the instances are shared among meshes. */
function lodStrideOf(device: GPUDevice, sizes: Sizes, settings: ViewSettings): number {
  const { meshRoom, lodCount } = sizes;
  const entries = Math.min(
    roomTotalFor(device, sizes),
    meshRoom * alignUp(settings.maxVisible, ROOM_STEP),
  );
  const forIds = Math.floor(maxRangeBytes(device) / 4 / lodCount);
  const limit =
    settings.output === 'ids'
      ? forIds
      : Math.min(forIds, device.limits.maxBufferSize / MATRIX_BYTES);
  if (entries <= limit) return entries;
  const fitting = Math.floor(limit / meshRoom / ROOM_STEP) * ROOM_STEP;
  const remedy =
    fitting > 0
      ? `set maxVisible to ${fitting} or less`
      : `use several cullers of at most ${Math.floor(limit / ROOM_STEP)} meshes, and set maxVisible to ${ROOM_STEP}`;
  throw new CullError(
    'limit-exceeded',
    `the view needs room for ${entries} ${settings.output} in each LOD, and this device allows ${limit}; ${remedy}`,
  );
}

/** Those of a view's buffers whose size follows the scene's. */
export class ViewBuffers {
  readonly allocation: Allocation;
  readonly sizes: Sizes;
  readonly lists: readonly DrawList[];
  readonly list: DrawList;
  readonly lateList?: DrawList;
  /** The counters, and the history of occlusion. */
  readonly state: Range;
  readonly guess: IndexListGuess;
  /** With hysteresis: four bits an id. */
  lodHistory?: Range;

  constructor(shared: Shared, allocate: () => Allocation, sizes: Sizes, settings: ViewSettings) {
    const lodStride = lodStrideOf(shared.device, sizes, settings);
    const seenWords = settings.occlusion ? 2 * Math.ceil(sizes.capacity / 32) : 0;
    const allocation = (this.allocation = allocate());
    this.sizes = sizes;
    this.state = whole(
      allocation.create('view state', COUNTERS_BYTES + Math.max(seenWords, 2) * 4),
    );
    this.guess = new IndexListGuess(sizes.capacity);
    this.lists = Array.from(
      { length: settings.occlusion ? 2 : 1 },
      () => new DrawList(shared, allocation, sizes, settings, lodStride),
    );
    [this.list, this.lateList] = this.lists;
    if (settings.hysteresis > 0) this.makeLodHistory();
  }

  makeLodHistory(): Range {
    const size = Math.ceil(this.sizes.capacity / 8) * 4;
    return (this.lodHistory ??= whole(this.allocation.create('LOD history', size)));
  }

  /** Takes over what other buffers remember. */
  copyFrom(recording: Recording, other: ViewBuffers): void {
    for (const name of ['state', 'lodHistory'] as const) {
      const [from, to] = [other[name], this[name]];
      if (from && to) recording.copy({ ...from, size: Math.min(from.size, to.size) }, to.buffer, 0);
    }
  }
}
