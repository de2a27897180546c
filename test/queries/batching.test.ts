import { describe, expect, test } from 'vitest';
import {
  checkBounds,
  checkClassify,
  checkCull,
  checkDistances,
  checkPlaneCounts,
  modelBoxes,
  transformModel,
} from '../support/oracle.js';
import { createRandom } from '../support/random.js';
import {
  cube,
  placement,
  randomBoxes,
  randomCamera,
  randomMatrices,
  standardCamera,
} from '../support/scenes.js';
import { checkAllQueries, outcomeOf, PROBE } from '../support/service-checks.js';
import { watchedService } from '../support/watched-service.js';

describe('one tick', () => {
  test('has one submit and one map for every kind of query on several sets, seed 1', async () => {
    const { service, watch } = await watchedService();
    const random = createRandom(1);
    const tick = () =>
      Promise.all(
        [1, 333, 2000].flatMap((count) => {
          const data = randomBoxes(random, count);
          const matrices = randomMatrices(random, count);
          const local = service.createBoxes(data);
          const world = service.transform(local, matrices);
          const model = modelBoxes(data);
          return [
            checkAllQueries(service, local, model, randomCamera(random)),
            checkAllQueries(service, world, transformModel(model, matrices), randomCamera(random)),
          ];
        }),
      );
    expect(await watch.during(tick)).toMatchObject({ submits: 1, maps: 1 });
    expect(service.counters).toEqual({
      submits: watch.calls.submits,
      maps: watch.calls.maps,
      waiting: 0,
      bytesInFlight: 0,
      poolBytes: watch.stagingBytes(),
    });
  });

  test('runs 256 like queries in as many dispatches as one, seed 2', async () => {
    const { service, watch } = await watchedService();
    const random = createRandom(2);
    const data = randomBoxes(random, 101, { spread: 50 });
    const boxes = service.createBoxes(data);
    const model = modelBoxes(data);
    const camera = () => randomCamera(random);
    const point = () => ({ ...PROBE, x: random.range(-50, 50) });

    for (const [kind, nextArgument, check] of [
      ['classify', camera, checkClassify],
      ['countPlanesOutside', camera, checkPlaneCounts],
      ['cull', camera, checkCull],
      ['distanceSq', point, checkDistances],
    ]) {
      const query = async () => {
        const argument = nextArgument();
        check(model, argument, await service[kind](boxes, argument));
      };
      const { dispatches } = await watch.during(query);
      expect(dispatches).toBeGreaterThan(0);
      const many = await watch.during(() => Promise.all(Array.from({ length: 256 }, query)));
      expect(many, kind).toMatchObject({ submits: 1, maps: 1, dispatches });
    }
  });

  test('groups like queries that are made in turn with others, seed 3', async () => {
    const { service, watch } = await watchedService();
    const random = createRandom(3);
    const sets = [50, 70].map((count) => {
      const data = randomBoxes(random, count);
      return { boxes: service.createBoxes(data), model: modelBoxes(data) };
    });
    const round = () =>
      sets.flatMap(({ boxes, model }) => {
        const view = randomCamera(random);
        return [
          service.cull(boxes, view).then((indices) => checkCull(model, view, indices)),
          service.classify(boxes, view).then((classes) => checkClassify(model, view, classes)),
        ];
      });
    const { dispatches } = await watch.during(() => Promise.all(round()));
    const many = await watch.during(() => Promise.all(Array.from({ length: 10 }, round).flat()));
    expect(many).toMatchObject({ submits: 1, maps: 1, dispatches });
  });

  test('answers more like queries than a dispatch has workgroups', async () => {
    const { service } = await watchedService();
    const boxes = service.createBoxes(new Float32Array(6));
    const results = await Promise.all(
      Array.from({ length: 66_000 }, (_, x) => service.distanceSq(boxes, { x, y: 0, z: 0 })),
    );
    expect(results.findIndex(([value], x) => !(Math.abs(Math.sqrt(value) - x) < 0.4))).toBe(-1);
  });

  test('does no work for requests that were cancelled or replaced', async () => {
    const { service, watch } = await watchedService();
    const boxes = service.createBoxes(cube(0, 0, -10, 1));
    const calls = await watch.during(async () => {
      const controller = new AbortController();
      const outcomes = [
        service.union(boxes, { key: 1 }),
        service.cull(boxes, standardCamera(), { key: 1, signal: controller.signal }),
      ].map(outcomeOf);
      controller.abort();
      expect(await Promise.all(outcomes)).toEqual(['superseded', 'aborted']);
    });
    expect(calls).toMatchObject({ dispatches: 0, maps: 0 });
    expect(service.counters.waiting).toBe(0);
  });
});

