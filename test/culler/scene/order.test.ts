// A draw lists its instances in the order of their slots, so its runs show how tight the clusters are.
import { expect, test } from 'vitest';
import { storageBuffer } from '../../support/buffers.js';
import { camera } from '../../support/cameras.js';
import { facing, readDraws, sequence, submitCull } from '../../support/culler-scenes.js';
import { borrowedDevice, testDevice } from '../../support/device.js';
import { exhaustMemory } from '../../support/exhaust-memory.js';
import { boxMatrix, testCuller } from '../../support/occlusion-frames.js';
import { createRandom } from '../../support/random.js';
import { meanRunSize, medianCutOrder } from '../../support/runs.js';

const COUNT = 16_384;
const ALL = sequence(COUNT);
const OVERVIEW = camera({ orthographic: true, window: [-10, 1010, -10, 1010], near: -100 });

async function ground(given?: GPUDevice) {
  const device = given ?? (await testDevice());
  const random = createRandom(40);
  const culler = await testCuller(device, COUNT);
  const view = culler.createView();
  const places: number[][] = [];
  const scattered = (ids: number[]) =>
    Float32Array.from(
      ids.flatMap((id) =>
        boxMatrix((places[id] = [random.range(0, 1000), random.range(0, 1000), 0])),
      ),
    );
  const order = async () => {
    submitCull(device, culler, facing(view, OVERVIEW));
    return [...(await readDraws(device, view))[0].ids];
  };
  return {
    culler,
    random,
    order,
    scattered,
    load: () => culler.setInstances({ matrices: scattered(ALL) }),
    put: (ids: number[]) => culler.updateInstances({ ids, matrices: scattered(ids) }),
    frames(count: number, edit?: (frame: number) => void) {
      for (const frame of sequence(count)) {
        edit?.(frame);
        submitCull(device, culler, facing(view));
      }
    },
    /** How much larger its runs are than the best. */
    looseness: async () =>
      meanRunSize((await order()).map((id) => places[id])) / meanRunSize(medianCutOrder(places)),
  };
}

const TIGHT = 1.3;

test('setInstances is sorted by the next cull', async () => {
  const scene = await ground();
  scene.load();
  expect(await scene.looseness()).toBeLessThan(TIGHT);
});

test('a scene that is streamed in is sorted within 300 frames', async () => {
  const scene = await ground();
  scene.frames(300, (frame) => scene.put(ALL.slice(frame * 128, (frame + 1) * 128)));
  expect(await scene.looseness()).toBeLessThan(TIGHT);
});

test('a teleported scene is sorted again, though edits never stop', async () => {
  const scene = await ground();
  scene.load();
  scene.frames(1);
  scene.put(ALL);
  expect(await scene.looseness()).toBeGreaterThan(5);
  scene.frames(100, () => scene.put([0]));
  expect(await scene.looseness()).toBeLessThan(TIGHT);
});

test('a slightly stale order is mended once edits stop', async () => {
  const scene = await ground();
  scene.load();
  const fresh = await scene.order();
  scene.put(sequence(16));
  scene.frames(100);
  expect(await scene.order()).toEqual(fresh);
  scene.frames(40);
  expect(await scene.order()).not.toEqual(fresh);
  expect(await scene.looseness()).toBeLessThan(TIGHT);
});

test('instances that keep moving are set apart, and rejoin when they stop', async () => {
  const scene = await ground();
  const movers = ALL.filter((id) => id % 32 === 5);
  scene.load();
  scene.frames(100, () => scene.put(movers));
  expect((await scene.order()).slice(-movers.length).sort((a, b) => a - b)).toEqual(movers);
  scene.frames(140);
  expect(
    (await scene.order()).slice(-movers.length).filter((id) => id % 32 === 5).length,
  ).toBeLessThan(50);
});

test('ids that are added or removed while a sort is under way are drawn rightly', async () => {
  const scene = await ground();
  scene.put(ALL.slice(0, 16_000));
  const before = await scene.order();
  // The sort takes frames 50 to 60. A place that it left wrong is given out again after frame 110.
  for (const id of sequence(130, 16_000)) {
    scene.put([id]);
    scene.culler.removeInstances([id - 16_000]);
    const drawn = (await scene.order()).sort((a, b) => a - b);
    expect(drawn.join() === sequence(16_000, id - 15_999).join(), `after ${id}`).toBe(true);
  }
  expect((await scene.order()).slice(0, 100), 'a sort has ended').not.toEqual(
    before.slice(130, 230),
  );
});

test('driven ids are set apart by the next cull, and rejoin the others once released', async () => {
  const scene = await ground();
  scene.load();
  scene.frames(1);
  const ids = ALL.slice(1000, 2000);
  const buffer = storageBuffer(await testDevice(), scene.scattered(ids));
  const driven = scene.culler.drive({ firstId: 1000, count: 1000, matrices: { buffer } });
  expect((await scene.order()).slice(-1000)).toEqual(ids);
  driven.release();
  scene.frames(140);
  expect(await scene.looseness()).toBeLessThan(TIGHT);
});

test('instances are sorted by bounds of their own', async () => {
  const scene = await ground();
  const placed = scene.scattered(ALL);
  const bounds = ALL.flatMap((id) =>
    [-1, 1].flatMap((side) => [12, 13, 14].map((at) => placed[16 * id + at] + side)),
  );
  scene.culler.setInstances({ matrices: ALL.flatMap(() => boxMatrix([0, 0, 0])), bounds });
  expect(await scene.looseness()).toBeLessThan(TIGHT);
});

test('the same calls give the same order', async () => {
  const orders = [];
  for (const _ of [0, 1]) {
    const scene = await ground();
    scene.load();
    scene.frames(90, () => {
      const ids = sequence(200).map(() => scene.random.index(COUNT));
      scene.culler.removeInstances(ids.slice(0, 50));
      scene.put(ids.slice(20));
    });
    orders.push(await scene.order());
  }
  expect(orders[0]).toEqual(orders[1]);
});

test('a sort that finds no memory is given up, and nothing is lost', async () => {
  const device = await borrowedDevice();
  const scene = await ground(device);
  scene.load();
  scene.frames(1);
  let refused = 0;
  exhaustMemory(
    device,
    ({ label }) => label?.endsWith('sorting space') === true && refused++ === 0,
  );
  scene.put(ALL);
  for (const _ of sequence(140)) expect(await scene.order()).toHaveLength(COUNT);
  expect(refused).toBe(2);
  expect(await scene.looseness()).toBeLessThan(TIGHT);
});
