/**
 * For each row of `stride` words, the first row that has the same `length` words from `offset` on.
 * A `Map` would need a string for each.
 */
export function firstEqualRows(
  words: Int32Array,
  stride: number,
  offset: number,
  length: number,
): Uint32Array {
  const count = words.length / stride;
  const firsts = new Uint32Array(count);
  const mask = 2 ** Math.ceil(Math.log2(2 * count + 1)) - 1;
  const table = new Int32Array(mask + 1).fill(-1);
  for (let row = 0; row < count; row++) {
    const start = row * stride + offset;
    let hash = 0;
    for (let at = 0; at < length; at++) {
      hash = Math.imul(hash ^ words[start + at], 0x9e3779b1);
      hash ^= hash >>> 15;
    }
    let slot = hash & mask;
    while (table[slot] >= 0 && !areEqual(words, start, table[slot] * stride + offset, length))
      slot = (slot + 1) & mask;
    if (table[slot] < 0) table[slot] = row;
    firsts[row] = table[slot];
  }
  return firsts;
}

export function areEqual(words: Int32Array, a: number, b: number, length: number): boolean {
  for (let at = 0; at < length; at++) if (words[a + at] !== words[b + at]) return false;
  return true;
}