describe('from tick to tick', () => {
  test('a steady frame reuses its staging buffer and leaks no buffer, seed 4', async () => {
    const { service, watch } = await watchedService();
    const random = createRandom(4);
    const data = randomBoxes(random, 1000);
    const matrices = randomMatrices(random, 1000);
    const local = service.createBoxes(data);
    const world = service.transform(local, matrices);
    const frames = async (count: number) => {
      for (let frame = 0; frame < count; frame++) {
        local.update(0, data);
        service.transform(local, matrices, { into: world });
        await service.cull(world, standardCamera());
      }
    };
    await frames(3);
    const staging = () => [...watch.live].filter(({ usage }) => usage & GPUBufferUsage.MAP_READ);
    const pooled = staging();
    const liveCount = watch.live.size;
    expect(await watch.during(() => frames(100))).toMatchObject({ submits: 100, maps: 100 });
    expect(staging().map((buffer) => pooled.includes(buffer))).toEqual(pooled.map(() => true));
    // A few pages of parameters are kept, however many frames there are.
    expect(watch.live.size).toBeLessThanOrEqual(liveCount + 4);
  });

  test('the staging buffer of one large read is freed after 256 small ones', async () => {
    const { service, watch } = await watchedService();
    const [large, small] = [10_000, 1].map((count) =>
      service.createBoxes(new Float32Array(6 * count)),
    );
    await large.read();
    for (let read = 0; read < 255; read++) await small.read();
    expect(watch.stagingBytes()).toBeGreaterThanOrEqual(240_000);
    await small.read();
    expect([watch.stagingBytes(), service.counters.poolBytes]).toEqual([4096, 4096]);
  });

  test('a large cull that returns far more than the last takes one more trip, once', async () => {
    const { service, watch } = await watchedService();
    const count = 300_000;
    const boxes = service.createBoxes(new Float32Array(6 * count));
    const cullFrom = (z: number, expected: number) => async () => {
      const indices = await service.cull(boxes, standardCamera({ position: { x: 0, y: 0, z } }));
      expect(indices.length).toBe(expected);
      expect(indices.every((index, position) => index === position)).toBe(true);
    };
    expect(await watch.during(cullFrom(-10, 0))).toMatchObject({ submits: 1, maps: 1 });
    expect((await watch.during(cullFrom(10, count))).maps).toBeLessThanOrEqual(2);
    expect(await watch.during(cullFrom(10, count))).toMatchObject({ submits: 1, maps: 1 });
  });

  test('a second trip still returns the data as it was at the call', async () => {
    const { service } = await watchedService();
    const count = 300_000;
    const local = service.createBoxes(new Float32Array(6 * count));
    const world = service.transform(local, placement(0, 0, 10));
    expect(await service.cull(world, standardCamera())).toHaveLength(0);
    const results: Promise<Uint32Array>[] = [];
    for (const z of [-10, 10, -10, 10]) {
      service.transform(local, placement(0, 0, z), { into: world });
      results.push(service.cull(world, standardCamera()));
      await Promise.resolve();
    }
    world.destroy();
    const ascending = (indices) => indices.filter((index, position) => index === position).length;
    expect((await Promise.all(results)).map(ascending)).toEqual([count, 0, count, 0]);
  });

  test('a submitted request is not replaced, but can be cancelled', async () => {
    const { service, nextSubmit } = await watchedService();
    const boxes = service.createBoxes(cube(0, 0, -10, 1));
    const controller = new AbortController();
    const submitted = nextSubmit();
    const keyed = outcomeOf(service.union(boxes, { key: 'a' }));
    const cancelled = outcomeOf(service.union(boxes, { signal: controller.signal }));
    expect(service.counters.waiting).toBe(2);
    await submitted;
    expect(service.counters.waiting).toBe(0);
    expect(service.counters.bytesInFlight).toBeGreaterThan(0);
    controller.abort();
    const newer = outcomeOf(service.union(boxes, { key: 'a' }));
    expect(await Promise.all([keyed, cancelled, newer])).toEqual([
      'resolved',
      'aborted',
      'resolved',
    ]);
  });
});

