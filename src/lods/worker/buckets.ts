/** The items of key `k` are those from `starts[k]` up to `starts[k + 1]`. */
export interface Buckets {
  readonly starts: Uint32Array;
  /** Places in the list of keys. */
  readonly items: Uint32Array;
}

/** A counting sort. */
export function bucketsOf(keys: Uint32Array, keyCount: number): Buckets {
  const starts = new Uint32Array(keyCount + 1);
  for (let at = 0; at < keys.length; at++) starts[keys[at]]++;
  for (let key = 1; key <= keyCount; key++) starts[key] += starts[key - 1];
  const items = new Uint32Array(keys.length);
  for (let at = keys.length - 1; at >= 0; at--) items[--starts[keys[at]]] = at;
  return { starts, items };
}
