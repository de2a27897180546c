// What the CPU and GPU trees over a box set have in common. Node 1 is the root, the children of
// node i are 2i and 2i + 1, and the leaves hold runs of the sorted order.

export const LEAF_SIZE = 8;
/** Three levels above the leaves, a node is a cluster of 64. */
export const CLUSTER_LEAVES = 8;
/** Sorting costs about this many box tests a box. */
export const SORT_COST = 32;
/** Under this size, testing every box is as fast as the tree. */
const MIN_CLUSTERED_COUNT = 4096;
/** List queries on unchanged boxes before the tree is worth its price. */
const LISTS_BEFORE_CLUSTERING = 3;

/** The index of the first leaf, which is also how many there is room for. */
export function firstLeaf(count: number): number {
  return Math.max(2 ** Math.ceil(Math.log2(Math.max(count, 1) / LEAF_SIZE)), CLUSTER_LEAVES);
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
    this.#lists++;
    return this.#count >= MIN_CLUSTERED_COUNT && this.#lists > LISTS_BEFORE_CLUSTERING;
  }
}
