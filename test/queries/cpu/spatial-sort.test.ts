import { expect, test } from 'vitest';
import { sortIntoRuns } from '../../../src/queries/cpu/spatial-sort.js';
import { createRandom, type Random } from '../../support/random.js';

const SCENES: Record<string, (random: Random, index: number) => number> = {
  uniform: (random) => random.range(-1000, 1000),
  ascending: (_, index) => index,
  'few values': (random) => random.index(3) - 1,
  identical: () => 0,
  'one outlier': (_, index) => (index === 1 ? 2 ** 40 : 2 ** -140),
};

test.each(Object.keys(SCENES))(
  'a cut parts %s points at its rank and loses none, seed 5',
  (name) => {
    const random = createRandom(5);
    for (const count of [2, 3, 17, 1024, 5000]) {
      const rows = Array.from({ length: count }, (_, label) =>
        [0, 1, 2].map(() => Math.fround(SCENES[name](random, label))).concat(label),
      );
      const points = Float32Array.from(rows.flat());
      // Two runs take one cut.
      const rank = Math.ceil(count / 2) + random.index(Math.floor(count / 2));
      sortIntoRuns(points, 0, count, rank);
      const after = rows.map((_, index) => [...points.subarray(index * 4, index * 4 + 4)]);
      const along = (axis: number, ...range: number[]) =>
        after.slice(...range).map((point) => point[axis]);
      const isCutAlong = (axis: number) =>
        Math.max(...along(axis, 0, rank)) <= Math.min(...along(axis, rank));
      expect([0, 1, 2].some(isCutAlong)).toBe(true);
      expect(after.sort((a, b) => a[3] - b[3])).toEqual(rows);
    }
  },
);
