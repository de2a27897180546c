import { describe, expect, test } from 'vitest';
import { anyCamera, camera, DEPTHS } from '../../support/cameras.js';
import { checkedCuller, SOURCES, type Source } from '../../support/checked-culler.js';
import { mesh, MIXED_MESHES, sequence } from '../../support/culler-scenes.js';
import { createRandom } from '../../support/random.js';
import { placement, randomMatrices64 } from '../../support/scenes.js';
import { slowIf } from '../../support/slow.js';

const COUNT = 5000;

async function crowd(source: Source, seed: number, meshes = MIXED_MESHES) {
  const random = createRandom(seed);
  const rig = await checkedCuller(source, { capacity: COUNT, meshes });
  rig.set({
    matrices: randomMatrices64(random, COUNT),
    meshIds: sequence(COUNT).map(() => random.index(meshes.length)),
    layers: sequence(COUNT).map((id) => 1 << (id % 32)),
  });
  return { rig, random };
}

for (const source of SOURCES)
  describe(`with ${source} matrices`, slowIf(source !== 'f32'), () => {
    test('twelve views in a call have their own cameras, depths and filters, seed 10', async () => {
      const { rig, random } = await crowd(source, 10);
      const views = sequence(12).map((index) =>
        rig.createView({
          output: index % 4 ? 'ids' : 'matrices',
          ignoreNearPlane: index % 5 === 0,
          layers: index % 2 ? 0xffff0f0f : -1,
          maxDistance: index % 3 ? Infinity : 100,
        }),
      );
      // A request's filters hold for that cull alone.
      for (const filters of [{ layers: 1 << 31 }, { maxDistance: 60, minPixels: 25 }, {}]) {
        const requests = views.map((view, index) => ({
          view,
          camera: { ...anyCamera(random), depth: DEPTHS[index % 3] },
          ...(index < 9 && filters),
        }));
        await rig.cull(...requests);
      }
      rig.expectDecisive();
    });

    test.each([0, 0.2])(
      'lodFrom follows a view with hysteresis %d, seed 11',
      async (hysteresis) => {
        const { rig, random } = await crowd(source, 11);
        const main = rig.createView({ hysteresis });
        const shadow = rig.createView({ lodFrom: main, ignoreNearPlane: true });
        const light = camera({ orthographic: true, window: [-70, 70, -70, 70], far: 60 });
        for (let frame = 0; frame < 8; frame++) {
          const eye = [0, 0, 60].map((at) => at + random.range(-12, 12));
          const requests = [
            { view: main, camera: camera({ eye, far: 200 }) },
            { view: shadow, camera: light },
          ];
          const [first, second] = await rig.cull(...(frame % 2 ? requests.reverse() : requests));
          const shared = first.visible.filter((id) => second.lodOf.has(id));
          expect(shared.length).toBeGreaterThan(200);
          expect(shared.filter((id) => first.lodOf.get(id) !== second.lodOf.get(id))).toEqual([]);
        }
        await rig.cull({ view: shadow, camera: { ...light, eye: [20, 0, 0] } });
      },
    );

    test('hysteresis holds through camera moves, edits and re-sorting, seed 12', async () => {
      const { rig, random } = await crowd(source, 12, MIXED_MESHES.slice(0, 1));
      const steady = rig.createView({ hysteresis: 0.15 });
      const plain = rig.createView();
      let held = 0;
      for (let frame = 0; frame < 10; frame++) {
        const from = camera({ eye: [0, 0, 60 + random.range(-15, 15)], far: 300 });
        const [a, b] = await rig.cull(
          { view: steady, camera: from },
          { view: plain, camera: from },
        );
        held += a.visible.filter((id) => a.lodOf.get(id) !== b.lodOf.get(id)).length;
        rig.move(sequence(1000), randomMatrices64(random, 1000));
      }
      expect(held).toBeGreaterThan(500);
      rig.expectDecisive(0.02);
    });

    test('eight LODs, by distance and by size, seed 13', async () => {
      const meshes = [
        mesh(sequence(8, 1).map((step) => ({ indexCount: step, maxDistance: 15 * step }))),
        mesh(sequence(8, 1).map((step) => ({ indexCount: step, minPixels: 80 / step }))),
      ];
      const { rig, random } = await crowd(source, 13, meshes);
      const views = [rig.createView(), rig.createView({ hysteresis: 0.1 })];
      for (let frame = 0; frame < 5; frame++) {
        await rig.cull(...views.map((view) => ({ view, camera: anyCamera(random) })));
      }
      expect(rig.tally.outcomes.toString(2)).toBe('110111111111');
    });

    test('maxVisible caps each draw, and overflow counts the rest, seed 14', async () => {
      const { rig, random } = await crowd(source, 14);
      const views = [1, 64, 100].flatMap((maxVisible) =>
        (['ids', 'matrices'] as const).map((output) => rig.createView({ maxVisible, output })),
      );
      for (const from of [camera({ eye: [0, 0, 90], far: 300 }), anyCamera(random), camera()]) {
        const results = await rig.cull(...views.map((view) => ({ view, camera: from })));
        if (from.far === 300)
          for (const { stats } of results) expect(stats.overflow).toBeGreaterThan(0);
      }
      const unlimited = rig.createView({ output: 'matrices' }).draws[0].instances.buffer.size;
      expect(views[5].draws[0].instances.buffer.size).toBeLessThan(unlimited / 5);
    });
  });

