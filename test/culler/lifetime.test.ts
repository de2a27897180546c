import { describe, expect, test } from 'vitest';
import { createCuller } from 'webgpu-cull';
import { storageBuffer } from '../support/buffers.js';
import { facing, mesh, MIXED_MESHES, sequence, submitCull } from '../support/culler-scenes.js';
import { borrowedDevice, ownDevice } from '../support/device.js';
import { createRandom } from '../support/random.js';
import { placement, randomMatrices } from '../support/scenes.js';
import { outcomeOf, thrownBy } from '../support/service-checks.js';
import { watchDevice } from '../support/watch-device.js';

async function watched(options = { capacity: 4, meshes: [mesh()] }, open = borrowedDevice) {
  const device = await open();
  const watch = watchDevice(device);
  const culler = await createCuller(device, options);
  culler.setInstances({ matrices: placement(0, 0, -10) });
  return { device, watch, culler };
}

describe('GPU memory, seed 30', () => {
  const capacity = 200_000;
  const matrices = randomMatrices(createRandom(30), capacity);
  const meshIds = sequence(capacity).map((id) => id % 16);

  test.each([
    ['uploaded', 1],
    ['uploaded', 3],
    ['direct', 3],
  ])('of %s instances with %d LODs is 48 B, and 5 B a view and LOD', async (source, lods) => {
    const meshes = Array(16).fill(lods === 1 ? mesh() : MIXED_MESHES[0]);
    const { device, watch, culler } = await watched({ capacity, meshes });
    const given = source === 'direct' ? { buffer: storageBuffer(device, matrices) } : matrices;
    culler.setInstances({ matrices: given, meshIds });
    const bytesAnInstance = async (view: ReturnType<typeof culler.createView>) => {
      submitCull(device, culler, facing(view));
      await device.queue.onSubmittedWorkDone();
      const { matrixBuffer } = culler;
      const others = [...watch.live].filter((buffer) => buffer !== matrixBuffer);
      return others.reduce((sum, { size }) => sum + size, 0) / capacity;
    };
    const withOne = await bytesAnInstance(culler.createView());
    const aView = (await bytesAnInstance(culler.createView())) - withOne;
    expect.soft(aView).toBeGreaterThanOrEqual(4 * lods);
    expect.soft(aView).toBeLessThanOrEqual(5 * lods);
    expect.soft(withOne - aView).toBeLessThanOrEqual(48);
  });
});

test('frames leave no growing pile of buffers, submitted or not', async () => {
  const { device, watch, culler } = await watched();
  const view = culler.createView();
  const liveAfter = async (frames: number) => {
    for (const frame of sequence(frames)) {
      culler.updateInstances({ ids: [1], matrices: placement(frame, 0, -10) });
      culler.cull(device.createCommandEncoder(), [facing(view)]);
      submitCull(device, culler, facing(view));
      await view.readStats();
    }
    return [...watch.live].reduce((sum, { size }) => sum + size, 0);
  };
  const early = await liveAfter(20);
  expect(await liveAfter(100)).toBeLessThanOrEqual(2 * early);
});

test('loads share one buffer while they keep coming, and it goes ten culls after the last', async () => {
  const { device, watch, culler } = await watched();
  const view = culler.createView({ output: 'matrices' });
  const loaded = () => [...watch.live].filter(({ label }) => label.endsWith('loaded matrices'));
  const frames = (count: number) =>
    sequence(count).forEach(() => submitCull(device, culler, facing(view)));
  frames(1);
  const used = new Set<GPUBuffer>();
  for (const z of [-10, 10, -10]) {
    culler.setInstances({ matrices: placement(0, 0, z) });
    for (const buffer of loaded()) used.add(buffer);
    frames(5);
  }
  expect(used.size).toBe(1);
  frames(5);
  expect(loaded()).toHaveLength(0);
  expect([...(await view.readVisible())]).toEqual([0]);
});

test("destroy frees every buffer but the caller's, and later calls throw", async () => {
  const { device, watch, culler } = await watched();
  const view = culler.createView({ output: 'matrices', hysteresis: 0.1 });
  submitCull(device, culler, facing(view));
  await view.readVisible();
  const buffer = storageBuffer(device, new Float32Array(64));
  culler.setInstances({ matrices: { buffer } });
  submitCull(device, culler, facing(view));
  culler.destroy();
  culler.destroy();
  view.destroy();
  await device.queue.onSubmittedWorkDone();
  expect([...watch.live].map((live) => live === buffer || live.label)).toEqual([true]);
  const calls = [
    () => culler.setInstances({ matrices: [] }),
    () => culler.updateInstances({ ids: [] }),
    () => culler.removeInstances([0]),
    () => culler.createView(),
    () => culler.matrixBuffer,
    () => submitCull(device, culler, facing(view)),
    () => view.readVisible(),
    () => view.readStats(),
  ];
  expect(calls.map((call) => thrownBy(call).code)).toEqual(calls.map(() => 'destroyed'));
  expect(watch.uncaptured).toEqual([]);
});

test('destroying a view frees its buffers and spares the other views', async () => {
  const { device, watch, culler } = await watched();
  const gone = culler.createView({ output: 'matrices' });
  const kept = culler.createView();
  const follower = culler.createView({ lodFrom: gone });
  submitCull(device, culler, facing(gone), facing(kept));
  const pending = outcomeOf(gone.readVisible());
  gone.destroy();
  expect(['resolved', 'destroyed']).toContain(await pending);
  for (const view of [gone, follower]) {
    expect(thrownBy(() => submitCull(device, culler, facing(view))).code).toBe('destroyed');
  }
  submitCull(device, culler, facing(kept));
  expect([...(await kept.readVisible())]).toEqual([0]);
  const { args, ids, instances } = gone.draws[0];
  expect([args, ids, instances].filter(({ buffer }) => watch.live.has(buffer))).toHaveLength(0);
  expect(watch.uncaptured).toEqual([]);
});

test.each([
  ['device', 'device-lost'],
  ['culler', 'destroyed'],
] as const)('destroying the %s rejects three pending reads', async (victim, code) => {
  const setup = await watched(undefined, victim === 'device' ? ownDevice : undefined);
  const view = setup.culler.createView();
  submitCull(setup.device, setup.culler, facing(view));
  const reads = [view.readVisible(), view.readStats(), view.readVisible()].map(outcomeOf);
  setup[victim].destroy();
  expect(await Promise.all(reads)).toEqual([code, code, code]);
});

test('after the device is lost, culls, reads and new cullers say so', async () => {
  const { device, culler } = await watched(undefined, ownDevice);
  const view = culler.createView();
  device.destroy();
  await device.lost;
  expect(await outcomeOf(view.readStats())).toBe('device-lost');
  expect(thrownBy(() => submitCull(device, culler, facing(view))).code).toBe('device-lost');
  const another = createCuller(device, { capacity: 1, meshes: [mesh()] });
  expect(await outcomeOf(another)).toBe('device-lost');
  culler.destroy();
});

test('a read can be aborted or superseded', async () => {
  const { device, culler } = await watched();
  const view = culler.createView();
  submitCull(device, culler, facing(view));
  const controller = new AbortController();
  const reads = [{ signal: controller.signal }, { key: 1 }, { key: 1 }].map((options) =>
    outcomeOf(view.readStats(options)),
  );
  controller.abort();
  expect(await Promise.all(reads)).toEqual(['aborted', 'superseded', 'resolved']);
});
