import { CLUSTER_LEAVES, LEAF_SIZE, SORT_COST } from '../tree-layout.js';

/** A search tests about this many nodes for each cluster that has swollen. */
const SWOLLEN_COST = 4;
/** Moving this share of the boxes can swell one cluster in sixteen, wherever a sample looks. */
const STALE_SHARE = 1 / 1024;

/**
 * Decides when the CPU sorts. A stale order is never wrong, only slow, so a set is sorted again once its
 * queries have lost about as much time as sorting takes.
 */
export class SortPolicy {
  readonly #count: number;
  #sortedSizes?: readonly number[];
  #changed = 0;
  #probes = 0;
  #wasted = 0;

  constructor(count: number) {
    this.#count = count;
  }

  get everSorted(): boolean {
    return this.#sortedSizes !== undefined;
  }

  /** Whether `prepare` should sort. */
  get isStale(): boolean {
    return this.#changed > this.#count * STALE_SHARE;
  }

  noteChange(boxes: number): void {
    this.#changed = Math.min(this.#changed + boxes, this.#count);
  }

  /** Counts probes, and says whether they could be losing enough for the order to need a look. */
  needsReview(probes: number): boolean {
    this.#probes += probes;
    return (
      !this.everSorted || this.#probes * this.#changed * SWOLLEN_COST >= this.#count * SORT_COST
    );
  }

  /** Given the present sizes of the clusters that `noteSorted` was given, whether to sort now. */
  review(sizes: readonly number[]): boolean {
    const sorted = this.#sortedSizes;
    if (!sorted) return true;
    const swollen = sizes.filter((size, i) => size > 2 * sorted[i]).length / sizes.length;
    this.#wasted +=
      this.#probes * swollen * this.#count * (SWOLLEN_COST / (LEAF_SIZE * CLUSTER_LEAVES));
    this.#probes = 0;
    return swollen > 0.5 || this.#wasted >= this.#count * SORT_COST;
  }

  noteSorted(sizes: readonly number[]): void {
    this.#sortedSizes = sizes;
    this.#changed = 0;
    this.#probes = 0;
    this.#wasted = 0;
  }
}
