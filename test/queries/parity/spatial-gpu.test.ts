import { setImmediate } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import type { GpuBoundsService } from 'webgpu-cull';
import { gpuService, useService } from '../../support/backends.js';
import { readBuffer, storageBuffer, stridedBuffer } from '../../support/buffers.js';
import { ownDevice, testDevice } from '../../support/device.js';
import { cube, ORIGIN, standardCamera } from '../../support/scenes.js';
import { outcomeOf } from '../../support/service-checks.js';
import { SLOW } from '../../support/slow.js';
import {
  aabb,
  bruteContaining,
  bruteCull,
  bruteNearest,
  bruteOverlapping,
  bruteWithin,
  checkHits,
  checkSpatial,
  gridScene,
} from '../../support/spatial-oracle.js';
import { watchedService } from '../../support/watched-service.js';

const COUNT = 4501;
const VIEW = standardCamera();
const floats = (items: number[][]) => new Float32Array(items.flat());
const pairs = (words: Uint32Array, count: number) => ({
  indices: words.slice(0, count * 2).filter((_, at) => at % 2 === 1),
  values: new Float32Array(words.slice(0, count * 2).filter((_, at) => at % 2 === 0).buffer),
});

describe('on a shared device', () => {
  let service: GpuBoundsService;
  useService(gpuService, (created) => (service = created));

  test("boxes in the caller's buffer, rewritten between queries (seeds 1-3)", async () => {
    const device = await testDevice();
    const source = stridedBuffer(device, new Float32Array(COUNT * 6), {
      width: 6,
      offset: 8,
      stride: 24,
    });
    const set = service.createBoxes(source);
    for (const seed of [1, 2, 3]) {
      const boxes = gridScene('uniform', COUNT, seed);
      device.queue.writeBuffer(source.buffer, 8, floats(boxes));
      await checkSpatial(service, set, boxes);
      await service.prepare(set);
    }
  });

  test.each([16, 28])("spheres in the caller's buffer, %i bytes apart", async (stride) => {
    const device = await testDevice();
    const spheres = [
      [0, 0, 2, 3],
      [0, 0, 3, 3],
      [0, 0, -9, -1],
      [0, 0, -9, NaN],
      [0, 0, -105, 5],
    ];
    const source = stridedBuffer(device, floats(spheres), { width: 4, offset: stride, stride });
    const set = service.createSpheres(source);
    expect([...(await service.cull(set, VIEW))]).toEqual([0, 3, 4]);
    await service.prepare(set);
    device.queue.writeBuffer(source.buffer, stride * 2, floats([[0, 0, 3, 4]]));
    expect([...(await service.cull(set, VIEW))]).toEqual([0, 1, 3, 4]);
  });

  test.each(['fresh', 'prepared', 'awaiting its sort', 'being sorted', 'sorted before the submit'])(
    'recorded queries on a set that is %s (seeds 4-5)',
    async (state) => {
      const device = await testDevice();
      const [old, boxes] = [4, 5].map((seed) => gridScene('mixed', COUNT, seed));
      const set = service.createBoxes(floats(old));
      const sorting = !['fresh', 'sorted before the submit'].includes(state);
      const earlier =
        sorting && Promise.all([service.prepare(set), checkSpatial(service, set, old)]);
      if (state === 'prepared') await earlier;
      if (state === 'being sorted') await Promise.resolve();
      set.update(0, floats(boxes));

      const outputs = Array.from({ length: 6 }, () => ({
        buffer: storageBuffer(device, new Uint32Array(COUNT + 2)),
        offset: 4,
      }));
      const region = cube(20, 20, 20, 9);
      const points = [
        [0, 0, 0],
        [-130, 40, 7],
      ];
      const rays = [
        [-200, 50, 50, 2, 0, 0],
        [300, 200, 100, -3, -2, -1],
      ];
      const encoder = device.createCommandEncoder();
      service.record.cull(encoder, set, VIEW, outputs[0], { exact: true });
      service.record.withinRadius(encoder, set, ORIGIN, 30, outputs[1]);
      service.record.containing(encoder, set, aabb(region), outputs[2]);
      service.record.overlapping(encoder, set, aabb(region), outputs[3]);
      service.record.nearest(encoder, set, points.flat(), outputs[4], { k: 9 });
      service.record.raycast(encoder, set, rays.flat(), outputs[5]);
      if (state === 'sorted before the submit') await service.prepare(set);
      device.queue.submit([encoder.finish()]);

      const words = await Promise.all(
        outputs.map(async ({ buffer }) => new Uint32Array(await readBuffer(device, buffer), 4)),
      );
      expect(words.slice(0, 4).map((list) => Array.from(list.subarray(1, 1 + list[0])))).toEqual([
        bruteCull(boxes, true),
        bruteWithin(boxes, [0, 0, 0], 30),
        bruteContaining(boxes, region),
        bruteOverlapping(boxes, region),
      ]);
      const near = pairs(words[4], 18);
      const hits = pairs(words[5], 2);
      expect({ indices: near.indices, distancesSq: near.values }).toEqual(
        bruteNearest(boxes, points, 9),
      );
      checkHits(boxes, rays, { indices: hits.indices, distances: hits.values });
      await earlier;
      await checkSpatial(service, set, boxes);
    },
  );

  test('4,300,000 boxes, in two windows', SLOW, async () => {
    const count = 4_300_000;
    const data = new Float32Array(count * 6);
    for (let index = 0; index < count; index++) {
      const at = index * 6;
      data[at] = data[at + 3] = index % 2048;
      data[at + 1] = data[at + 4] = index >> 11;
      data[at + 2] = 500;
      data[at + 5] = 500;
    }
    const seen = [5, 2 ** 22 - 1, 2 ** 22, count - 1];
    seen.forEach((index, place) => data.set(cube(0, 0, place === 3 ? -10 : -20, 1), index * 6));
    const set = service.createBoxes(data);
    await service.prepare(set);
    const [near, hits, kept] = await Promise.all([
      service.nearest(set, [0, 0, 0], { k: 4 }),
      service.raycast(set, [0, 0, 0, 0, 0, -1, 0, 0, -30, 0, 0, 1, 7, 2090, 0, 0, 0, 1]),
      service.cull(set, VIEW),
    ]);
    expect([...near.indices, ...near.distancesSq]).toEqual([
      count - 1,
      ...seen.slice(0, 3),
      81,
      361,
      361,
      361,
    ]);
    expect([...hits.indices, ...hits.distances]).toEqual([
      count - 1,
      5,
      2090 * 2048 + 7,
      9,
      9,
      500,
    ]);
    expect([...kept]).toEqual(seen);
    set.destroy();
  });
});

