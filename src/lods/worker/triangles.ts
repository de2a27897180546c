// Lists of indices. The typed arrays' own `map` and `filter` are many times slower than these loops.

export function lookUp(indices: Uint32Array, table: Uint32Array): Uint32Array {
  const result = new Uint32Array(indices.length);
  for (let at = 0; at < indices.length; at++) result[at] = table[indices[at]];
  return result;
}

export function filterTriangles(
  indices: Uint32Array,
  isKept: (a: number, b: number, c: number) => boolean,
): Uint32Array {
  const kept = new Uint32Array(indices.length);
  let count = 0;
  for (let at = 0; at < indices.length; at += 3) {
    if (!isKept(indices[at], indices[at + 1], indices[at + 2])) continue;
    for (let corner = 0; corner < 3; corner++) kept[count++] = indices[at + corner];
  }
  return kept.subarray(0, count);
}

export function concat(lists: readonly Uint32Array[]): Uint32Array<ArrayBuffer> {
  const all = new Uint32Array(lists.reduce((sum, list) => sum + list.length, 0));
  let end = 0;
  for (const list of lists) {
    all.set(list, end);
    end += list.length;
  }
  return all;
}
