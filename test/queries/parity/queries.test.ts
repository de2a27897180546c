import { describe, expect, test } from 'vitest';
import type { BoundsService } from 'webgpu-cull';
import { BACKENDS, compatibilityService, useService } from '../../support/backends.js';
import { checkUnion, modelBoxes, transformModel } from '../../support/oracle.js';
import { createRandom } from '../../support/random.js';
import {
  cube,
  LAYOUTS,
  randomBoxes,
  randomCamera,
  randomMatrices,
  standardCamera,
} from '../../support/scenes.js';
import { checkAllQueries, expectDecisive } from '../../support/service-checks.js';

// Bytes of a word, bits of a word, threads of a workgroup, and the products of those.
const BOUNDARIES = [2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192];
const SIZES = [...new Set(BOUNDARIES.flatMap((size) => [size - 1, size, size + 1]))];
const LARGE_SIZES = [16_384, 32_768, 65_536, 131_072, 262_144].flatMap((n) => [n - 1, n, n + 1]);

const backends = [...BACKENDS, { name: 'compatibility GPU', create: compatibilityService }];

describe.each(backends)('$name', ({ create }) => {
  let service: BoundsService;
  useService(create, (created) => (service = created));

  describe.each(LAYOUTS)('%s', (layout) => {
    test.each([1, 2])('every query agrees with the oracle, seed %i', async (seed) => {
      const random = createRandom(seed);
      const data = randomBoxes(random, 5000, { layout });
      const boxes = service.createBoxes(data, { layout });
      const model = modelBoxes(data, layout);
      expectDecisive(await checkAllQueries(service, boxes, model, randomCamera(random)));
    });

    test.each([
      ['one matrix', 1, 10],
      ['a matrix a box', 5000, 100],
    ])('every query agrees after %s, seed 3', async (_, matrixCount, spread) => {
      const random = createRandom(3);
      const data = randomBoxes(random, 5000, { layout, spread: 110 - spread });
      const matrices = randomMatrices(random, matrixCount, { spread });
      const world = service.transform(service.createBoxes(data, { layout }), matrices);
      const model = transformModel(modelBoxes(data, layout), matrices);
      expectDecisive(await checkAllQueries(service, world, model, randomCamera(random)));
    });
  });

  test('transforms chain with no readback between them, seed 4', async () => {
    const random = createRandom(4);
    const data = randomBoxes(random, 2000, { spread: 10 });
    let boxes = service.createBoxes(data);
    let model = modelBoxes(data);
    for (const matrixCount of [2000, 1]) {
      const matrices = randomMatrices(random, matrixCount, { spread: 60 });
      boxes = service.transform(boxes, matrices);
      model = transformModel(model, matrices);
    }
    expectDecisive(await checkAllQueries(service, boxes, model, randomCamera(random)));
  });
});

describe.each(BACKENDS)('$name, at the edges', ({ create }) => {
  let service: BoundsService;
  useService(create, (created) => (service = created));

  test.each(SIZES)('a set of %i is right to its last box, with that seed', async (count) => {
    const random = createRandom(count);
    const layout = LAYOUTS[count % 2];
    const data = randomBoxes(random, count, { layout, spread: 10 });
    const matrices = randomMatrices(random, count, { spread: 40 });
    const local = service.createBoxes(data, { layout });
    const model = modelBoxes(data, layout);
    const view = randomCamera(random);
    await checkAllQueries(service, local, model, view);
    const world = service.transform(local, matrices);
    await checkAllQueries(service, world, transformModel(model, matrices), view);
  });

  test.each([1, 33, 2049, ...LARGE_SIZES])('all, none or the last of %i', async (count) => {
    const data = new Float32Array(6 * count);
    const common = cube(0, 0, -10, 1);
    const last = cube(0, 0, -50, 2);
    for (let index = 0; index < count; index++) data.set(common, 6 * index);
    data.set(last, 6 * (count - 1));
    const boxes = service.createBoxes(data);
    const cullFrom = (z: number) =>
      service.cull(boxes, standardCamera({ position: { x: 0, y: 0, z } }));

    const [all, none, lastOnly, union] = await Promise.all([
      cullFrom(0),
      cullFrom(-80),
      cullFrom(-30),
      service.union(boxes),
    ]);
    boxes.destroy();
    expect(all.length).toBe(count);
    expect(all.findIndex((index, position) => index !== position)).toBe(-1);
    expect(none).toEqual(new Uint32Array());
    expect(lastOnly).toEqual(Uint32Array.of(count - 1));
    checkUnion(modelBoxes(count > 1 ? [...common, ...last] : last), union);
  });

  test.each([2 ** -20, 2 ** 30])(
    'a scene scaled by %f keeps its answers, seed 5',
    async (scale) => {
      const random = createRandom(5);
      const data = randomBoxes(random, 2000).map((value) => value * scale);
      const view = randomCamera(random);
      const planes = view.planes.map(({ normal, offset }) => ({ normal, offset: offset * scale }));
      const scaled = { planes };
      const point = { x: scale, y: -2 * scale, z: 3 * scale };
      const boxes = service.createBoxes(data);
      expectDecisive(await checkAllQueries(service, boxes, modelBoxes(data), scaled, { point }));
    },
  );
});
