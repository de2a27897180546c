/** Rows of numbers, put in classes of those that are equal. */
export interface Classes {
  /** The class of each row. They are numbered as they first appear. */
  readonly ofRow: Uint32Array;
  readonly firstRows: Uint32Array;
}

export function areEqual(words: Int32Array, a: number, b: number, length: number): boolean {
  for (let at = 0; at < length; at++) if (words[a + at] !== words[b + at]) return false;
  return true;
}

/** By a hash table with linear probing. A `Map` would need a string for each row. */
export function classifyRows(words: Int32Array, stride: number): Classes {
  const count = words.length / stride;
  const ofRow = new Uint32Array(count);
  const firstRows = new Uint32Array(count);
  const mask = 2 ** Math.ceil(Math.log2(2 * count + 1)) - 1;
  const table = new Int32Array(mask + 1).fill(-1);
  let classCount = 0;
  for (let row = 0; row < count; row++) {
    const start = row * stride;
    let hash = 0;
    for (let at = 0; at < stride; at++) {
      hash = Math.imul(hash ^ words[start + at], 0x9e3779b1);
      hash ^= hash >>> 15;
    }
    let slot = hash & mask;
    while (table[slot] >= 0 && !areEqual(words, start, firstRows[table[slot]] * stride, stride))
      slot = (slot + 1) & mask;
    if (table[slot] < 0) {
      table[slot] = classCount;
      firstRows[classCount++] = row;
    }
    ofRow[row] = table[slot];
  }
  return { ofRow, firstRows: firstRows.subarray(0, classCount) };
}
