import { describe, expect, test } from 'vitest';
import { anyCamera, camera } from '../../support/cameras.js';
import { checkedCuller, SOURCES, type CheckedCuller } from '../../support/checked-culler.js';
import { mesh, MIXED_MESHES, sequence } from '../../support/culler-scenes.js';
import { testDevice } from '../../support/device.js';
import { createRandom, type Random } from '../../support/random.js';
import { randomMatrices64 } from '../../support/scenes.js';
import { SLOW, slowIf } from '../../support/slow.js';

const LAYERS = [1, 1, 2, 3, 0, 1 << 31, 0xffffffff];

/** Random edits of every kind, to a scene around `middle`. */
function editor(rig: CheckedCuller, random: Random, middle = [0, 0, 0]) {
  const { instances, meshes } = rig.scene;
  const live = () => [...instances.keys()];
  const free = () => sequence(rig.culler.capacity).filter((id) => !instances.has(id));
  /** Up to `count` ids, with repeats. */
  const some = (ids: number[], count: number) =>
    sequence(Math.min(count, ids.length)).map(() => ids[random.index(ids.length)]);
  const scattered = (count: number, spread = 100) => {
    const [x, y, z] = middle.map((at) => at + random.range(spread - 100, 100 - spread));
    return randomMatrices64(random, count, { around: { x, y, z }, spread });
  };
  // Half are of mesh 0, so that it has many clusters.
  const meshIds = (count: number) =>
    sequence(count).map(() => random.index(2) * random.index(meshes.length));
  const layers = (count: number) => sequence(count).map(() => LAYERS[random.index(LAYERS.length)]);
  const fresh = (count: number, spread?: number) => ({
    matrices: scattered(count, spread),
    meshIds: meshIds(count),
    layers: layers(count),
  });
  const add = (ids: number[], spread?: number) => rig.update({ ids, ...fresh(ids.length, spread) });
  const nudge = (ids: number[], step: number) => {
    const matrices = new Float64Array(16 * ids.length);
    ids.forEach((id, index) => {
      matrices.set(instances.get(id)!.matrix, 16 * index);
      for (const at of [12, 13, 14]) matrices[16 * index + at] += random.range(-step, step);
    });
    rig.move(ids, matrices);
  };
  const beyond = (share: number) => {
    const axis = random.index(3);
    const edge = middle[axis] + 100 - 200 * share;
    return live().filter((id) => instances.get(id)!.matrix[12 + axis] > edge);
  };
  const edits: ((ids: number[], count: number) => void)[] = [
    (_, count) => add(some(free(), count)),
    (_, count) => add(some(free(), count), 5),
    (ids) => rig.update({ ids: [...ids, ...some(free(), 9)].slice(-9), matrices: scattered(9) }),
    (ids) => nudge(ids, 0.5),
    (ids) => nudge(ids, 8),
    (ids) => rig.move(ids, scattered(ids.length)),
    (ids) => rig.move(ids, scattered(ids.length, 2)),
    (ids) => rig.update({ ids, meshIds: meshIds(ids.length) }),
    (ids) => rig.update({ ids, layers: layers(ids.length) }),
    (ids) => rig.remove([...ids, ...some(free(), 3)]),
    () => rig.remove(beyond(random.range(0, 0.3))),
    (ids) => {
      const spoiled = ids.slice(0, 3);
      const matrices = scattered(spoiled.length);
      spoiled.forEach((_, i) => (matrices[16 * i + [13, 0, 6][i]] = [NaN, -Infinity, 2 ** 50][i]));
      rig.move(spoiled, matrices);
    },
  ];
  // Adds with the default mesh and layers need nine ids to choose from.
  const anyEdit = (most: number) => {
    const count = 1 + Math.floor(most * random.range(0, 1) ** 2);
    const ids = some(live(), count);
    const kind = random.index(edits.length);
    edits[kind === 2 && ids.length < 9 ? 0 : kind](ids, count);
  };
  return { live, free, some, scattered, fresh, add, nudge, beyond, anyEdit };
}

for (const source of SOURCES)
  describe(`with ${source} matrices`, slowIf(source !== 'f32'), () => {
    const middle = source === 'f64' ? [6.4e7, -3e6, 1.7e7] : [0, 0, 0];
    const everything = camera({ eye: [middle[0], middle[1], middle[2] + 300], far: 1000 });

    test.each([
      { seed: 1, capacity: 24_000, frames: 20 },
      { seed: 2, capacity: 300, frames: 40 },
    ])('random edits of $capacity ids agree with the oracle, seed $seed', async (setup) => {
      const { seed, capacity, frames } = setup;
      const random = createRandom(seed);
      const rig = await checkedCuller(source, { capacity, meshes: MIXED_MESHES });
      const { fresh, anyEdit } = editor(rig, random, middle);
      const main = rig.createView({ output: 'matrices', cameraRelative: true, minPixels: 8 });
      const other = rig.createView({ layers: 0x80000002, maxDistance: 120 });
      rig.set(fresh(Math.floor(capacity * 0.85)));
      for (let frame = 0; frame < frames; frame++) {
        for (let edit = random.index(6); edit > 0; edit--) anyEdit(capacity / 5);
        await rig.cull(
          ...[main, other].map((view) => ({ view, camera: anyCamera(random, middle) })),
        );
        if (frame % 10 === 9) await rig.checkMatrixBuffer();
      }
      rig.expectDecisive();
      expect(rig.tally.outcomes.toString(2)).toBe('111100000111');
    });

    test('growing from nothing, churning at capacity, emptying and refilling, seed 3', async () => {
      const random = createRandom(3);
      const capacity = 26_000;
      const rig = await checkedCuller(source, { capacity, meshes: [mesh(), mesh()] });
      const { live, free, some, scattered, add, nudge, beyond } = editor(rig, random, middle);
      const part = rig.createView();
      const all = rig.createView();
      const look = () =>
        rig.cull(
          { view: part, camera: anyCamera(random, middle) },
          { view: all, camera: everything },
        );
      rig.set({ matrices: [] });
      await look();
      add(sequence(capacity));
      await look();
      for (let round = 0; round < 4; round++) {
        rig.remove(round % 2 ? beyond(0.45) : some(live(), capacity / 2));
        add(free(), [100, 100, 3, 100][round]);
        expect(rig.culler.count).toBe(capacity);
        await look();
      }
      rig.update({ ids: live(), meshIds: live().map(() => 1) });
      await look();
      rig.move(live(), scattered(capacity));
      await look();
      for (let frame = 0; frame < 4; frame++) {
        nudge(some(live(), 200), 3);
        await look();
      }
      rig.remove(live().filter((id) => id % 50 > 0));
      await look();
      rig.remove(live());
      await look();
      add(sequence(2000, capacity - 2000));
      await look();
      rig.expectDecisive();
    });

    test('many small meshes on a compatibility device, seed 4', SLOW, async () => {
      const random = createRandom(4);
      const meshes = sequence(700).map((index) => MIXED_MESHES[index % 4]);
      const device = await testDevice({ featureLevel: 'compatibility' });
      const rig = await checkedCuller(source, { capacity: 4000, meshes }, device);
      const { fresh, free, add, anyEdit } = editor(rig, random, middle);
      const view = rig.createView({ output: 'matrices', hysteresis: 0.1 });
      rig.set(fresh(3000));
      for (let frame = 0; frame < 8; frame++) {
        for (let edit = 0; edit < 4; edit++) anyEdit(2000);
        if (frame % 2) add(free());
        await rig.cull({ view, camera: anyCamera(random, middle) });
      }
      rig.expectDecisive(0.02);
    });
  });