// Whole clusters lie within one LOD here, which lets them skip the test of each instance.
test.each(['f32', 'f64'] as const)(
  'dense %s clumps get the right LODs, seed 15',
  async (source) => {
    const random = createRandom(15);
    const rig = await checkedCuller(source, { capacity: 12_000, meshes: MIXED_MESHES });
    const clumps = sequence(60).flatMap(() => {
      const [x, y, z] = sequence(3).map(() => random.range(-90, 90));
      return [...randomMatrices64(random, 200, { around: { x, y, z }, spread: 2 })];
    });
    const byClump = (of: (clump: number) => number) =>
      sequence(12_000).map((id) => of(Math.floor(id / 200)));
    rig.set({
      matrices: clumps,
      meshIds: byClump((n) => n % 4),
      layers: byClump((n) => 1 + (n % 3)),
    });
    const main = rig.createView({ minPixels: 10, maxDistance: 130 });
    const views = [main, rig.createView({ layers: 2 }), rig.createView({ lodFrom: main })];
    for (let frame = 0; frame < 8; frame++) {
      await rig.cull(...views.map((view) => ({ view, camera: anyCamera(random) })));
      const ids = sequence(40).map(() => random.index(12_000));
      const factor = frame % 2 ? 0.1 : 3;
      const resized = ids.flatMap((id) =>
        rig.scene.instances.get(id)!.matrix.map((value, at) => (at < 12 ? value * factor : value)),
      );
      rig.move(ids, resized);
      rig.update({ ids: ids.slice(0, 10), layers: sequence(10) });
    }
    rig.expectDecisive();
  },
);

describe('hysteresis of 0.2', () => {
  const pixelsAt = (distance: number) => (Math.sqrt(3) * 500) / distance;
  const byDistance = mesh([10, 20].map((maxDistance) => ({ indexCount: 3, maxDistance })));
  const bySize = mesh([100, 50].map((minPixels) => ({ indexCount: 3, minPixels })));

  async function lodsAt(subject: typeof bySize, distances: number[]) {
    const rig = await checkedCuller('f32', { capacity: 1, meshes: [subject] });
    const view = rig.createView({ hysteresis: 0.2 });
    rig.set({ matrices: placement(0, 0, -1) });
    const lods: (number | string)[] = [];
    for (const distance of distances) {
      const [{ lodOf }] = await rig.cull({ view, camera: camera({ eye: [0, 0, distance] }) });
      lods.push(lodOf.get(0) ?? 'culled');
    }
    return lods;
  }

  test('holds a LOD from 0.8 to 1.2 times a distance', async () => {
    const lods = await lodsAt(byDistance, [9, 11.9, 12.1, 8.1, 7.9, 23.9, 24.1, 16.1, 15.9]);
    expect(lods).toEqual([0, 0, 1, 1, 0, 1, 'culled', 'culled', 1]);
  });

  test('holds a LOD from 0.8 to 1.2 times a size', async () => {
    // Size and distance are each other's inverse.
    const distances = [110, 81, 79, 119, 121].map(pixelsAt);
    expect(await lodsAt(bySize, distances)).toEqual([0, 0, 1, 1, 0]);
  });
});

test('a scene 6.4e7 units out culls as it does at the origin, within 0.1 unit', async () => {
  const results: string[] = [];
  for (const [x, y, z] of [
    [0, 0, 0],
    [6.4e7 + 1.3, -6.4e7 + 0.7, 6.4e7 - 2.1],
  ]) {
    const meshes = [mesh([{ indexCount: 3, maxDistance: 50 }, { indexCount: 3 }])];
    const rig = await checkedCuller('f64', { capacity: 8, meshes });
    // Pairs astride the right, far and near planes, and the LOD's threshold.
    const matrices = [-0.05, 0.05].flatMap((gap) => [
      ...placement(x + 12 + gap, y, z - 10),
      ...placement(x, y, z - 101 - gap),
      ...placement(x, y, z + gap),
      ...placement(x, y, z - 51 - gap),
    ]);
    rig.set({ matrices });
    const view = rig.createView({ output: 'matrices', cameraRelative: true });
    const [{ visible, lodOf }] = await rig.cull({ view, camera: camera({ eye: [x, y, z] }) });
    results.push(visible.map((id) => `${id}:${lodOf.get(id)}`).join(' '));
  }
  expect(results).toEqual(Array(2).fill('0:0 1:1 2:0 3:0 7:1'));
});

test("a caller's buffer is read afresh in each frame, seed 16", async () => {
  const { rig, random } = await crowd('direct', 16);
  const view = rig.createView({ output: 'matrices' });
  for (let frame = 0; frame < 4; frame++) {
    rig.move(sequence(COUNT), randomMatrices64(random, COUNT));
    await rig.cull({ view, camera: camera({ far: 200 }) });
  }
  rig.expectDecisive();
});
