import { describe, expect, test } from 'vitest';
import { createBoundsService } from 'webgpu-cull';
import type { BoundsService } from 'webgpu-cull';
import { BACKENDS, useService } from '../../support/backends.js';
import { createRandom } from '../../support/random.js';
import {
  cube,
  EMPTY_BOX,
  ORIGIN,
  placement,
  randomCamera,
  standardCamera,
} from '../../support/scenes.js';
import { outcomeOf, thrownBy } from '../../support/service-checks.js';
import {
  aabb,
  bruteCull,
  bruteNearest,
  bruteWithin,
  checkSpatial,
  gridScene,
  indicesWhere,
  moved,
  NONE,
  point,
  SCENES,
} from '../../support/spatial-oracle.js';

const COUNT = 4501;
const VIEW = standardCamera();
const UNIT = cube(0, 0, 0, 1);
const dot = (a: number[], b: number[]) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/** Whether anything is left of the box's faces in front of every plane, grown by `slack`. */
function faceSurvives(box: number[], planes: number[][], slack: number) {
  return box.some((level, face) => {
    const u = (face + 1) % 3;
    const v = (face + 2) % 3;
    let polygon = [
      [0, 0],
      [3, 0],
      [3, 3],
      [0, 3],
    ].map(([i, j]) =>
      [0, 1, 2].map((axis) => (axis === u ? box[u + i] : axis === v ? box[v + j] : level)),
    );
    for (const plane of planes) {
      polygon = polygon.flatMap((from, at, all) => {
        const to = all[(at + 1) % all.length];
        const [a, b] = [from, to].map((end) => dot(plane, end) - plane[3] + slack);
        const crossing = from.map((start, axis) => start + ((to[axis] - start) * a) / (a - b));
        return [...(a >= 0 ? [from] : []), ...(a * b < 0 ? [crossing] : [])];
      });
    }
    return polygon.length > 0;
  });
}