describe('under a staging budget', () => {
  const stagingBudget = 16_384;

  test('requests past it wait, and all are answered, seed 5', async () => {
    const { service, watch, nextSubmit } = await watchedService({ stagingBudget });
    const data = randomBoxes(createRandom(5), 1000);
    const boxes = service.createBoxes(data);
    const points = Array.from({ length: 40 }, (_, x) => ({ ...PROBE, x }));
    const submitted = nextSubmit();
    const results = Promise.all(points.map((point) => service.distanceSq(boxes, point)));
    await submitted;
    expect(service.counters.waiting).toBeGreaterThanOrEqual(36);
    expect(service.counters.bytesInFlight).toBeLessThanOrEqual(stagingBudget);
    const model = modelBoxes(data);
    (await results).forEach((distances, at) => checkDistances(model, points[at], distances));
    expect(watch.peakStagingBytes()).toBeLessThanOrEqual(stagingBudget);
    expect(service.counters).toMatchObject({ waiting: 0, bytesInFlight: 0 });
  });

  test.each([stagingBudget, 10_001])(
    'results larger than %i bytes arrive whole',
    async (budget) => {
      const { service, watch } = await watchedService({ stagingBudget: budget });
      const data = randomBoxes(createRandom(budget), 20_001, { spread: 20 });
      const boxes = service.createBoxes(data);
      const view = standardCamera({ position: { x: 0, y: 0, z: 35 } });
      await service.union(boxes);
      const checked = checkAllQueries(service, boxes, modelBoxes(data), view);
      boxes.update(0, new Float32Array(data.length));
      expect(4 * (await checked).mustKeep).toBeGreaterThan(budget);
      expect(watch.peakStagingBytes()).toBeLessThanOrEqual(budget);
    },
  );

  test('waiting requests keep their data across updates and transforms, seed 6', async () => {
    const { service, watch } = await watchedService({ stagingBudget });
    const random = createRandom(6);
    const data = randomBoxes(random, 500);
    const local = service.createBoxes(data);
    const world = service.transform(local, placement(0, 0, 0));
    const checks: Promise<void>[] = [];
    for (let turn = 0; turn < 12; turn++) {
      const patch = randomBoxes(random, 100);
      const firstIndex = random.index(400);
      local.update(firstIndex, patch);
      data.set(patch, 6 * firstIndex);
      const matrices = randomMatrices(random, 500);
      service.transform(local, matrices, { into: world });
      const model = modelBoxes(data);
      checks.push(
        local.read().then((bounds) => checkBounds(model, bounds)),
        world.read().then((bounds) => checkBounds(transformModel(model, matrices), bounds)),
      );
      if (turn % 3 === 2) await Promise.resolve();
    }
    local.destroy();
    world.destroy();
    await Promise.all(checks);
    expect(watch.peakStagingBytes()).toBeLessThanOrEqual(stagingBudget);
  });

  test('a request that waits for room can be replaced or cancelled', async () => {
    const { service, nextSubmit } = await watchedService({ stagingBudget });
    const boxes = service.createBoxes(new Float32Array(6 * 4000));
    const controller = new AbortController();
    const query = (options?) => outcomeOf(service.distanceSq(boxes, PROBE, options));
    const submitted = nextSubmit();
    const outcomes = [query(), query(), query({ key: 1 }), query({ signal: controller.signal })];
    await submitted;
    outcomes.push(query({ key: 1 }));
    controller.abort();
    const expected = ['resolved', 'resolved', 'superseded', 'aborted', 'resolved'];
    expect(await Promise.all(outcomes)).toEqual(expected);
  });
});
