export function hasBit(bits: Int32Array, index: number): boolean {
  return (bits[index >> 5] & (1 << index)) !== 0;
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
