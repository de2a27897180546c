import type { Allocation } from './allocation.js';

/**
 * Buffers that larger ones can replace. WebGPU says only later whether those found memory, so the
 * last that did are kept until then.
 */
export class Replaceable<Buffers extends { readonly allocation: Allocation }> {
  current: Buffers;
  #sound?: Buffers;
  readonly #retire: (allocation: Allocation) => void;

  /** `retire` frees buffers that unsubmitted commands may still use. */
  constructor(first: Buffers, retire: (allocation: Allocation) => void) {
    this.current = first;
    this.#retire = retire;
  }

  get isUnconfirmed(): boolean {
    return this.#sound !== undefined;
  }

  replace(next: Buffers): void {
    if (this.#sound) this.#retire(this.current.allocation);
    else this.#sound = this.current;
    this.current = next;
  }

  confirm(): void {
    if (this.#sound) this.#retire(this.#sound.allocation);
    this.#sound = undefined;
  }

  revert(): void {
    if (!this.#sound) return;
    this.current.allocation.release();
    [this.current, this.#sound] = [this.#sound, undefined];
  }
}

/** Grows or shrinks an array, keeping its start. */
export function resized<List extends Int32Array | Uint32Array | Uint16Array>(
  list: List,
  length: number,
): List {
  if (length === list.length) return list;
  const copy = new (list.constructor as new (length: number) => List)(length);
  copy.set(list.subarray(0, length));
  return copy;
}
