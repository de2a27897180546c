// A watchdog times a whole dispatch. Here each dispatch of a search counts the tests that it makes.
import { describe, expect, onTestFinished, test } from 'vitest';
import { createBoundsService } from 'webgpu-cull';
import { tuningOf } from '../../src/gpu/tuning.js';
import { storageBuffer } from '../support/buffers.js';
import { sequence } from '../support/culler-scenes.js';
import { meteredDevice } from '../support/metered-device.js';
import { underOtherTuning } from '../support/other-tuning.js';
import { createRandom } from '../support/random.js';
import { SLOW } from '../support/slow.js';
import { bruteNearest } from '../support/spatial-oracle.js';
import { watchedService } from '../support/watched-service.js';

/** Far under the real one, which takes a software adapter minutes to reach. */
const BUDGET = 2 ** 19;

const countingTests = (code: string) =>
  code.replace(/^fn value_of\(.*\{/m, '$& atomicAdd(&meter, 1u);');

/** Cubes round a hollow, from the middle of which a search has to visit nearly all. */
function shell(count: number) {
  const random = createRandom(135);
  return sequence(count).map(() => {
    const direction = sequence(3).map(() => random.range(-1, 1));
    const corner = direction.map((part) => Math.round((2000 * part) / Math.hypot(...direction)));
    return [...corner, ...corner.map((part) => part + 1)];
  });
}

test.each(['own', 'other'])(
  'under the %s tuning no dispatch passes its budget, and the answers stay the same, seed 135',
  SLOW,
  async (which) => {
    const { device, readMeters } = await meteredDevice(countingTests);
    const create = async () => [await createBoundsService(device), tuningOf(device)] as const;
    const [service, tuning] = await (which === 'own' ? create() : underOtherTuning(device, create));
    const { searchTests } = tuning;
    Object.assign(tuning, { searchTests: BUDGET });
    onTestFinished(() => void Object.assign(tuning, { searchTests }));

    const scene = shell(20_000);
    const boxes = service.createBoxes(Float32Array.from(scene.flat()));
    // Long searches and short ones, mixed.
    const points = sequence(200).map((at) => (at % 5 === 0 ? [1990, at, 0] : [at % 3, 0, at % 2]));
    for (const k of [1, 32]) {
      const some = points.slice(0, k === 1 ? 200 : 30);
      expect(await service.nearest(boxes, some.flat(), { k })).toEqual(
        bruteNearest(scene, some, k),
      );
    }

    // Each ray passes between two walls whose boxes the tree cannot tell apart.
    const walls = sequence(20_000).flatMap((id) =>
      id % 2 === 0 ? [0, -2, -9, 9, -1, 9] : [0, 1, -9, 9, 2, 9],
    );
    const buffer = storageBuffer(device, new Float32Array(walls.length));
    const unsorted = service.createBoxes({ buffer, count: 20_000 });
    await service.prepare(unsorted);
    device.queue.writeBuffer(buffer, 0, Float32Array.from(walls));
    const rays = sequence(200).flatMap(() => [-1, 0, 0, 1, 0, 0]);
    const encoder = device.createCommandEncoder();
    const output = storageBuffer(device, new Uint32Array(400));
    service.record.raycast(encoder, unsorted, rays, { buffer: output });
    device.queue.submit([encoder.finish()]);

    const meters = await readMeters();
    for (const name of ['search_tree', 'finish_search']) {
      const counts = meters.filter(({ kernel }) => kernel === name).map(({ count }) => count);
      expect(
        counts.reduce((sum, count) => sum + count),
        name,
      ).toBeGreaterThan(6 * BUDGET);
      // The nodes above the boxes add a half.
      expect(Math.max(...counts), name).toBeLessThan(1.5 * BUDGET);
    }
  },
);

test.each(['own', 'other'])(
  'under the %s tuning no probe is looked at again if all are finished, seed 135',
  SLOW,
  async (which) => {
    const countingLooks = (code: string) =>
      code.replace(/if unfinished\[1u \+ probe\]/, 'atomicAdd(&meter, 1u); $&');
    const { device, readMeters } = await meteredDevice(countingLooks);
    const create = () => createBoundsService(device);
    const service = await (which === 'own' ? create() : underOtherTuning(device, create));
    const scene = shell(20_000);
    const boxes = service.createBoxes(Float32Array.from(scene.flat()));
    const short = scene.slice(0, 20).map((box) => box.slice(0, 3));
    for (const points of [short, [...short, [0, 0, 0]], short])
      expect(await service.nearest(boxes, points.flat())).toEqual(bruteNearest(scene, points, 1));
    const meters = (await readMeters()).filter(({ kernel }) => kernel === 'finish_search');
    expect(meters.map(({ count }) => count > 0)).toEqual([false, true, false]);
  },
);

describe('under the real budget', () => {
  /** It is recorded and never run. */
  async function dispatchesOf(boxCount: number, probes: number, k: number) {
    const { device, service, watch } = await watchedService();
    const boxes = service.createBoxes(new Float32Array(6 * boxCount));
    await service.prepare(boxes);
    const buffer = storageBuffer(device, new Uint32Array(2 * k * probes));
    const record = (count: number) => {
      const before = watch.calls.dispatches;
      const points = new Float32Array(3 * count);
      service.record.nearest(device.createCommandEncoder(), boxes, points, { buffer }, { k });
      return watch.calls.dispatches - before;
    };
    return { one: record(1), all: record(probes) };
  }

  test.each([
    [1000, 200_000, 1],
    [50_000, 8000, 1],
    [50_000, 1000, 32],
  ])('%d boxes and %d points with k = %d take the dispatches of one point', async (...call) => {
    const { one, all } = await dispatchesOf(...call);
    expect(all).toBe(one);
  });

  test('a huge call has a dispatch for each 2^29 tests that it could need', async () => {
    const { all } = await dispatchesOf(2 ** 16, 2 ** 20, 1);
    expect(all).toBeGreaterThan(2 ** (16 + 20 - 29));
  });
});
