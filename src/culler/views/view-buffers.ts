import type { Allocation } from '../../gpu/allocation.js';
import { type Range, Usage, whole } from '../../gpu/buffers.js';
import type { Recording } from '../../gpu/recording.js';
import { MATRIX_BYTES } from '../../validate/matrices.js';
import { IndexListGuess } from '../../gpu/primitives/compact.js';
import { scanStride } from '../../gpu/primitives/scan.js';
import type { Sizes } from '../scene/layout.js';
import { checkMatricesFit } from '../meshlets/checks.js';
import { historyBytes } from '../meshlets/history.js';
import type { Shared } from '../shared.js';
import { DrawList } from './draw-list.js';
import { listLayoutOf } from './list-layout.js';
import type { ViewSettings } from './settings.js';
import { COUNTERS_BYTES } from './stats.js';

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
  /** Working space for reading back, if meshes have rooms. */
  readonly totals?: Range;
  /** With `sort`: how many ids there are to sort. */
  readonly pairCount?: Range;
  readonly meshletHistory?: Range;
  /** With hysteresis: four bits an id. */
  lodHistory?: Range;

  constructor(shared: Shared, allocate: () => Allocation, sizes: Sizes, settings: ViewSettings) {
    const layout = listLayoutOf(shared.device, sizes, settings);
    if (layout.hasMeshlets) checkMatricesFit(shared.device, sizes.capacity, MATRIX_BYTES);
    const seenWords = settings.occlusion ? 2 * Math.ceil(sizes.capacity / 32) : 0;
    const allocation = (this.allocation = allocate());
    this.sizes = sizes;
    this.state = whole(
      allocation.create('view state', COUNTERS_BYTES + Math.max(seenWords, 2) * 4),
    );
    this.guess = new IndexListGuess(sizes.capacity);
    this.lists = Array.from(
      { length: settings.occlusion ? 2 : 1 },
      () => new DrawList(shared, allocation, sizes, settings, layout),
    );
    [this.list, this.lateList] = this.lists;
    if (layout.hasRooms) {
      const size = sizes.lodCount * scanStride(sizes.meshRoom) * 4;
      this.totals = { buffer: allocation.create('draw totals', size), offset: 0, size };
    }
    if (settings.sort) {
      const buffer = allocation.create('sorted count', 4, Usage.STORAGE | Usage.UNIFORM);
      this.pairCount = { buffer, offset: 0, size: 4 };
    }
    if (layout.hasMeshlets) {
      const size = settings.occlusion ? historyBytes(settings.maxVisible, sizes.capacity) : 0;
      this.meshletHistory = whole(allocation.create('meshlet history', size));
    }
    if (settings.hysteresis > 0) this.makeLodHistory();
  }

  makeLodHistory(): Range {
    const size = Math.ceil(this.sizes.capacity / 8) * 4;
    return (this.lodHistory ??= whole(this.allocation.create('LOD history', size)));
  }

  /** Takes over what other buffers remember. */
  copyFrom(recording: Recording, other: ViewBuffers): void {
    for (const name of ['state', 'lodHistory', 'meshletHistory'] as const) {
      const [from, to] = [other[name], this[name]];
      if (from && to) recording.copy({ ...from, size: Math.min(from.size, to.size) }, to.buffer, 0);
    }
  }
}
