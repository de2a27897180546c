import type { ShapeLayout } from '../../validate/boxes.js';
import { MAX_MAGNITUDE } from '../../validate/arguments.js';

export const USABLE = 0;
export const EMPTY = 1;
export const INVALID = 2;

const GATHER_RUN = 64;

/** `a + b`, moved the way of `outward` if f64 had to round it. */
function outwardSum(a: number, b: number, outward: number): number {
  const sum = a + b;
  return sum - a === b && sum - b === a ? sum : sum + outward * Math.abs(sum) * Number.EPSILON;
}

/** Min-max boxes in f64. An unusable one is stored as +Infinity..-Infinity, which is near nothing. */
export class BoxArray {
  readonly count: number;
  corners: Float64Array;
  kinds: Uint8Array;
  /** The index of the box in each slot, and the slot of each index. Unset while they are equal. */
  order?: Uint32Array;
  slots?: Uint32Array;
  unusable = 0;
  /** No coordinate is larger. It sizes the margin for rounding. */
  magnitude = 0;

  constructor(count: number) {
    this.count = count;
    this.corners = new Float64Array(count * 6);
    this.kinds = new Uint8Array(count);
  }

  slotOf(index: number): number {
    return this.slots ? this.slots[index] : index;
  }

  write(firstIndex: number, data: ArrayLike<number>, layout: ShapeLayout): void {
    const size = layout === 'center-radius' ? 4 : 6;
    const { corners } = this;
    const centered = layout !== 'min-max';
    if (!centered && !this.slots) {
      corners.set(data, firstIndex * 6);
      for (let slot = firstIndex, end = slot + data.length / 6; slot < end; slot++)
        this.#settleMinMax(slot);
      return;
    }
    for (let at = 0, index = firstIndex; at < data.length; at += size, index++) {
      const slot = this.slotOf(index);
      let empty = false;
      for (let axis = 0; axis < 3; axis++) {
        const first = data[at + axis];
        const second = data[at + (size === 4 ? 3 : axis + 3)];
        empty ||= centered ? second < 0 : first > second;
        corners[slot * 6 + axis] = centered ? outwardSum(first, -second, -1) : first;
        corners[slot * 6 + axis + 3] = centered ? outwardSum(first, second, 1) : second;
      }
      this.settle(slot, empty ? EMPTY : USABLE);
    }
  }

  /** Finishes a slot whose corners were just written. One out of range becomes invalid. */
  settle(slot: number, given: number): void {
    const { corners, kinds } = this;
    let kind = given;
    let magnitude = this.magnitude;
    for (let at = slot * 6; kind === USABLE && at < slot * 6 + 6; at++) {
      const size = Math.abs(corners[at]);
      if (!(size <= MAX_MAGNITUDE)) kind = INVALID;
      else if (size > magnitude) magnitude = size;
    }
    if (kind === USABLE) this.magnitude = magnitude;
    else corners.fill(Infinity, slot * 6, slot * 6 + 3).fill(-Infinity, slot * 6 + 3, slot * 6 + 6);
    this.unusable += Number(kind !== USABLE) - Number(kinds[slot] !== USABLE);
    kinds[slot] = kind;
  }

  #settleMinMax(slot: number): void {
    const { corners } = this;
    const at = slot * 6;
    const empty =
      corners[at] > corners[at + 3] ||
      corners[at + 1] > corners[at + 4] ||
      corners[at + 2] > corners[at + 5];
    this.settle(slot, empty ? EMPTY : USABLE);
  }

  /** Moves slot `from[i]`, or that box of `unread`, to slot i, so that the boxes of a node lie together in memory. */
  rearrange(from: Uint32Array, unread?: Float32Array): void {
    const old = { corners: this.corners, kinds: this.kinds, order: this.order };
    if (!unread) this.corners = new Float64Array(old.corners.length);
    this.slots ??= new Uint32Array(this.count);
    this.order = old.order ? from.map((slot) => old.order![slot]) : from;
    const { corners, slots, order } = this;
    for (let slot = 0; slot < from.length; slot++) slots[order[slot]] = slot;
    const source = unread ?? old.corners;
    for (let first = 0; first < from.length; first += GATHER_RUN) {
      const end = Math.min(first + GATHER_RUN, from.length);
      // The ends of each box go ahead in a short loop, in which the cache misses overlap.
      for (let slot = first; slot < end; slot++) {
        corners[slot * 6] = source[from[slot] * 6];
        corners[slot * 6 + 5] = source[from[slot] * 6 + 5];
      }
      for (let slot = first; slot < end; slot++) {
        for (let i = 1, at = from[slot] * 6; i < 5; i++) corners[slot * 6 + i] = source[at + i];
        if (unread) this.#settleMinMax(slot);
      }
    }
    if (!unread && this.unusable > 0)
      this.kinds = old.kinds.map((_, slot) => old.kinds[from[slot]]);
  }
}
