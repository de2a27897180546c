import type { ShapeLayout } from '../packing/boxes.js';
import { MAX_MAGNITUDE } from '../packing/checks.js';

export const USABLE = 0;
export const EMPTY = 1;
export const INVALID = 2;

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
    for (let at = 0, index = firstIndex; at < data.length; at += size, index++) {
      const slot = this.slotOf(index);
      let empty = false;
      for (let axis = 0; axis < 3; axis++) {
        const first = data[at + axis];
        const second = data[at + (size === 4 ? 3 : axis + 3)];
        empty ||= layout === 'min-max' ? first > second : second < 0;
        corners[slot * 6 + axis] = layout === 'min-max' ? first : outwardSum(first, -second, -1);
        corners[slot * 6 + axis + 3] = layout === 'min-max' ? second : outwardSum(first, second, 1);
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

  /** Moves slot `from[i]` to slot i, so that the boxes of a node lie together in memory. */
  rearrange(from: Uint32Array): void {
    const old = { corners: this.corners, kinds: this.kinds, order: this.order };
    const corners = (this.corners = new Float64Array(old.corners.length));
    const slots = (this.slots ??= new Uint32Array(this.count));
    const order = (this.order = old.order ? from.map((slot) => old.order![slot]) : from);
    for (let slot = 0; slot < from.length; slot++) slots[order[slot]] = slot;
    for (let slot = 0; slot < from.length; slot++) {
      for (let i = 0, at = from[slot] * 6; i < 6; i++) corners[slot * 6 + i] = old.corners[at + i];
    }
    if (this.unusable > 0) this.kinds = old.kinds.map((_, slot) => old.kinds[from[slot]]);
  }
}
