import { expect, test } from 'vitest';
import { startSoak } from './soak.js';

test('160 frames of random use give right answers and leave nothing behind, seed 1', async () => {
  const soak = await startSoak(1, [{}]);
  await soak.run(80);
  const warm = await soak.rest();
  await soak.run(80);
  // The pools may still gain a few buffers. A leak would add one for each view or request.
  expect((await soak.rest()).buffers).toBeLessThanOrEqual(warm.buffers + 12);
  expect(Math.min(...Object.values(soak.tally))).toBeGreaterThan(0);
  expect(await soak.finish()).toEqual([]);
});
