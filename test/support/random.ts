/** A repeatable stream of random numbers. */
export interface Random {
  /** Uniform in [low, high). */
  readonly range: (low: number, high: number) => number;
  /** An integer in [0, count). */
  readonly index: (count: number) => number;
}

/** Marsaglia's xorshift32 ("Xorshift RNGs", 2003), with small seeds spread over the word. */
export function createRandom(seed: number): Random {
  let state = Math.imul(seed + 1, 0x9e3779b1) || 1;
  const next = (): number => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) / 2 ** 32;
  };
  return {
    range: (low, high) => low + (high - low) * next(),
    index: (count) => Math.floor(count * next()),
  };
}

/** A uniformly random rotation as nine column-major numbers, by Shoemake's method. */
export function randomRotation(random: Random): number[] {
  const share = random.range(0, 1);
  const first = random.range(0, 2 * Math.PI);
  const second = random.range(0, 2 * Math.PI);
  const x = Math.sqrt(1 - share) * Math.sin(first);
  const y = Math.sqrt(1 - share) * Math.cos(first);
  const z = Math.sqrt(share) * Math.sin(second);
  const w = Math.sqrt(share) * Math.cos(second);
  // prettier-ignore
  return [
    1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 2 * (x * z - y * w),
    2 * (x * y - z * w), 1 - 2 * (x * x + z * z), 2 * (y * z + x * w),
    2 * (x * z + y * w), 2 * (y * z - x * w), 1 - 2 * (x * x + y * y),
  ];
}
