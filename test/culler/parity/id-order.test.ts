// `sort: 'id'` where each mesh is a run of ids. draw-options.test.ts has it for meshes that are mixed.
import { describe, expect, test } from 'vitest';
import type { ViewOptions } from 'webgpu-cull';
import { readBuffer, storageBuffer } from '../../support/buffers.js';
import { anyCamera } from '../../support/cameras.js';
import { checkedCuller } from '../../support/checked-culler.js';
import {
  facing,
  mesh,
  MIXED_MESHES,
  readDraws,
  sequence,
  submitCull,
} from '../../support/culler-scenes.js';
import { testDevice } from '../../support/device.js';
import { testCuller } from '../../support/occlusion-frames.js';
import { underOtherTuning } from '../../support/other-tuning.js';
import { createRandom } from '../../support/random.js';
import { placement, randomMatrices64 } from '../../support/scenes.js';
import { slowIf } from '../../support/slow.js';
import { watchDevice } from '../../support/watch-device.js';

const COUNT = 5003;
const BEHIND_WALL = 0.15;

describe.each([false, true])('other tuning: %s', (isOther) => {
  test(
    'every kind of view is right and in order, through edits and growth, seed 230',
    slowIf(isOther),
    async () => {
      const random = createRandom(230);
      const device = await testDevice({ requiredFeatures: ['indirect-first-instance'] });
      const create = () => checkedCuller('f32', { capacity: COUNT, meshes: MIXED_MESHES }, device);
      const rig = await (isOther ? underOtherTuning(device, create) : create());
      // The runs are in another order than the meshes, and end inside words.
      const meshOf = (id: number) => [2, 0, 3, 1][Math.min(Math.floor(id / 1237), 3)];
      const meshIds = sequence(COUNT).map(meshOf);
      rig.set({ matrices: randomMatrices64(random, COUNT), meshIds });
      const gather = [
        { buffer: storageBuffer(device, Uint32Array.from(sequence(9000))), stride: 4 },
      ];
      const createView = (options: ViewOptions) => rig.createView({ sort: 'id', ...options });
      const views = [
        { view: createView({}) },
        { view: createView({ gather, occlusion: true }), wall: 60 },
        { view: createView({ gather, packed: true, maxVisible: 90 }) },
        { view: createView({ output: 'matrices', maxVisible: 40 }) },
      ];
      const put = (ids: number[], of = meshOf) =>
        rig.update({ ids, matrices: randomMatrices64(random, ids.length), meshIds: ids.map(of) });
      const edits = [
        () => rig.remove(sequence(700, 1000)),
        () => put(sequence(500, 1100), () => 0),
        () => put([7], () => 1),
        () => rig.remove([7]),
        () => void rig.culler.reserve(9000),
        () => put(sequence(3000, 6000)),
      ];
      for (const edit of [() => {}, ...edits]) {
        edit();
        const camera = anyCamera(random);
        await rig.cull(...views.map((request) => ({ ...request, camera })));
      }
      rig.expectDecisive(BEHIND_WALL);
    },
  );
});

/** Instances that are all in view, at depths that have nothing to do with their ids. */
const inView = (ids: number[]) => ids.flatMap((id) => placement(0, 0, -5 - ((id * 37) % 61), 0.1));

async function openRuns() {
  const device = await testDevice();
  const watch = watchDevice(device);
  const culler = await testCuller(device, 1000, [mesh(), mesh()]);
  const put = (ids: number[], meshId: number) =>
    culler.updateInstances({ ids, matrices: inView(ids), meshIds: ids.map(() => meshId) });
  put(sequence(300), 1);
  put(sequence(300, 500), 0);
  const listed = async (view) => (await readDraws(device, view)).map(({ ids }) => [...ids]);
  return { device, watch, culler, put, listed };
}

