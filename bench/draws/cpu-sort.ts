const DIGIT_BITS = 11;
const DIGITS = 2 ** DIGIT_BITS;

/** The baseline: a radix sort of f32 depths in three passes, which allocates nothing. */
export class CpuSort {
  readonly #centers: Float32Array;
  readonly #keys: Uint32Array[];
  readonly #ids: Uint32Array<ArrayBuffer>[];
  readonly #starts = new Uint32Array(DIGITS + 1);

  /** Three numbers for each id. */
  constructor(centers: Float32Array) {
    this.#centers = centers;
    this.#keys = [0, 1].map(() => new Uint32Array(centers.length / 3));
    this.#ids = [0, 1].map(() => new Uint32Array(centers.length / 3));
  }

  backToFront(visible: Uint32Array, viewMatrix: ArrayLike<number>): Uint32Array<ArrayBuffer> {
    const centers = this.#centers;
    const starts = this.#starts;
    const count = visible.length;
    const x = viewMatrix[2];
    const y = viewMatrix[6];
    const z = viewMatrix[10];
    const w = viewMatrix[14];
    let [keys, nextKeys] = this.#keys;
    let [ids, nextIds] = this.#ids;
    const floats = new Float32Array(keys.buffer);
    ids.set(visible);
    for (let i = 0; i < count; i++) {
      const at = 3 * ids[i];
      floats[i] = x * centers[at] + y * centers[at + 1] + z * centers[at + 2] + w;
      keys[i] ^= (keys[i] >> 31) | 0x80000000;
    }
    for (let shift = 0; shift < 32; shift += DIGIT_BITS) {
      starts.fill(0);
      for (let i = 0; i < count; i++) starts[((keys[i] >>> shift) & (DIGITS - 1)) + 1]++;
      for (let digit = 1; digit < DIGITS; digit++) starts[digit] += starts[digit - 1];
      for (let i = 0; i < count; i++) {
        const to = starts[(keys[i] >>> shift) & (DIGITS - 1)]++;
        nextKeys[to] = keys[i];
        nextIds[to] = ids[i];
      }
      [keys, nextKeys, ids, nextIds] = [nextKeys, keys, nextIds, ids];
    }
    return ids.subarray(0, count);
  }
}
