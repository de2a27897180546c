import { describe, expect, test } from 'vitest';
import { type Lod, mat4, type View } from 'webgpu-cull';
import { anyCamera, camera, lensOf } from '../../support/cameras.js';
import {
  facing,
  idsByDraw,
  mesh,
  MIXED_MESHES,
  readDraws,
  sequence,
  submitCull,
} from '../../support/culler-scenes.js';
import { testDevice } from '../../support/device.js';
import { testCuller } from '../../support/occlusion-frames.js';
import { createRandom } from '../../support/random.js';
import { placement, randomMatrices64 } from '../../support/scenes.js';

const upTo = (...distances: number[]): Lod[] =>
  distances.map((maxDistance) => ({ indexCount: 3, maxDistance }));
/** A cube of half size 1, whose nearest point is this far ahead. */
const at = (distance: number) => placement(0, 0, -1 - distance);

async function scene(lods: Lod[], capacity = 2) {
  const device = await testDevice();
  const culler = await testCuller(device, capacity, [mesh(lods), mesh(lods)]);
  return {
    device,
    culler,
    put: (distance: number, id = 0) =>
      culler.updateInstances({ ids: [id], matrices: at(distance) }),
    /** Culls the views together, and gives the LOD of an id in each. */
    lodsIn: async (views: (View | [View, object])[], id = 0) => {
      const requests = views.map((view) =>
        Array.isArray(view) ? { ...facing(view[0]), ...view[1] } : facing(view),
      );
      submitCull(device, culler, ...requests);
      const draws = await Promise.all(requests.map(({ view }) => readDraws(device, view)));
      return draws.map((own) => own.find(({ ids }) => ids.includes(id))?.draw.lod ?? 'culled');
    },
  };
}

describe('hysteresis', () => {
  test.each(['at once', 'a frame later', 'by setInstances'])(
    'forgets an id that is used again %s, and no other',
    async (how) => {
      const { culler, put, lodsIn } = await scene(upTo(20, 50));
      const main = culler.createView({ hysteresis: 0.2 });
      const views = [main, culler.createView({ hysteresis: 0.2 })];
      views.push(culler.createView({ lodFrom: main, lodScale: 1.1 }));
      for (const id of [0, 1]) put(70, id);
      expect(await lodsIn(views)).toEqual(['culled', 'culled', 'culled']);
      if (how === 'by setInstances') culler.setInstances({ matrices: at(42) });
      else culler.removeInstances([0]);
      if (how === 'a frame later') await lodsIn(views);
      for (const id of [0, 1]) put(42, id);
      expect(await lodsIn(views)).toEqual([1, 1, 1]);
      expect(await lodsIn([main], 1)).toEqual([how === 'by setInstances' ? 1 : 'culled']);
    },
  );

  test('of a destroyed view does not disturb edits', async () => {
    const { culler, put, lodsIn } = await scene(upTo(20, 50));
    culler.createView({ hysteresis: 0.2 }).destroy();
    put(30);
    expect(await lodsIn([culler.createView({ hysteresis: 0.2 })])).toEqual([1]);
  });
});

describe('a margin', () => {
  // With a margin of 3, the box at 11 is 8 away, and 500 * (sqrt(3) + 3) / 8 = 296 pixels wide.
  test.each<[string, Lod[], object, object]>([
    ['maxDistance', [{ indexCount: 3 }], { maxDistance: 10 }, { maxDistance: 7.9 }],
    ['minPixels', [{ indexCount: 3 }], { minPixels: 290 }, { minPixels: 300 }],
    ["the last LOD's maxDistance", upTo(10), {}, { lodScale: 1.3 }],
    ["the last LOD's minPixels", [{ indexCount: 3, minPixels: 290 }], {}, { lodScale: 1.05 }],
  ])('keeps what may reach within %s', async (_, lods, filters, stricter) => {
    const { culler, put, lodsIn } = await scene(lods);
    put(11);
    const options = [filters, { ...filters, margin: 3 }, { ...stricter, margin: 3 }];
    const views = options.map((own) => culler.createView(own));
    expect(await lodsIn(views)).toEqual(['culled', 0, 'culled']);
  });

  test.each([0, 0.1])('leaves the choice of LODs alone, hysteresis %d', async (hysteresis) => {
    const { device, culler } = await scene(upTo(20, 50), 9000);
    // Whole clusters lie on each side of each threshold.
    const distanceOf = (id: number) => 10.005 + id / 100;
    culler.setInstances({ matrices: sequence(9000).flatMap((id) => at(distanceOf(id))) });
    const main = culler.createView({ margin: 3, hysteresis });
    const views = [main, culler.createView({ lodFrom: main })];
    submitCull(device, culler, ...views.map((view) => facing(view)));
    for (const view of views) {
      const [fine, coarse] = await idsByDraw(device, view);
      expect([fine, coarse]).toEqual([sequence(1000), sequence(3300, 1000)]);
    }
  });
});