test('it takes three dispatches for as long as the meshes are runs, and again afterwards', async () => {
  const { device, watch, culler, put, listed } = await openRuns();
  const [view, plain] = [culler.createView({ sort: 'id' }), culler.createView()];
  async function dispatches() {
    // This one applies the edits, and ends any sort of the scene.
    for (const _ of sequence(20)) submitCull(device, culler, facing(plain));
    return (await watch.during(async () => submitCull(device, culler, facing(view)))).dispatches;
  }
  expect(await dispatches()).toBe(3);
  put([100], 0);
  expect(await dispatches()).toBe(7);
  expect(await listed(view)).toEqual([
    [100, ...sequence(300, 500)],
    sequence(300).filter((id) => id !== 100),
  ]);
  put([100], 1);
  expect(await dispatches()).toBe(3);
  expect(await listed(view)).toEqual([sequence(300, 500), sequence(300)]);
});

test('with maxVisible, the lowest ids are kept', async () => {
  const { device, culler, put, listed } = await openRuns();
  const view = culler.createView({ sort: 'id', maxVisible: 3 });
  submitCull(device, culler, facing(view));
  expect(await listed(view)).toEqual([sequence(3, 500), sequence(3)]);
  put([1], 0);
  submitCull(device, culler, facing(view));
  expect(await listed(view)).toEqual([
    [1, 500, 501],
    [0, 2, 3],
  ]);
});

test('a cull that waits while an edit mixes the meshes draws the scene as it was', async () => {
  const { device, culler, put, listed } = await openRuns();
  const [first, second] = sequence(2).map(() => culler.createView({ sort: 'id' }));
  const encoder = device.createCommandEncoder();
  culler.cull(encoder, [facing(first)]);
  put([100], 0);
  culler.cull(encoder, [facing(second)]);
  device.queue.submit([encoder.finish()]);
  const stayed = sequence(300).filter((id) => id !== 100);
  expect(await listed(first)).toEqual([sequence(300, 500), sequence(300)]);
  expect(await listed(second)).toEqual([[100, ...sequence(300, 500)], stayed]);
});

test('a cull that waits while an id is added outside the runs draws all the others', async () => {
  const { device, culler, put, listed } = await openRuns();
  const [first, second] = sequence(2).map(() => culler.createView({ sort: 'id' }));
  const encoder = device.createCommandEncoder();
  culler.cull(encoder, [facing(first)]);
  put([900], 1);
  culler.cull(encoder, [facing(second)]);
  device.queue.submit([encoder.finish()]);
  expect(await listed(first)).toEqual([sequence(300, 500), sequence(300)]);
  expect(await listed(second)).toEqual([sequence(300, 500), [...sequence(300), 900]]);
});

test('a view is culled twice in an encoder, and the meshes swap their runs in between', async () => {
  const { device, culler, listed } = await openRuns();
  const view = culler.createView({ sort: 'id' });
  const counts = storageBuffer(device, new Uint32Array(2));
  const encoder = device.createCommandEncoder();
  culler.cull(encoder, [facing(view)]);
  view.draws.forEach(({ args }, at) =>
    encoder.copyBufferToBuffer(args.buffer, args.offset + 4, counts, 4 * at, 4),
  );
  culler.setInstances({
    matrices: inView(sequence(800)),
    meshIds: sequence(800).map((id) => Number(id >= 400)),
  });
  culler.cull(encoder, [facing(view)]);
  device.queue.submit([encoder.finish()]);
  expect([...new Uint32Array(await readBuffer(device, counts))]).toEqual([300, 300]);
  expect(await listed(view)).toEqual([sequence(400), sequence(400, 400)]);
});

test('a cull that is never submitted leaves no mark', async () => {
  const { device, culler, listed } = await openRuns();
  const view = culler.createView({ sort: 'id' });
  submitCull(device, culler, facing(view));
  culler.cull(device.createCommandEncoder(), [facing(view)]);
  culler.removeInstances(sequence(299, 1));
  submitCull(device, culler, facing(view));
  expect(await listed(view)).toEqual([sequence(300, 500), [0]]);
});
