import { FEW_ITEMS } from '../../gpu/primitives/spatial-sort.js';
import { CLUSTER_SIZE } from './layout.js';
import { MotionTracker, PERIOD_CULLS } from './motion-tracker.js';
import type { InstanceTable } from './instance-table.js';

/** A sort costs about as much as testing every instance this many times. */
const SORT_PASSES = 48;
/** Under this many instances, a sort's dispatches cost more than its work. */
const LEAST_COUNT = 16384;
/** After this many culls with no edit, even light disorder is mended, as it would last for good. */
const QUIET_CULLS = 120;
const LIGHT_DISORDER = 1 / 4096;
/** A run of driven ids over this share of the scene may spoil most clusters. */
const LONG_RUN = 1 / 32;

/**
 * Estimates what a stale order costs, from the calls alone, so that the same calls give the same
 * order. It asks for a sort once the culls have lost about as much as one takes.
 */
export class SortHeuristic {
  readonly motion = new MotionTracker();
  /** Counts culls. */
  clock = 0;
  readonly #instances: InstanceTable;
  /** Since the last sort: instances that moved among still ones, and those given a new slot. */
  #strays = 0;
  #added = 0;
  /** Those that it set apart, and that moved in the last period. */
  #moving = 0;
  /** Edits since a sort last began in a quiet scene. One in a busy scene sets movers apart. */
  #unsettled = 0;
  #lastEdit = 0;
  #wasted = 0;

  constructor(instances: InstanceTable) {
    this.#instances = instances;
  }

  /** `added` of the edits gave an instance a new slot. */
  noteEdits(count: number, added = 0): void {
    this.#unsettled += count;
    this.#added += added;
    this.#lastEdit = this.clock;
  }

  /** These ids have new boxes. Says whether all of them are in use. */
  noteMoved(ids: ArrayLike<number>): boolean {
    this.noteEdits(ids.length);
    return this.motion.note(ids, this.#instances);
  }

  /**
   * Instances in still clusters have begun to move unseen. A long run makes a sort due. Says whether
   * the scene is also so small that the next cull should run all of it.
   */
  noteDriven(count: number): boolean {
    const total = this.#instances.count;
    this.noteEdits(count);
    this.#strays += count;
    if (total <= FEW_ITEMS || count <= total * LONG_RUN) return false;
    this.#wasted = Infinity;
    return total <= LEAST_COUNT;
  }

  /** Counts a cull of some views, and says whether to sort. */
  isDue(views: number): boolean {
    const { count, placeCount } = this.#instances;
    this.clock++;
    if (this.clock % PERIOD_CULLS === 0) {
      const { strays, movers } = this.motion.endPeriod();
      this.#strays += strays;
      this.#moving = movers;
    }
    if (count <= FEW_ITEMS) return false;
    // One stray swells its whole cluster.
    const swollen = count * -Math.expm1((-CLUSTER_SIZE * this.#strays) / count);
    const holes = placeCount - count;
    this.#wasted += views * Math.min(swollen + this.#added + holes / 4 + this.#moving / 8, count);
    if (this.#isQuiet && this.#unsettled > count * LIGHT_DISORDER) return true;
    return this.#wasted >= SORT_PASSES * Math.max(count, LEAST_COUNT);
  }

  /** A sort reads the positions now. Later edits count against the order that it will give. */
  noteSortBegun(): void {
    this.motion.setApart();
    if (this.#isQuiet) this.#unsettled = 0;
    this.#strays = 0;
    this.#added = 0;
    this.#wasted = 0;
  }

  noteLoaded(): void {
    this.motion.clear();
    this.#moving = 0;
    this.#unsettled = 0;
  }

  get #isQuiet(): boolean {
    return this.clock - this.#lastEdit >= QUIET_CULLS;
  }
}
