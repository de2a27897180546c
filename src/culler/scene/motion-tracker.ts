import { resized } from './typed-arrays.js';
import type { InstanceTable } from './instance-table.js';

/** An instance moves often if it does so in two periods running, each of this many culls. */
export const PERIOD_CULLS = 16;
const LINE_WORDS = 16;

function countBits(word: number): number {
  const pairs = word - ((word >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

/**
 * Which instances move. It has bits, not a number an id: a million bits stay in the cache, and
 * misses would cost a moving frame more than its upload.
 */
export class MotionTracker {
  /** Those that the latest sort keeps out of the still clusters. */
  movers = new Int32Array(0);
  #often = new Int32Array(0);
  #now = new Int32Array(0);
  #before = new Int32Array(0);
  /** Periods until all bits but `movers` are clear again. */
  #busyFor = 0;

  resize(words: number): void {
    this.movers = resized(this.movers, words);
    this.#often = resized(this.#often, words);
    this.#now = resized(this.#now, words);
    this.#before = resized(this.#before, words);
  }

  /** Notes those of the ids that are in use, and says whether all are. */
  note(ids: ArrayLike<number>, { inUse, count, idEnd }: InstanceTable): boolean {
    const now = this.#now;
    // With no gaps, an id needs no looking up.
    const denseEnd = count === idEnd ? idEnd : 0;
    let unused = 0;
    // This changes nothing that counts. It fetches each cache line in order, which costs far less
    // than missing them at random below.
    if (ids.length * LINE_WORDS > now.length)
      for (let word = 0; word < now.length; word += LINE_WORDS)
        now[word] &= denseEnd ? -1 : inUse[word];
    for (let i = 0, { length } = ids; i < length; i++) {
      const id = ids[i] | 0;
      if (id < denseEnd || (inUse[id >> 5] & (1 << id)) !== 0) now[id >> 5] |= 1 << id;
      else unused++;
    }
    if (unused < ids.length) this.#busyFor = 2;
    return unused === 0;
  }

  /** Counts the instances that have moved in it: among the still ones, and among the movers. */
  endPeriod(): { strays: number; movers: number } {
    const moved = { strays: 0, movers: 0 };
    if (this.#busyFor === 0) return moved;
    this.#busyFor--;
    const now = this.#now;
    const before = this.#before;
    const often = this.#often;
    const movers = this.movers;
    for (let word = 0; word < now.length; word++) {
      often[word] = now[word] & before[word];
      moved.strays += countBits(now[word] & ~movers[word]);
      moved.movers += countBits(now[word] & movers[word]);
    }
    before.set(now);
    now.fill(0);
    return moved;
  }

  /** A sort begins. */
  setApart(): void {
    this.movers.set(this.#often);
  }

  clear(): void {
    for (const bits of [this.movers, this.#often, this.#now, this.#before]) bits.fill(0);
    this.#busyFor = 0;
  }
}
