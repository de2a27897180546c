/** Numbers from 0 to 1, the same for the same seed. */
export function seededRandom(seed: number): () => number {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

/** The centres of square cells, ring by ring, so that a scene's middle is alike at every count. */
export function* cellsOutward(pitch: number): Generator<{ x: number; z: number; ring: number }> {
  for (let ring = 0; ; ring++) {
    const edge = (ring + 0.5) * pitch;
    for (let step = 0; step <= 2 * ring; step++) {
      const along = step * pitch - edge;
      yield { x: along, z: -edge, ring };
      yield { x: edge, z: along, ring };
      yield { x: -along, z: edge, ring };
      yield { x: -edge, z: -along, ring };
    }
  }
}
