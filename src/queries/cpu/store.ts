import { BoxArray } from './box-array.js';
import { ListRun } from '../tree-layout.js';
import { SortPolicy } from './sort-policy.js';
import { BoxTree } from './box-tree.js';
import { Selector } from './select.js';
import { CullError } from '../../errors.js';
import { numbersOf, type ShapeLayout } from '../../validate/boxes.js';
import type { Selection } from '../selections.js';
import type { BoxStore } from '../backend.js';

/** Indices pass through f32 while they are sorted. */
const MAX_COUNT = 2 ** 24;
/** Changing more than this share at once, it is cheaper to fit the whole tree later. */
const FIT_ONE_BY_ONE = 1 / 32;

/** A box set on the CPU, with a tree that is built when it first pays. */
export class CpuStore implements BoxStore {
  readonly count: number;
  readonly round: boolean;
  readonly selector: Selector;
  readonly #boxes: BoxArray;
  /** Min-max floats that are not yet widened: a sort can then put each in its slot directly. */
  #unread?: Float32Array;
  readonly #policy: SortPolicy;
  readonly #lists: ListRun;
  readonly #beforeChange: () => void;
  #tree?: BoxTree;
  #fitted = false;

  constructor(count: number, round: boolean, beforeChange: () => void) {
    if (count > MAX_COUNT)
      throw new CullError(
        'limit-exceeded',
        `${count} boxes are over the limit of ${MAX_COUNT} a set; split them`,
      );
    this.count = count;
    this.round = round;
    this.#boxes = new BoxArray(count);
    this.selector = new Selector(this.#boxes, round);
    this.#policy = new SortPolicy(count);
    this.#lists = new ListRun(count);
    this.#beforeChange = beforeChange;
  }

  get boxes(): BoxArray {
    if (this.#unread) this.#boxes.write(0, this.#unread, 'min-max');
    this.#unread = undefined;
    return this.#boxes;
  }

  /** Fills a set that no query has seen yet. */
  fill(data: ArrayLike<number>, layout: ShapeLayout): void {
    if (data instanceof Float32Array && layout === 'min-max') this.#unread = data.slice();
    else this.#boxes.write(0, data, layout);
  }

  update(firstIndex: number, data: ArrayLike<number>, layout: ShapeLayout): void {
    const count = data.length / numbersOf(layout);
    this.change(count, () => this.boxes.write(firstIndex, data, layout));
    if (!this.#fitted) return;
    for (let index = firstIndex; index < firstIndex + count; index++)
      this.#tree!.fitSlot(this.boxes.slotOf(index));
  }

  change(count: number, write: () => void): void {
    this.#beforeChange();
    write();
    this.#policy.noteChange(count);
    this.#lists.restart();
    this.#fitted &&= count <= this.count * FIT_ONE_BY_ONE;
  }

  /** The tree, made right and, if that is worth it for this many probes, tight. */
  tree(probes: number, { sortIfStale = false } = {}): BoxTree {
    this.#tree ??= new BoxTree(this.#boxes);
    const tree = this.#tree;
    if (!this.#fitted && this.#policy.everSorted) tree.fitAll();
    if (
      (sortIfStale && this.#policy.isStale) ||
      (this.#policy.needsReview(probes) &&
        (!this.#policy.everSorted || this.#policy.review(tree.clusterSizes())))
    ) {
      tree.sort(this.#unread);
      this.#unread = undefined;
      this.#policy.noteSorted(tree.clusterSizes());
    }
    this.#fitted = true;
    return tree;
  }

  /** Marks a selection in `selector`, and returns its length. */
  mark(selection: Selection): number {
    // A list never sorts: that would stall its caller for a hundred times as long as it takes.
    if (this.#tree && !this.#fitted && this.#lists.next()) {
      this.#tree.fitAll();
      this.#fitted = true;
    }
    const tree = this.#fitted ? this.#tree : undefined;
    return this.selector.mark(selection, tree ?? this.boxes);
  }

  destroy(): void {
    // The memory goes when the last query that holds this store has run.
  }
}
