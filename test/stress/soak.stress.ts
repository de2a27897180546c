import { expect, test } from 'vitest';
import { MIB, settledMemory } from './memory.js';
import { STAGING_BUDGET, startSoak } from './soak.js';

test('10,000 frames of random use keep buffers, staging and heap flat, seed 2', async () => {
  const soak = await startSoak(2, [{}, { output: 'matrices', cameraRelative: true }]);
  const samples = [];
  for (let frames = 1000; frames <= 10_000; frames += 1000) {
    await soak.run(1000);
    const held = await soak.rest();
    const { heapUsed, arrayBuffers, rss } = await settledMemory();
    samples.push({ frames, ...held, heap: heapUsed + arrayBuffers, rss });
  }
  console.table(samples);
  console.table([{ ...soak.tally, ...soak.watch.calls }]);
  const warm = samples[1];
  for (const { buffers, bytes, stagingBytes, heap } of samples.slice(2)) {
    expect(buffers).toBeLessThanOrEqual(warm.buffers + 16);
    expect(bytes).toBeLessThanOrEqual(warm.bytes + 4 * STAGING_BUDGET);
    // The culler has a pool of its own, and the sizes that the service keeps vary within its budget.
    expect(stagingBytes).toBeLessThanOrEqual(4 * STAGING_BUDGET);
    expect(heap).toBeLessThanOrEqual(warm.heap + 2 * MIB);
  }
  expect(await soak.finish()).toEqual([]);
});
