const lowestBit = (word: number): number => 31 - Math.clz32(word & -word);

/** Finds the lowest free id in a few steps, however the taken ones lie. */
export class FreeIds {
  /** A bit for each id that is free, and one for each word of those that is not zero. */
  readonly ids: Int32Array;
  readonly words: Int32Array;

  /** All ids under `count`, a multiple of 1,024, start free. */
  constructor(count: number) {
    this.ids = new Int32Array(count / 32).fill(-1);
    this.words = new Int32Array(count / 1024).fill(-1);
  }

  take(id: number): void {
    const word = id >> 5;
    this.ids[word] &= ~(1 << id);
    if (this.ids[word] === 0) this.words[word >> 5] &= ~(1 << word);
  }

  free(id: number): void {
    const word = id >> 5;
    this.ids[word] |= 1 << id;
    this.words[word >> 5] |= 1 << word;
  }

  /** The lowest from `first` on. There must be one. */
  next(first: number): number {
    const near = this.ids[first >> 5] & (-1 << first);
    if (near !== 0) return (first & ~31) + lowestBit(near);
    const nextWord = (first >> 5) + 1;
    let group = nextWord >> 5;
    let bits = this.words[group] & (-1 << nextWord);
    while (bits === 0) bits = this.words[++group];
    const word = 32 * group + lowestBit(bits);
    return 32 * word + lowestBit(this.ids[word]);
  }
}