describe.each(BACKENDS)('$name', ({ create }) => {
  let service: BoundsService;
  useService(create, (created) => (service = created));
  const upload = (boxes: number[][]) => service.createBoxes(new Float32Array(boxes.flat()));

  test.each(SCENES)(
    'a %s scene, fresh, prepared, edited and scrambled (seeds 1-3)',
    async (kind) => {
      const boxes = gridScene(kind, COUNT, 1);
      const set = upload(boxes);
      await checkSpatial(service, set, boxes);
      await service.prepare(set);
      await checkSpatial(service, set, boxes);
      const edit = gridScene('mixed', 300, 2);
      boxes.splice(77, edit.length, ...edit);
      set.update(77, edit.flat());
      await checkSpatial(service, set, boxes);
      const scrambled = gridScene('uniform', COUNT, 3).toReversed();
      set.update(0, scrambled.flat());
      await Promise.all([service.prepare(set), checkSpatial(service, set, scrambled)]);
    },
  );

  test.each([0, 1, 3, 9, 33, 65, 257])(
    '%i boxes, before and after prepare (seed 4)',
    async (count) => {
      const boxes = gridScene('mixed', count, 4);
      const set = upload(boxes);
      await checkSpatial(service, set, boxes);
      await service.prepare(set);
      await checkSpatial(service, set, boxes);
    },
  );

  test('a list query repeated on unchanged boxes keeps its answer (seed 5)', async () => {
    const boxes = gridScene('uniform', COUNT, 5);
    const set = upload(boxes);
    for (let radius = 20; radius < 90; radius += 10)
      expect([...(await service.withinRadius(set, ORIGIN, radius))]).toEqual(
        bruteWithin(boxes, [0, 0, 0], radius),
      );
  });

  test('every k from 1 to 32 (seed 6)', async () => {
    const boxes = gridScene('clumped', 700, 6);
    const set = upload(boxes);
    const points = Array.from({ length: 70 }, (_, i) => [i * 3 - 90, i * 2 - 90, i - 90]);
    for (let k = 1; k <= 32; k++) {
      const some = k === 7 ? points : points.slice(k, k + 2);
      expect(await service.nearest(set, some.flat(), { k })).toEqual(bruteNearest(boxes, some, k));
    }
  });

  test('queries see the boxes of their moment, also while the first sort waits (seeds 7-9)', async () => {
    const versions = [7, 8, 9].map((seed) => gridScene('uniform', COUNT, seed));
    const set = upload(versions[0]);
    for (const order of [
      [0, 1, 2],
      [2, 0, 1],
    ]) {
      const checks = order.flatMap((version, step) => {
        if (step > 0) set.update(0, versions[version].flat());
        return [service.prepare(set), checkSpatial(service, set, versions[version])];
      });
      await Promise.all(checks);
    }
  });

  test('transform into a prepared set (seed 10)', async () => {
    const boxes = gridScene('mixed', 1500, 10).filter((box) => box.every(Number.isFinite));
    const source = upload(boxes);
    const into = service.transform(source, placement(500, 500, 500));
    await service.prepare(into);
    service.transform(source, placement(0, 0, 0), { into });
    // A transform rounds outward, so these keep clear of touching.
    const [list, { distancesSq }] = await Promise.all([
      service.withinRadius(into, ORIGIN, 40.01),
      service.nearest(into, [130, -140, 7], { k: 8 }),
    ]);
    const expected = bruteWithin(boxes, [0, 0, 0], 40.01);
    expect([...list]).toEqual(expected);
    expect([...(await service.withinRadius(into, ORIGIN, 40.01))]).toEqual(expected);
    const nearest = bruteNearest(boxes, [[130, -140, 7]], 8).distancesSq;
    expect(distancesSq.map(Math.round)).toEqual(nearest);
  });

  test('f64 boxes at 1e8, where f32 steps by 8 (seed 11)', async () => {
    const boxes = gridScene('mixed', 1500, 11);
    const set = service.createBoxes(new Float64Array(moved(boxes.flat(), 1e8)));
    await checkSpatial(service, set, boxes, 1e8);
    await service.prepare(set);
    await checkSpatial(service, set, boxes, 1e8);
  });

  test.each([
    ['with a long direction', [-5, 0, 0, 100, 0, 0], 1, 4],
    ['with a short direction', [0, 5, 0, -0, -1e-30, 0], 1, 4],
    ['from inside', [0, 0, 0, 1, 2, 3], 1, 0],
    ['leaving a face', [1, 0, 0, 1, 0, 0], 1, 0],
    ['along an edge', [1, -1, 9, 0, 0, -1], 1, 8],
    ['almost along an axis', [0, 0, 9, 1e-42, 0, -1], 1, 8],
    ['beside a face', [1.001, 0, 9, 0, 0, -1], NONE, Infinity],
    ['pointing away', [2, 0, 0, 1, 0, 0], NONE, Infinity],
  ])('a ray %s, at coincident boxes', async (_, ray, index, distance) => {
    const { indices, distances } = await service.raycast(upload([EMPTY_BOX, UNIT, UNIT]), ray);
    expect([...indices, ...distances]).toEqual([index, distance]);
  });

  test('no probes, and probes that are empty or boundless', async () => {
    const set = upload([EMPTY_BOX, UNIT, [NaN, 0, 0, 1, 1, 1]]);
    expect(await service.nearest(set, [], { k: 3 })).toEqual(bruteNearest([], [], 3));
    expect((await service.raycast(set, [])).indices).toHaveLength(0);
    expect([...(await service.withinRadius(set, point([1, 1, 1]), 0))]).toEqual([1]);
    expect([...(await service.withinRadius(set, ORIGIN, 1e30))]).toEqual([1]);
    expect([...(await service.overlapping(set, aabb([0.5, 0, 0, -0.5, 1, 1])))]).toEqual([]);
  });

  test('exact drops a big box by a corner, and works with no far plane (seed 12)', async () => {
    const corner = upload([
      [105, -1, -150, 200, 1, -50],
      [100, -1, -150, 200, 1, -50],
    ]);
    expect([...(await service.cull(corner, VIEW))]).toEqual([0, 1]);
    expect([...(await service.cull(corner, VIEW, { exact: true }))]).toEqual([1]);
    const boxes = gridScene('mixed', 1500, 12);
    const kept = await service.cull(upload(boxes), standardCamera({ far: Infinity }), {
      exact: true,
    });
    expect([...kept]).toEqual(bruteCull(boxes, true, Infinity));
  });

  test('exact agrees with clipping, for turned cameras (seed 13)', async () => {
    const random = createRandom(13);
    const anywhere = () => random.index(400) - 200;
    const boxes = Array.from({ length: 400 }, () =>
      cube(anywhere(), anywhere(), anywhere(), random.index(30)),
    );
    const set = upload(boxes);
    let dropped = 0;
    for (let round = 0; round < 8; round++) {
      if (round === 4) await service.prepare(set);
      const view = randomCamera(random);
      const planes = view.planes.map(({ normal: { x, y, z }, offset }) => [x, y, z, offset]);
      const kept = [...(await service.cull(set, view, { exact: true }))];
      expect(kept).toEqual(
        expect.arrayContaining(indicesWhere(boxes, (box) => faceSurvives(box, planes, 0))),
      );
      expect(kept.filter((index) => !faceSurvives(boxes[index], planes, 0.05))).toEqual([]);
      dropped += (await service.cull(set, view)).length - kept.length;
    }
    expect(dropped).toBeGreaterThan(0);
  });

  test.each([0, 1e8])('spheres at %d, fresh, prepared and edited (seed 14)', async (shift) => {
    const random = createRandom(14);
    const anywhere = () => random.index(240) - 120;
    const spheres = Array.from({ length: COUNT }, () => [
      anywhere(),
      anywhere(),
      anywhere(),
      random.index(9) - 1,
    ]);
    spheres.splice(0, 4, [0, 0, 2, 3], [0, 0, -105, 5], [7, 0, -7, 0], [0, 0, -106, 5]);
    const pack = () =>
      new Float64Array(
        spheres.flatMap(([x, y, z, radius]) => [...moved([x, y, z], shift), radius]),
      );
    const set = service.createSpheres(pack());
    const view = standardCamera({ position: point([shift, shift, shift]) });
    const check = async () => {
      const expected = indicesWhere(
        spheres,
        ([x, y, z, radius]) =>
          radius >= 0 &&
          Math.max(
            z + 1,
            -z - 100,
            (Math.abs(x) + z) / Math.SQRT2,
            (Math.abs(y) + z) / Math.SQRT2,
          ) <= radius,
      );
      expect([...(await service.cull(set, view))]).toEqual(expected);
      const classes = await service.classify(set, view);
      expect([...classes.keys()].filter((index) => classes[index] > 0)).toEqual(expected);
    };
    await check();
    await service.prepare(set);
    await check();
    spheres.reverse();
    set.update(0, pack());
    await check();
    await service.prepare(set);
    await check();
  });

  test('bad arguments throw at the call, and are named', () => {
    const set = upload([UNIT]);
    const spheres = service.createSpheres([0, 0, 0, 1]);
    const calls: [string, () => unknown][] = [
      ...[0, 33, 1.5, NaN].map((k): [string, () => unknown] => [
        'options.k',
        () => service.nearest(set, [0, 0, 0], { k }),
      ]),
      ['points', () => service.nearest(set, [0, 0])],
      ['points', () => service.nearest(set, [0, NaN, 0])],
      ['maxDistance', () => service.nearest(set, [0, 0, 0], { maxDistance: -1 })],
      ['maxDistance', () => service.raycast(set, UNIT, { maxDistance: NaN })],
      ['rays', () => service.raycast(set, [0, 0, 0])],
      ['ray', () => service.raycast(set, [1, 1, 1, 0, 0, 0])],
      ['radius', () => service.withinRadius(set, ORIGIN, NaN)],
      ['point', () => service.withinRadius(set, point([NaN, 0, 0]), 1)],
      ['shape', () => service.containing(set, null as never)],
      ['box', () => service.overlapping(set, ORIGIN as never)],
      ['box', () => service.overlapping(set, aabb([NaN, 0, 0, 1, 1, 1]))],
      ['exact', () => service.cull(set, VIEW, { exact: 'yes' as never })],
      ['exact', () => service.cull(spheres, VIEW, { exact: true })],
      ['spheres', () => service.nearest(spheres as never, [0, 0, 0])],
      ['data', () => service.createSpheres([0, 0, 0])],
    ];
    for (const [name, call] of calls)
      expect(thrownBy(call), String(call)).toMatchObject({
        code: 'invalid-argument',
        message: expect.stringContaining(name),
      });
  });

  test('an abort takes one query from behind the first sort (seed 15)', async () => {
    const boxes = gridScene('uniform', COUNT, 15);
    const set = upload(boxes);
    const controller = new AbortController();
    const aborted = outcomeOf(service.prepare(set, { signal: controller.signal }));
    const others = checkSpatial(service, set, boxes);
    controller.abort();
    set.destroy();
    expect(await aborted).toBe('aborted');
    await others;
  });
});

test('cullSync fills the start of the array, with and without clusters (seed 16)', async () => {
  const service = await createBoundsService('cpu');
  const boxes = gridScene('mixed', COUNT, 16);
  const set = service.createBoxes(boxes.flat());
  for (let round = 0; round < 8; round++) {
    const exact = round % 2 === 1;
    const output = new Uint32Array(COUNT);
    const count = service.cullSync(set, VIEW, output, { exact });
    expect([...output.subarray(0, count)]).toEqual(bruteCull(boxes, exact));
  }
  for (const output of [new Uint32Array(1), [] as never])
    expect(thrownBy(() => service.cullSync(set, VIEW, output)).message).toContain('output');
  service.destroy();
  expect(thrownBy(() => service.cullSync(set, VIEW, new Uint32Array(COUNT))).code).toBe(
    'destroyed',
  );
});