describe.each(['queued', 'in flight'])('with the first sort %s (seed 6)', SLOW, (moment) => {
  test.each([
    ['set.destroy', 'resolved'],
    ['abort', 'aborted'],
    ['service.destroy', 'destroyed'],
    ['device.destroy', 'device-lost'],
  ])('%s leaves every query %s, and no buffer', async (event, outcome) => {
    const { device, service, watch, nextSubmit } = await watchedService(
      {},
      event === 'device.destroy' ? ownDevice : undefined,
    );
    const set = service.createBoxes(floats(gridScene('uniform', COUNT, 6)));
    const controller = new AbortController();
    const options = { signal: controller.signal };
    const submitted = nextSubmit();
    const queries = [service.prepare(set, options), service.nearest(set, [0, 0, 0], options)];
    set.update(0, new Float32Array(COUNT * 6));
    const outcomes = [...queries, service.withinRadius(set, ORIGIN, 9, options)].map(outcomeOf);
    if (moment === 'in flight') await submitted;
    if (event === 'set.destroy') set.destroy();
    if (event === 'abort') controller.abort();
    if (event === 'service.destroy') service.destroy();
    if (event === 'device.destroy') device.destroy();
    expect(await Promise.all(outcomes)).toEqual([outcome, outcome, outcome]);

    if (event === 'abort')
      expect([...(await service.nearest(set, [9, 9, 9], { k: 2 })).indices]).toEqual([0, 1]);
    set.destroy();
    await device.queue.onSubmittedWorkDone();
    await setImmediate();
    expect(
      [...watch.live].map(({ label }) => label).filter((label) => /tree|boxes/.test(label)),
    ).toEqual([]);
    service.destroy();
    expect([...watch.live].map(({ label }) => label)).toEqual([]);
  });
});