describe('lodFrom', () => {
  const LODS = [...upTo(20, 50), { indexCount: 3 }];

  test("takes its source's lodScale unless it has its own", async () => {
    const { culler, put, lodsIn } = await scene(LODS);
    const main = culler.createView();
    const [same, coarse] = [{}, { lodScale: 4 }].map((own) =>
      culler.createView({ lodFrom: main, ...own }),
    );
    const chained = culler.createView({ lodFrom: coarse });
    put(15);
    expect(await lodsIn([main, same, coarse, chained])).toEqual([0, 0, 2, 2]);
    const doubled = { lodScale: 2 };
    expect(await lodsIn([same, [main, doubled], [coarse, doubled]])).toEqual([1, 1, 1]);
    expect(await lodsIn([same, coarse])).toEqual([1, 2]);
  });

  test('shares the history of the view whose lodScale it takes', async () => {
    const { culler, put, lodsIn } = await scene(LODS);
    const main = culler.createView({ hysteresis: 0.2 });
    const coarse = culler.createView({ lodFrom: main, lodScale: 2 });
    const chained = culler.createView({ lodFrom: coarse });
    put(7);
    await lodsIn([main, coarse]);
    put(11);
    expect(await lodsIn([main, coarse, chained])).toEqual([0, 0, 0]);
  });

  test('with its own lodScale has its own hysteresis', async () => {
    const { culler, put, lodsIn } = await scene(LODS);
    const main = culler.createView({ hysteresis: 0.2 });
    const views = [main, culler.createView({ lodFrom: main, lodScale: 2.5 })];
    const seen = [];
    for (const distance of [15, 23, 25, 17, 15, 21]) {
      put(distance);
      seen.push((await lodsIn(views)).join(''));
    }
    expect(seen).toEqual(['01', '01', '12', '12', '01', '01']);
  });
});

describe('a view-projection matrix as projectionMatrix', () => {
  const asOne = (lens: ReturnType<typeof lensOf>) => ({
    ...lens,
    viewMatrix: mat4.identity(),
    projectionMatrix: mat4.mul(lens.projectionMatrix, lens.viewMatrix),
  });

  test('measures from the eye, and cameraRelative still follows viewMatrix', async () => {
    const { device, culler, lodsIn } = await scene([...upTo(30), { indexCount: 3 }]);
    culler.setInstances({ matrices: placement(200, 0, 0) });
    const view = culler.createView({ output: 'matrices', cameraRelative: true });
    expect(await lodsIn([[view, asOne(lensOf(camera({ eye: [200, 0, 10] })))]])).toEqual([0]);
    expect((await readDraws(device, view))[0].instances[12]).toBe(200);
  });

  test.each([0, 1e7])('draws what two matrices do, %d from the origin, seed 131', async (x) => {
    const device = await testDevice();
    const random = createRandom(131);
    const culler = await testCuller(device, 2000, MIXED_MESHES);
    culler.setInstances({
      matrices: randomMatrices64(random, 2000, { around: { x, y: 0, z: 0 } }),
      meshIds: sequence(2000).map((id) => id % 4),
    });
    const [two, one] = [0, 1].map(() => culler.createView({ minPixels: 10, maxDistance: 120 }));
    let drawn = 0;
    for (const _ of sequence(12)) {
      const from = anyCamera(random, [x, 0, 0]);
      // An orthographic matrix does not say where its camera is.
      if (from.orthographic) continue;
      submitCull(device, culler, facing(two, from), { view: one, ...asOne(lensOf(from)) });
      const expected = await idsByDraw(device, two);
      expect(await idsByDraw(device, one)).toEqual(expected);
      drawn += expected.flat().length;
    }
    expect(drawn).toBeGreaterThan(500);
  });
});
