import { describe, expect, test } from 'vitest';
import type { BoundsService, Boxes, Vec3 } from 'webgpu-cull';
import { BACKENDS, useService } from '../../support/backends.js';
import {
  checkBounds,
  checkClassify,
  checkCull,
  checkDistances,
  INSIDE,
  modelBoxes,
  OUTSIDE,
  seenFrom,
  transformModel,
} from '../../support/oracle.js';
import type { Model } from '../../support/oracle.js';
import { createRandom } from '../../support/random.js';
import {
  cube,
  EMPTY_BOX,
  LAYOUTS,
  ORIGIN,
  placement,
  randomBoxes,
  randomBoxes64,
  randomCamera,
  randomMatrices64,
  standardCamera,
} from '../../support/scenes.js';
import { checkAllQueries, expectDecisive } from '../../support/service-checks.js';

// An f32 has steps of 8 at 1e8. These tests allow an error of about 0.01.
const FAR = { x: 1e8 + 0.3, y: -1e8 + 1.7, z: 3e7 + 0.1 };
const COUNT = 3000;

describe.each(BACKENDS)('$name, Float64Array input far from the origin', ({ create }) => {
  let service: BoundsService;
  useService(create, (created) => (service = created));

  async function checkAround(point: Vec3, boxes: Boxes, model: Model) {
    const view = randomCamera(createRandom(9), point);
    const options = { point, origin: point };
    expectDecisive(await checkAllQueries(service, boxes, seenFrom(model, point), view, options));
  }

  test('tells apart two boxes 4 apart at 1e8', async () => {
    const data = Float64Array.of(...cube(1e8 + 5, 0, -4, 0.25), ...cube(1e8 + 9, 0, -4, 0.25));
    const view = standardCamera({ position: { x: 1e8 + 3, y: 0, z: 0 } });
    const classes = await service.classify(service.createBoxes(data), view);
    expect([...classes]).toEqual([INSIDE, OUTSIDE]);
  });

  describe.each(LAYOUTS)('%s', (layout) => {
    test('far boxes, seed 1', async () => {
      const data = randomBoxes64(createRandom(1), COUNT, { layout, around: FAR });
      await checkAround(FAR, service.createBoxes(data, { layout }), modelBoxes(data, layout));
    });

    test.each([1, COUNT])('f32 boxes under %i far matrices, seed 2', async (matrixCount) => {
      const random = createRandom(2);
      const data = randomBoxes(random, COUNT, { layout, spread: 50 });
      const matrices = randomMatrices64(random, matrixCount, { around: FAR, spread: 20 });
      const world = service.transform(service.createBoxes(data, { layout }), matrices);
      await checkAround(FAR, world, transformModel(modelBoxes(data, layout), matrices));
    });

    test.each([1, COUNT])('far boxes under %i matrices, seed 3', async (matrixCount) => {
      const random = createRandom(3);
      const data = randomBoxes64(random, COUNT, { layout, around: FAR, spread: 50 });
      const target = { x: -2e8, y: 5e7, z: 1e8 };
      const matrices = randomMatrices64(random, matrixCount, { around: target, spread: 20 });
      // Each matrix turns about FAR, and then moves it to near the target.
      for (let first = 0; first < matrices.length; first += 16) {
        for (let row = first; row < first + 3; row++) {
          matrices[row + 12] -=
            matrices[row] * FAR.x + matrices[row + 4] * FAR.y + matrices[row + 8] * FAR.z;
        }
      }
      const world = service.transform(service.createBoxes(data, { layout }), matrices);
      await checkAround(target, world, transformModel(modelBoxes(data, layout), matrices));
    });
  });

  test('a far result can be transformed back to the origin, seed 4', async () => {
    const data = randomBoxes(createRandom(4), COUNT);
    const there = Float64Array.from(placement(FAR.x, FAR.y, FAR.z));
    const back = Float64Array.from(placement(-FAR.x, -FAR.y, -FAR.z));
    const boxes = service.transform(service.transform(service.createBoxes(data), there), back);
    await checkAround(ORIGIN, boxes, modelBoxes(data));
  });

  describe('one set with near and far boxes', () => {
    async function checkBothPlaces(boxes: Boxes, model: Model) {
      for (const point of [ORIGIN, FAR]) {
        const view = randomCamera(createRandom(9), point);
        const seen = seenFrom(model, point);
        expectDecisive(checkCull(seen, view, await service.cull(boxes, view)));
        checkClassify(seen, view, await service.classify(boxes, view));
        checkDistances(seen, point, await service.distanceSq(boxes, point));
        checkBounds(seen, await boxes.read({ origin: point }), point);
      }
    }

    test('is precise in both places, seed 5', async () => {
      const random = createRandom(5);
      const data = Float64Array.of(
        ...randomBoxes64(random, 1000),
        ...randomBoxes64(random, 1000, { around: FAR }),
      );
      await checkBothPlaces(service.createBoxes(data), modelBoxes(data));
    });

    test('is precise when the matrices put them there, seed 6', async () => {
      const random = createRandom(6);
      const data = randomBoxes(random, 2000, { spread: 5 });
      const matrices = Float64Array.of(
        ...randomMatrices64(random, 1000),
        ...randomMatrices64(random, 1000, { around: FAR }),
      );
      const world = service.transform(service.createBoxes(data), matrices);
      await checkBothPlaces(world, transformModel(modelBoxes(data), matrices));
    });

    test('is precise when an update moves half of them far away, seed 7', async () => {
      const random = createRandom(7);
      const data = randomBoxes64(random, 2000);
      const boxes = service.createBoxes(data);
      const moved = randomBoxes64(random, 1000, { around: FAR });
      boxes.update(500, moved);
      data.set(moved, 6 * 500);
      await checkBothPlaces(boxes, modelBoxes(data));
    });
  });

  test('a plain read encloses boxes that f32 cannot hold, seed 8', async () => {
    const data = randomBoxes64(createRandom(8), COUNT, { around: FAR });
    checkBounds(modelBoxes(data), await service.createBoxes(data).read());
  });

  test('empty and invalid boxes do not spoil the precision of the others, seed 10', async () => {
    const data = randomBoxes64(createRandom(10), COUNT, { around: FAR });
    data.set([...EMPTY_BOX, ...cube(NaN, 0, 0, 1), ...cube(1e300, 0, 0, 1)]);
    // Empty by less than an f32 can show.
    data.set([1e8 + 0.001, 0, 0, 1e8, 1, 1], 18);
    await checkAround(FAR, service.createBoxes(data), modelBoxes(data));
  });
});
