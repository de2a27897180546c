import { describe, expect, test } from 'vitest';
import { frustum } from 'webgpu-cull';
import type { BoundsService, Frustum } from 'webgpu-cull';
import { BACKENDS, useService } from '../../support/backends.js';
import {
  checkBounds,
  INSIDE,
  INTERSECTING,
  modelBoxes,
  OUTSIDE,
  transformModel,
} from '../../support/oracle.js';
import { createRandom } from '../../support/random.js';
import {
  cube,
  EMPTY_BOX,
  LAYOUTS,
  placement,
  randomBoxes,
  randomMatrices,
  standardCamera,
} from '../../support/scenes.js';
import { checkAllQueries } from '../../support/service-checks.js';

/** A 90° projection whose clip depth is `scale * z + shift`. */
const projection = (scale: number, shift: number, skew = 0) =>
  [
    [1, 0, 0, 0],
    [0, 1, 0, 0],
    [skew, 0, scale, -1],
    [0, 0, shift, 0],
  ].flat();

const BAD_NUMBERS = [NaN, Infinity, -Infinity, 2 ** 41, -3e38];

describe.each(BACKENDS)('$name', ({ create }) => {
  let service: BoundsService;
  useService(create, (created) => (service = created));

  const classify = async (view: Frustum, ...boxes: number[][]) => [
    ...(await service.classify(service.createBoxes(new Float32Array(boxes.flat())), view)),
  ];

  describe('cameras', () => {
    test('an infinite far plane excludes nothing, in each depth range', async () => {
      for (const view of [
        standardCamera({ far: Infinity }),
        frustum.fromMatrix(projection(-1, -1)),
        frustum.fromMatrix(projection(-1, -2), 'minus-one-to-one'),
        frustum.fromMatrix(projection(0, 1), 'reversed'),
      ]) {
        const boxes = [cube(0, 0, -1e6, 1), cube(0, 0, -1e12, 1e6), cube(0, 0, 5, 1)];
        expect(await classify(view, ...boxes)).toEqual([INSIDE, INSIDE, OUTSIDE]);
      }
    });

    test('reversed depth keeps its far plane', async () => {
      const view = frustum.fromMatrix(projection(1 / 99, 100 / 99), 'reversed');
      const boxes = [cube(0, 0, -200, 1), cube(0, 0, -50, 1)];
      expect(await classify(view, ...boxes)).toEqual([OUTSIDE, INSIDE]);
    });

    test('the near plane is in the same place in both depth ranges', async () => {
      for (const view of [
        frustum.fromMatrix(projection(-100 / 99, -100 / 99)),
        frustum.fromMatrix(projection(-101 / 99, -200 / 99), 'minus-one-to-one'),
      ]) {
        const boxes = [cube(0, 0, -0.75, 0.1), cube(0, 0, -1.5, 0.1)];
        expect(await classify(view, ...boxes)).toEqual([OUTSIDE, INSIDE]);
      }
    });

    test('an off-axis camera sees to one side', async () => {
      const view = frustum.fromMatrix(projection(-100 / 99, -100 / 99, 1));
      const boxes = [cube(15, 0, -10, 0.5), cube(-5, 0, -10, 0.5)];
      expect(await classify(view, ...boxes)).toEqual([INSIDE, OUTSIDE]);
    });

    test('an orthographic camera with a negative near sees behind itself', async () => {
      const sides = { left: -10, right: 10, bottom: -10, top: 10, near: -10, far: 10 };
      const boxes = [cube(0, 0, 5, 1), cube(0, 0, 12, 1)];
      expect(await classify(frustum.orthographic(sides), ...boxes)).toEqual([INSIDE, OUTSIDE]);
    });

    test('a box round the camera, and a big box by a corner, intersect', async () => {
      const boxes = [cube(0, 0, 0, 5), [105, -1, -150, 200, 1, -50]];
      expect(await classify(standardCamera(), ...boxes)).toEqual([INTERSECTING, INTERSECTING]);
    });

    test('a box behind the camera is outside five planes', async () => {
      const data = [
        cube(0, 0, -10, 1),
        cube(50, 0, -10, 1),
        cube(50, 50, -10, 1),
        cube(0, 0, 9, 1),
      ];
      const boxes = service.createBoxes(data.flat());
      expect([...(await service.countPlanesOutside(boxes, standardCamera()))]).toEqual([
        0, 1, 2, 5,
      ]);
    });
  });

  test.each([
    ['a mirror', -2, [-6, -2, -2, -2, 0, 0]],
    ['a scale of zero', 0, [0, 0, 0, 0, 0, 0]],
  ])('%s keeps min below max', async (_, scale, expected) => {
    const boxes = service.createBoxes(Float32Array.of(1, 0, 0, 3, 1, 1));
    const bounds = await service.transform(boxes, placement(0, 0, 0, scale)).read();
    const exact = { kind: 'valid', min: expected.slice(0, 3), max: expected.slice(3) } as const;
    checkBounds([{ ...exact, slack: [1e-4, 1e-4, 1e-4] }], bounds);
  });

  test('identical boxes come back in the same order in 100 runs', async () => {
    const boxes = service.createBoxes(
      Array(1000)
        .fill(cube(0, 0, -10, 1))
        .flat(),
    );
    const ascending = Array.from({ length: 1000 }, (_, index) => index).join();
    for (let run = 0; run < 100; run++) {
      expect((await service.cull(boxes, standardCamera())).join()).toBe(ascending);
    }
  });

  test('zero boxes give empty results', async () => {
    const none = service.createBoxes(new Float32Array());
    none.update(0, []);
    for (const boxes of [
      none,
      service.transform(none, []),
      service.transform(none, placement(1, 2, 3)),
    ]) {
      await checkAllQueries(service, boxes, [], standardCamera());
    }
  });

  describe.each([Float32Array, Float64Array])('bad numbers in a $name', (Floats) => {
    test.each(LAYOUTS)('each part of a %s box affects only that box, seed 1', async (layout) => {
      const random = createRandom(1);
      const data = new Floats(randomBoxes(random, 100, { layout }));
      BAD_NUMBERS.forEach((value, row) => {
        for (let part = 0; part < 6; part++) data[6 * 3 * (6 * row + part) + part] = value;
      });
      const model = modelBoxes(data, layout);
      expect(new Set(model.map((box) => box.kind)).size).toBe(3);
      const boxes = service.createBoxes(data, { layout });
      await checkAllQueries(service, boxes, model, standardCamera());

      // Neither shrinking nor flattening makes an invalid box valid, or an empty box a point.
      for (const matrices of [
        randomMatrices(random, 100),
        new Floats(placement(0, 0, 50, 2 ** -20)),
        new Floats(placement(0, 0, -10, 0)),
      ]) {
        const world = service.transform(boxes, matrices);
        await checkAllQueries(service, world, transformModel(model, matrices), standardCamera());
      }
    });

    test('each part of a matrix affects only its box, seed 2', async () => {
      const random = createRandom(2);
      const data = randomBoxes(random, 200, { spread: 5 });
      const matrices = new Floats(randomMatrices(random, 200));
      BAD_NUMBERS.forEach((value, row) => {
        for (let part = 0; part < 16; part++) matrices[16 * 2 * (16 * row + part) + part] = value;
      });
      const world = service.transform(service.createBoxes(data), matrices);
      const model = transformModel(modelBoxes(data), matrices);
      await checkAllQueries(service, world, model, standardCamera());
    });

    test('an empty box stays empty with a NaN in it or in its matrix', async () => {
      const data = Floats.of(...EMPTY_BOX, 1, NaN, 0, 0, 1, 1, ...cube(0, 0, 50, 1));
      const boxes = service.createBoxes(data);
      expect([...(await service.countPlanesOutside(boxes, standardCamera()))]).toEqual([6, 6, 5]);
      const matrix = new Floats(placement(NaN, 0, 0));
      const world = service.transform(boxes, matrix);
      const classes = await service.classify(world, standardCamera());
      expect([...classes]).toEqual([OUTSIDE, OUTSIDE, INTERSECTING]);
      const model = transformModel(modelBoxes(data), matrix);
      await checkAllQueries(service, world, model, standardCamera());
    });

    test('a box from -Infinity to +Infinity is kept, and left out of the union', async () => {
      const data = Floats.of(...cube(0, 0, 0, Infinity), ...cube(0, 0, 50, 1));
      await checkAllQueries(service, service.createBoxes(data), modelBoxes(data), standardCamera());
    });

    test('2^40 is the largest magnitude that is culled, before or after a transform', async () => {
      const data = Floats.of(0, 0, 2 ** 39, 1, 1, 2 ** 40, 0, 0, 2 ** 39, 1, 1, 2 ** 40 + 2 ** 17);
      const boxes = service.createBoxes(data);
      const grown = service.transform(boxes, placement(0, 0, 0, 4));
      const view = standardCamera();
      expect([...(await service.classify(boxes, view))]).toEqual([OUTSIDE, INTERSECTING]);
      expect([...(await service.classify(grown, view))]).toEqual([INTERSECTING, INTERSECTING]);
    });
  });
});
