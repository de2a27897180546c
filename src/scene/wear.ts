import { FEW_ITEMS } from '../primitives/spatial-sort.js';
import { CLUSTER_SIZE } from './layout.js';

/** A sort costs about as much as testing every instance this many times. */
const SORT_PASSES = 48;
/** Under this many instances, a sort's dispatches cost more than its work. */
const LEAST_COUNT = 16384;
/** After this many culls with no edit, even light wear is mended, as it would last for good. */
const QUIET_CULLS = 120;
const LIGHT_WEAR = 1 / 4096;

/**
 * Estimates what a worn order costs, from the calls alone, so that the same calls give the same
 * order. It asks for a sort once the culls have lost about as much as one takes.
 */
export class Wear {
  #strays = 0;
  #added = 0;
  /** Moves since the last cull of instances that move often, and so are sorted apart. */
  #movers = 0;
  /** Edits since the last sort, or the movers that it set apart and that may have settled. */
  #unsettled = 0;
  #quiet = 0;
  #wasted = 0;

  noteMoves(strays: number, movers: number): void {
    this.#strays += strays;
    this.#movers += movers;
    this.noteEdits(strays + movers);
  }

  noteAdded(count: number): void {
    this.#added += count;
    this.noteEdits(count);
  }

  noteEdits(count: number): void {
    this.#unsettled += count;
    if (count > 0) this.#quiet = 0;
  }

  /** Counts a cull of some views, and says whether to sort. */
  isDue(views: number, count: number, holes: number): boolean {
    if (count <= FEW_ITEMS) return false;
    // One stray swells its whole cluster.
    const swollen = count * -Math.expm1((-CLUSTER_SIZE * this.#strays) / count);
    this.#wasted += views * Math.min(swollen + this.#added + holes / 4 + this.#movers / 8, count);
    this.#movers = 0;
    if (++this.#quiet >= QUIET_CULLS && this.#unsettled > count * LIGHT_WEAR) return true;
    return this.#wasted >= SORT_PASSES * Math.max(count, LEAST_COUNT);
  }

  /** A sort has read the positions. Later edits count against the order that it will give. */
  noteSortBegun(): void {
    if (this.#quiet >= QUIET_CULLS) this.#unsettled = 0;
    this.#strays = this.#added = this.#wasted = 0;
  }

  noteLoaded(): void {
    this.#strays = this.#added = this.#movers = this.#unsettled = this.#wasted = 0;
  }
}
