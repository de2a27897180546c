// Edits wait for the next cull, however many they are and whatever else is called.
import { expect, test } from 'vitest';
import { readBuffer, storageBuffer } from '../../support/buffers.js';
import { anyCamera } from '../../support/cameras.js';
import { checkedCuller, SOURCES } from '../../support/checked-culler.js';
import { facing, MIXED_MESHES, sequence, submitCull } from '../../support/culler-scenes.js';
import { borrowedDevice, testDevice } from '../../support/device.js';
import { testCuller } from '../../support/occlusion-frames.js';
import { createRandom } from '../../support/random.js';
import { placement, randomMatrices64 } from '../../support/scenes.js';
import { watchDevice } from '../../support/watch-device.js';

const SEEN = placement(0, 0, -10);
const HIDDEN = placement(0, 0, 10);
const times = (count: number, matrix: number[]) =>
  Float32Array.from(sequence(count).flatMap(() => matrix));

test("an earlier cull of the same submit draws ids that are added from the caller's buffer", async () => {
  const device = await testDevice();
  const culler = await testCuller(device, 4);
  culler.setInstances({ matrices: { buffer: storageBuffer(device, times(4, SEEN)), count: 2 } });
  const views = [culler.createView(), culler.createView()];
  const encoder = device.createCommandEncoder();
  culler.cull(encoder, [facing(views[0])]);
  culler.updateInstances({ ids: [2, 3] });
  culler.cull(encoder, [facing(views[1])]);
  device.queue.submit([encoder.finish()]);
  for (const view of views) expect([...(await view.readVisible())]).toEqual([0, 1, 2, 3]);
});

test('the first read of matrixBuffer has the waiting matrices, and changes no cull', async () => {
  const device = await testDevice();
  const culler = await testCuller(device, 3);
  culler.setInstances({ matrices: times(3, SEEN) });
  const view = culler.createView();
  const encoder = device.createCommandEncoder();
  culler.cull(encoder, [facing(view)]);
  culler.removeInstances([1]);
  culler.updateInstances({ ids: [2, 2], matrices: [...SEEN, ...HIDDEN] });
  const matrices = new Float32Array(await readBuffer(device, culler.matrixBuffer));
  expect([...matrices.subarray(32)]).toEqual(HIDDEN);
  device.queue.submit([encoder.finish()]);
  expect([...(await view.readVisible())]).toEqual([0, 1, 2]);
  submitCull(device, culler, facing(view));
  expect([...(await view.readVisible())]).toEqual([0]);
});

test('a million edits with no cull wait in bounded memory', async () => {
  const device = await borrowedDevice();
  const watch = watchDevice(device);
  const culler = await testCuller(device, 10_000);
  const ids = sequence(9999, 1);
  const matrices = times(9999, HIDDEN);
  culler.setInstances({ matrices: times(10_000, SEEN) });
  const view = culler.createView();
  const encoder = device.createCommandEncoder();
  culler.cull(encoder, [facing(view)]);
  for (const _ of sequence(100)) culler.updateInstances({ ids, matrices });
  expect([...watch.live].reduce((sum, { size }) => sum + size, 0)).toBeLessThan(16e6);
  device.queue.submit([encoder.finish()]);
  expect((await view.readStats()).visible).toBe(10_000);
  submitCull(device, culler, facing(view));
  expect([...(await view.readVisible())]).toEqual([0]);
  expect(watch.uncaptured).toEqual([]);
});

test.each(SOURCES)('a backlog of every kind of %s edit loses none, seed 8', async (source) => {
  const random = createRandom(8);
  const rig = await checkedCuller(source, { capacity: 3000, meshes: MIXED_MESHES });
  rig.set({ matrices: randomMatrices64(random, 3000) });
  const view = rig.createView({ layers: 1 });
  await rig.cull({ view, camera: anyCamera(random) });
  // Later rounds leave the high ids alone, so their edits have to outlast the folding.
  for (const round of sequence(50)) {
    const ids = sequence(1500).map(() => random.index(2900 - 50 * round));
    const [meshIds, layers] = [4, 3].map((choices) => ids.map(() => random.index(choices)));
    rig.remove(ids.map((id) => id + 1));
    rig.update({ ids, matrices: randomMatrices64(random, ids.length), meshIds, layers });
  }
  for (const _ of sequence(3)) await rig.cull({ view, camera: anyCamera(random) });
  await rig.checkMatrixBuffer();
  rig.expectDecisive();
});
