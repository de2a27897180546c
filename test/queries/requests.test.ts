import { getEventListeners } from 'node:events';
import { describe, expect, test } from 'vitest';
import type { BoundsService } from 'webgpu-cull';
import { BACKENDS, useService } from '../support/backends.js';
import {
  checkBounds,
  checkClassify,
  checkCull,
  checkUnion,
  modelBoxes,
} from '../support/oracle.js';
import { createRandom } from '../support/random.js';
import {
  cube,
  ORIGIN,
  placement,
  randomBoxes,
  randomCamera,
  standardCamera,
} from '../support/scenes.js';
import { outcomeOf, thrownBy } from '../support/service-checks.js';

const SEEN = cube(0, 0, -10, 1);
const HIDDEN = cube(50, 0, -10, 1);
const view = standardCamera();
const lists = async (...results: Promise<Uint32Array>[]) =>
  (await Promise.all(results)).map((indices) => [...indices]);

describe.each(BACKENDS)('$name', ({ create }) => {
  let service: BoundsService;
  useService(create, (created) => (service = created));

  describe('a query sees the data as it was at the call', () => {
    test.each([Float32Array, Float64Array])('across updates of a $name', async (Floats) => {
      const boxes = service.createBoxes(Floats.of(...HIDDEN, ...HIDDEN));
      const before = service.cull(boxes, view);
      boxes.update(1, new Floats(SEEN));
      const between = service.cull(boxes, view);
      boxes.update(0, Floats.of(...SEEN, ...HIDDEN));
      expect(await lists(before, between, service.cull(boxes, view))).toEqual([[], [1], [0]]);
    });

    test("with an update in the set's own layout", async () => {
      const boxes = service.createBoxes(new Float32Array(12), { layout: 'center-extents' });
      boxes.update(1, [0, 0, -10, 1, 1, 1]);
      checkBounds(modelBoxes([...cube(0, 0, 0, 0), ...SEEN]), await boxes.read());
    });

    test('when the caller then reuses the arrays, the camera and the point', async () => {
      const data = Float32Array.of(...SEEN, ...HIDDEN);
      const patch = new Float32Array(SEEN);
      const matrix = new Float32Array(placement(0, 0, -1));
      const camera = structuredClone(view);
      const point = { ...ORIGIN };
      const boxes = service.createBoxes(data);
      const first = service.cull(boxes, camera);
      const distances = service.distanceSq(boxes, point);
      boxes.update(1, patch);
      const second = service.cull(service.transform(boxes, matrix), camera);
      for (const array of [data, patch, matrix]) array.fill(1000);
      for (const plane of camera.planes) Object.assign(plane, { offset: 1000 });
      point.z = 1000;
      expect(await lists(first, second)).toEqual([[0], [0, 1]]);
      expect((await distances)[0]).toBeCloseTo(81);
    });

    test('when the source of a transform is then updated and destroyed', async () => {
      const local = service.createBoxes([...SEEN, ...HIDDEN]);
      const world = service.transform(local, placement(0, 0, -1));
      local.update(0, [...HIDDEN, ...SEEN]);
      local.destroy();
      expect(await lists(service.cull(world, view))).toEqual([[0]]);
    });

    test('when a transform then overwrites the set', async () => {
      const local = service.createBoxes([...SEEN, ...HIDDEN]);
      const world = service.transform(local, placement(0, 0, 0));
      const results = [-50, 200, 0].map((x) => {
        expect(service.transform(local, placement(x, 0, 0), { into: world })).toBe(world);
        return service.cull(world, view);
      });
      expect(await lists(...results)).toEqual([[1], [], [0]]);
    });

    test('when the set is then destroyed', async () => {
      const boxes = service.createBoxes([...HIDDEN, ...SEEN]);
      const visible = service.cull(boxes, view);
      boxes.destroy();
      expect(await lists(visible)).toEqual([[1]]);
    });
  });

  test('results of 4 and 4,096 bytes in one tick are both right, seed 1', async () => {
    const data = randomBoxes(createRandom(1), 4096);
    const [small, large] = await Promise.all([
      service.distanceSq(service.createBoxes(SEEN), ORIGIN),
      service.classify(service.createBoxes(data), view),
    ]);
    expect(small[0]).toBeCloseTo(81);
    checkClassify(modelBoxes(data), view, large);
  });

  test('results stay right after later queries, and after one is transferred, seed 2', async () => {
    const random = createRandom(2);
    const data = randomBoxes(random, 500);
    const boxes = service.createBoxes(data);
    const kept = [];
    for (let tick = 0; tick < 10; tick++) {
      const camera = randomCamera(random);
      const [sent, indices] = await Promise.all([1, 2].map(() => service.cull(boxes, camera)));
      structuredClone(sent, { transfer: [sent.buffer] });
      kept.push({ camera, indices });
    }
    for (const { camera, indices } of kept) checkCull(modelBoxes(data), camera, indices);
  });

  describe('signal', () => {
    test('cancels each kind of query, and leaves the rest of the tick alone', async () => {
      const boxes = service.createBoxes([...HIDDEN, ...SEEN]);
      const controller = new AbortController();
      const options = { signal: controller.signal };
      const cancelled = [
        service.classify(boxes, view, options),
        service.countPlanesOutside(boxes, view, options),
        service.cull(boxes, view, options),
        service.distanceSq(boxes, ORIGIN, options),
        service.union(boxes, options),
        boxes.read(options),
      ].map(outcomeOf);
      const survivor = service.cull(boxes, view);
      controller.abort();
      expect(await Promise.all(cancelled)).toEqual(Array(6).fill('aborted'));
      expect(await lists(survivor)).toEqual([[1]]);
    });

    test.each([
      ['one box', SEEN],
      ['no boxes', []],
    ])('that is already aborted rejects a query on %s with its reason', async (_, data) => {
      const signal = AbortSignal.abort('moved on');
      await expect(service.cull(service.createBoxes(data), view, { signal })).rejects.toMatchObject(
        {
          name: 'AbortError',
          code: 'aborted',
          cause: 'moved on',
        },
      );
    });

    test('has one listener for many requests, and aborts those still pending', async () => {
      const controller = new AbortController();
      const { signal } = controller;
      const boxes = service.createBoxes(SEEN);
      const pending = Array.from({ length: 2000 }, () => service.union(boxes, { signal }));
      const replaced = service.union(boxes, { signal, key: 'view' });
      const unsignalled = service.union(boxes, { key: 'view' });
      expect(getEventListeners(signal, 'abort')).toHaveLength(1);
      controller.abort();
      expect(new Set(await Promise.all(pending.map(outcomeOf)))).toEqual(new Set(['aborted']));
      expect(await outcomeOf(replaced)).toBe('superseded');
      checkUnion(modelBoxes(SEEN), await unsignalled);
      expect(getEventListeners(signal, 'abort')).toEqual([]);
    });

    test('keeps no listener once the query is done', async () => {
      const { signal } = new AbortController();
      checkUnion(modelBoxes(SEEN), await service.union(service.createBoxes(SEEN), { signal }));
      expect(getEventListeners(signal, 'abort')).toEqual([]);
    });
  });

  describe('key', () => {
    test.each(['camera', 0, Symbol('camera')])('%o lets the newest request win', async (key) => {
      const boxes = service.createBoxes([...SEEN, ...HIDDEN]);
      const older = [service.cull(boxes, view, { key }), service.union(boxes, { key })];
      const others = [service.cull(boxes, view, { key: '0' }), service.cull(boxes, view)];
      const moved = standardCamera({ position: { x: 50, y: 0, z: 0 } });
      const newest = service.cull(boxes, moved, { key });
      expect(await Promise.all(older.map(outcomeOf))).toEqual(['superseded', 'superseded']);
      expect(await lists(newest, ...others)).toEqual([[1], [0], [0]]);
      expect(await lists(service.cull(boxes, view, { key }))).toEqual([[0]]);
    });
  });

  test('destroy rejects what is pending, and leaves other services working', async () => {
    const doomed = await create();
    const boxes = doomed.createBoxes(SEEN);
    const pending = [doomed.cull(boxes, view), doomed.union(boxes), boxes.read()].map(outcomeOf);
    doomed.destroy();
    doomed.destroy();
    boxes.destroy();
    expect(await Promise.all(pending)).toEqual(Array(3).fill('destroyed'));
    expect(thrownBy(() => doomed.createBoxes(SEEN)).code).toBe('destroyed');
    expect(thrownBy(() => doomed.cull(boxes, view)).code).toBe('destroyed');
    expect(await lists(service.cull(service.createBoxes(SEEN), view))).toEqual([[0]]);
  });
});
