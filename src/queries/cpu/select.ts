import type { Selection } from '../selections.js';
import { type BoxArray, INVALID, USABLE } from './box-array.js';
import { LEAF_SIZE } from '../tree-layout.js';
import type { BoxTree } from './box-tree.js';
import { Separators } from './exact.js';
import { distanceSq } from './gaps.js';
import { ALL_PLANES, BEHIND, keepEach, Planes } from './planes.js';

/** Shapes are tested this many at a time, which beats going down to the leaves. */
const RUN_LENGTH = 2 * LEAF_SIZE;

interface Sieve {
  /** `BEHIND` for a node that is out, 0 if all within it is in, or else what is left to test. */
  sift(corners: Float64Array, at: number, mask: number): number;
  /** A bit for each shape of a run that is in. */
  keep(corners: Float64Array, first: number, count: number, mask: number): number;
}

function oneByOne(sift: Sieve['sift'], siftShape: Sieve['sift']): Sieve {
  const shapes = { siftShape };
  return {
    sift,
    keep: (corners, first, count, mask) => keepEach(shapes, corners, first, count, mask),
  };
}

function sieveOf(selection: Selection, boxes: BoxArray, round: boolean): Sieve {
  if (selection.kind === 'frustum') {
    const planes = new Planes(selection.frustum, boxes.magnitude, round);
    if (!selection.exact) return planes;
    const separators = new Separators(selection.frustum, boxes.magnitude);
    return oneByOne(planes.sift.bind(planes), (corners, at, mask) => {
      const cutting = planes.sift(corners, at, mask);
      // A box that only one plane cuts has a corner in front of all six.
      return cutting > 0 && (cutting & (cutting - 1)) !== 0 && separators.parts(corners, at)
        ? BEHIND
        : cutting;
    });
  }
  let sift: Sieve['sift'];
  if (selection.kind === 'radius') {
    const point = Float64Array.of(selection.point.x, selection.point.y, selection.point.z);
    const limit = selection.radius ** 2 * (1 + 2 ** -49);
    sift = (corners, at) => (distanceSq(corners, at, point, 0) <= limit ? 1 : BEHIND);
  } else {
    const { minAtMost: most, maxAtLeast: least } = selection;
    sift = (c, at) =>
      c[at] <= most.x &&
      c[at + 1] <= most.y &&
      c[at + 2] <= most.z &&
      c[at + 3] >= least.x &&
      c[at + 4] >= least.y &&
      c[at + 5] >= least.z
        ? 1
        : BEHIND;
  }
  return oneByOne(sift, sift);
}

/** Collects the answer to a list query as a bit an index, which sorts it for free. */
export class Selector {
  readonly #boxes: BoxArray;
  readonly #round: boolean;
  readonly #bits: Int32Array;
  #count = 0;

  constructor(boxes: BoxArray, round: boolean) {
    this.#boxes = boxes;
    this.#round = round;
    this.#bits = new Int32Array(Math.ceil(boxes.count / 32));
  }

  /** Runs a query, and returns how many indices `write` will give. */
  mark(selection: Selection, source: BoxTree | BoxArray): number {
    const boxes = this.#boxes;
    const sieve = sieveOf(selection, boxes, this.#round);
    this.#bits.fill(0);
    this.#count = 0;
    if ('bounds' in source)
      this.#visit(source, sieve, 1, 0, source.firstLeaf * LEAF_SIZE, ALL_PLANES);
    else this.#markSlots(sieve, 0, boxes.count, ALL_PLANES);
    if (selection.kind === 'frustum' && boxes.unusable > 0) {
      for (
        let slot = boxes.kinds.indexOf(INVALID);
        slot >= 0;
        slot = boxes.kinds.indexOf(INVALID, slot + 1)
      )
        this.#markSlot(slot);
    }
    return this.#count;
  }

  write(output: Uint32Array): void {
    const bits = this.#bits;
    let at = 0;
    for (let word = 0; word < bits.length; word++) {
      for (let left = bits[word]; left !== 0; left &= left - 1)
        output[at++] = word * 32 + 31 - Math.clz32(left & -left);
    }
  }

  #visit(
    tree: BoxTree,
    sieve: Sieve,
    node: number,
    first: number,
    length: number,
    mask: number,
  ): void {
    if (tree.bounds[node * 6] === Infinity) return;
    const left = sieve.sift(tree.bounds, node * 6, mask);
    if (left === BEHIND) return;
    const end = Math.min(first + length, this.#boxes.count);
    if (left === 0 && this.#boxes.unusable === 0) {
      this.#markAll(first, end);
    } else if (left === 0 || length === RUN_LENGTH) {
      this.#markSlots(sieve, first, end, left);
    } else {
      this.#visit(tree, sieve, node * 2, first, length >> 1, left);
      this.#visit(tree, sieve, node * 2 + 1, first + (length >> 1), length >> 1, left);
    }
  }

  #markAll(first: number, end: number): void {
    const bits = this.#bits;
    const order = this.#boxes.order!;
    for (let slot = first; slot < end; slot++) {
      const index = order[slot] | 0;
      bits[index >> 5] |= 1 << index;
    }
    this.#count += end - first;
  }

  #markSlots(sieve: Sieve, first: number, end: number, mask: number): void {
    const { corners, kinds, unusable } = this.#boxes;
    for (let run = first; run < end; run += RUN_LENGTH) {
      for (
        let kept = sieve.keep(corners, run, Math.min(RUN_LENGTH, end - run), mask);
        kept !== 0;
        kept &= kept - 1
      ) {
        const slot = run + 31 - Math.clz32(kept & -kept);
        if (unusable === 0 || kinds[slot] === USABLE) this.#markSlot(slot);
      }
    }
  }

  #markSlot(slot: number): void {
    const { order } = this.#boxes;
    const index = order ? order[slot] | 0 : slot;
    this.#bits[index >> 5] |= 1 << index;
    this.#count++;
  }
}
