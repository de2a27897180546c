// What the CPU and GPU trees over a box set have in common. Node 1 is the root, the children of
// node i are 2i and 2i + 1, and the leaves hold runs of the sorted order.

import { MAX_MAGNITUDE } from '../../validate/arguments.js';
import { POINT_LABEL, POINT_NUMBERS, sortIntoRuns } from './spatial-sort.js';

export const LEAF_SIZE = 8;
/** Three levels above the leaves, a node is a cluster of 64. */
export const CLUSTER_LEAVES = 8;
/** Sorting costs about this many box tests a box. */
export const SORT_COST = 32;
/** A search tests about this many nodes for each cluster that has swollen. */
const SWOLLEN_COST = 4;
/** Moving this share of the boxes can swell one cluster in sixteen, wherever a sample looks. */
const STALE_SHARE = 1 / 1024;
/** Under this size, testing every box is as fast as the tree. */
const MIN_CLUSTERED_COUNT = 4096;
/** List queries on unchanged boxes before the tree is worth its price. */
const LISTS_BEFORE_CLUSTERING = 3;

/** The index of the first leaf, which is also how many there is room for. */
export function firstLeaf(count: number): number {
  return Math.max(2 ** Math.ceil(Math.log2(Math.max(count, 1) / LEAF_SIZE)), CLUSTER_LEAVES);
}

/** The indices of min-max boxes, in an order that makes every node of the tree compact. */
export function spatialOrder(corners: Float32Array | Float64Array): Uint32Array {
  const count = corners.length / 6;
  const points = new Float32Array(count * POINT_NUMBERS);
  for (let i = 0; i < count; i++) {
    for (let axis = 0; axis < 3; axis++) {
      const center = (corners[i * 6 + axis] + corners[i * 6 + axis + 3]) / 2;
      points[i * POINT_NUMBERS + axis] = Math.abs(center) <= MAX_MAGNITUDE ? center : 0;
    }
    points[i * POINT_NUMBERS + POINT_LABEL] = i;
  }
  sortIntoRuns(points, 0, count, LEAF_SIZE);
  const order = new Uint32Array(count);
  for (let i = 0; i < count; i++) order[i] = points[i * POINT_NUMBERS + POINT_LABEL];
  return order;
}

/** Counts list queries in a row. A fit does not pay on boxes that change as often as they are asked. */
export class ListRun {
  readonly #count: number;
  #lists = 0;

  constructor(count: number) {
    this.#count = count;
  }

  restart(): void {
    this.#lists = 0;
  }

  /** Counts one more, and says whether it should use the tree. */
  next(): boolean {
    return this.#count >= MIN_CLUSTERED_COUNT && ++this.#lists > LISTS_BEFORE_CLUSTERING;
  }
}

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
    this.#changed = this.#probes = this.#wasted = 0;
  }
}
