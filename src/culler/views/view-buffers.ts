import type { Allocation } from '../../gpu/allocation.js';
import { type BufferSlice, Usage, whole, writeBytes } from '../../gpu/buffers.js';
import type { Recording } from '../../gpu/recording.js';
import { MATRIX_BYTES } from '../../validate/matrices.js';
import { IndexListGuess } from '../../gpu/primitives/compact.js';
import { scanStride } from '../../gpu/primitives/scan.js';
import type { RunTable } from '../scene/id-runs.js';
import { type SceneSizes, slotLayoutFor } from '../scene/layout.js';
import { checkMatricesFit } from '../meshlets/checks.js';
import { historyBytes } from '../meshlets/history.js';
import { DrawList } from './draw-list.js';
import { listLayoutOf } from './list-layout.js';
import type { ViewSettings } from './settings.js';
import { COUNTERS_BYTES } from './stats.js';
import type { MeshTable } from '../scene/mesh-table.js';
import type { OutputRanges } from './output-ranges.js';

/** The marks of a view in the order of the ids: see id-order.wgsl. */
function markWordsOf({ capacity, lodCount }: SceneSizes): number {
  const { groupCount, slotCount } = slotLayoutFor(capacity);
  return lodCount * (scanStride(groupCount) + slotCount / 32);
}

/** Those of a view's buffers whose size follows the scene's. */
export class ViewBuffers {
  readonly allocation: Allocation;
  readonly sizes: SceneSizes;
  readonly lists: readonly DrawList[];
  readonly list: DrawList;
  readonly lateList?: DrawList;
  /** The counters and the history of occlusion. In the order of the ids, then the marks and the runs. */
  readonly state: BufferSlice;
  /** In words after the counters. */
  readonly historyWords: number;
  readonly firstRun: number;
  readonly guess: IndexListGuess;
  /** Working space for reading back, if meshes have ranges. */
  readonly totals?: BufferSlice;
  /** With `sort`: how many ids there are to sort. */
  readonly pairCount?: BufferSlice;
  readonly meshletHistory?: BufferSlice;
  /** With hysteresis: four bits an id. */
  lodHistory?: BufferSlice;
  #sentRuns?: RunTable;
  #runsReader?: GPUCommandEncoder;

  constructor(
    allocation: Allocation,
    sizes: SceneSizes,
    settings: ViewSettings,
    meshes: MeshTable,
    ranges: OutputRanges,
  ) {
    const layout = listLayoutOf(allocation.device, sizes, settings);
    if (layout.hasMeshlets) checkMatricesFit(allocation.device, sizes.capacity, MATRIX_BYTES);
    const isById = settings.sort === 'id';
    this.historyWords = settings.occlusion ? 2 * Math.ceil(sizes.capacity / 32) : 0;
    this.firstRun = this.historyWords + (isById ? markWordsOf(sizes) : 0);
    const stateWords = this.firstRun + (isById ? 2 * sizes.meshCapacity : 0);
    this.allocation = allocation;
    this.sizes = sizes;
    this.state = whole(
      allocation.create('view state', COUNTERS_BYTES + Math.max(stateWords, 2) * 4),
    );
    this.guess = new IndexListGuess(sizes.capacity);
    this.lists = Array.from(
      { length: settings.occlusion ? 2 : 1 },
      () => new DrawList(allocation, sizes, settings, layout, meshes, ranges),
    );
    this.list = this.lists[0];
    this.lateList = this.lists[1];
    if (layout.hasRanges) {
      const size = sizes.lodCount * scanStride(sizes.meshCapacity) * 4;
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

  makeLodHistory(): BufferSlice {
    const size = Math.ceil(this.sizes.capacity / 8) * 4;
    this.lodHistory ??= whole(this.allocation.create('LOD history', size));
    return this.lodHistory;
  }

  /** Says whether a cull in this encoder can go by them. An earlier one in it still needs those that it had. */
  takeRuns(runs: RunTable | undefined, encoder: GPUCommandEncoder): boolean {
    const isNew = runs !== this.#sentRuns;
    if (!runs || (isNew && encoder === this.#runsReader)) return false;
    this.#runsReader = encoder;
    if (isNew) this.#sendRuns(runs);
    return true;
  }

  #sendRuns(runs: RunTable): void {
    this.#sentRuns = runs;
    const { allocation, state, firstRun } = this;
    allocation.guard(() =>
      writeBytes(allocation.device, state.buffer, COUNTERS_BYTES + 4 * firstRun, runs),
    );
  }

  /** Takes over what other buffers remember. */
  copyFrom(recording: Recording, other: ViewBuffers): void {
    const size = COUNTERS_BYTES + 4 * Math.min(this.historyWords, other.historyWords);
    recording.copy({ ...other.state, size }, this.state.buffer, 0);
    for (const name of ['lodHistory', 'meshletHistory'] as const) {
      const from = other[name];
      const to = this[name];
      if (from && to) recording.copy({ ...from, size: Math.min(from.size, to.size) }, to.buffer, 0);
    }
  }
}
