import { expect, onTestFinished, test } from 'vitest';
import { createCuller, type View } from 'webgpu-cull';
import { readBuffer, storageBuffer } from '../support/buffers.js';
import { camera } from '../support/cameras.js';
import {
  facing,
  idsByDraw,
  mesh,
  readDraws,
  sequence,
  submitCull,
} from '../support/culler-scenes.js';
import { testDevice } from '../support/device.js';
import { placement } from '../support/scenes.js';
import { afterCall } from '../support/watch-device.js';

/** Instance `id` is seen by `cameraAt(id)` alone. */
const spot = (id: number) => placement(100 * id, 0, -10);
const cameraAt = (id: number) => camera({ eye: [100 * id, 0, 0] });
const visibleIn = async (view: View) => [...(await view.readVisible())];

async function row(capacity = 8, meshCount = 1, given?: GPUDevice) {
  const device = given ?? (await testDevice());
  const meshes = sequence(meshCount).map(() => mesh());
  const culler = await createCuller(device, { capacity, meshes });
  onTestFinished(() => culler.destroy());
  const matrices = new Float32Array(sequence(4).flatMap(spot));
  culler.setInstances({ matrices, meshIds: sequence(4).map((id) => id % meshCount) });
  const view = culler.createView();
  const cullAt = (id: number) => submitCull(device, culler, facing(view, cameraAt(id)));
  const abandonAt = (id: number) =>
    culler.cull(device.createCommandEncoder(), [facing(view, cameraAt(id))]);
  return { device, culler, view, cullAt, abandonAt };
}

const crowdInto = (meshId: number, count: number) => ({
  ids: sequence(count, 4),
  matrices: new Float32Array(sequence(count).flatMap(() => spot(9))),
  meshIds: Array(count).fill(meshId),
});

test('a view draws nothing before its first cull', async () => {
  const { device, view } = await row();
  expect(await view.readStats()).toMatchObject({ frame: 0, tested: 0, visible: 0, overflow: 0 });
  expect([await visibleIn(view), await idsByDraw(device, view)]).toEqual([[], [[]]]);
});

test('reads that are not awaited agree with the frame that they name', async () => {
  const { view, cullAt } = await row();
  const reads = [0, 1, 7, 3].map((id) => {
    cullAt(id);
    return Promise.all([view.readStats(), visibleIn(view)]);
  });
  for (const [stats, visible] of await Promise.all(reads)) {
    // A read may be served by a later cull, which its frame then names.
    expect(visible).toEqual([[0], [1], [], [3]][stats.frame - 1]);
    expect(stats.visible).toBe(visible.length);
  }
});

test('stats carry their frame, and a GPU time only with timestamps', async () => {
  const timed = await testDevice({ requiredFeatures: ['timestamp-query'] });
  for (const device of [timed, await testDevice()]) {
    const { view, cullAt } = await row(8, 1, device);
    for (const frame of [1, 2, 3]) {
      cullAt(frame);
      const { gpuMilliseconds, ...counts } = await view.readStats();
      const rejected = { frustum: 3, layers: 0, distance: 0, size: 0, occlusion: 0 };
      const seen = { tested: 4, visible: 1, visibleByLod: [1], late: 0, overflow: 0, invalid: 0 };
      expect(counts).toEqual({ frame, rejected, ...seen });
      if (device === timed) expect(gpuMilliseconds).toBeGreaterThanOrEqual(0);
      else expect(gpuMilliseconds).toBeUndefined();
    }
  }
});

test.each([
  { timing: undefined, resolves: 1 },
  { timing: false, resolves: 0 },
])('with timing: $timing, a cull of three views resolves $resolves times', async (given) => {
  const device = await testDevice({ requiredFeatures: ['timestamp-query'] });
  const culler = await createCuller(device, { capacity: 8, meshes: [], timing: given.timing });
  const views = sequence(3).map(() => culler.createView());
  const encoder = device.createCommandEncoder();
  let resolves = 0;
  afterCall(encoder, 'resolveQuerySet', () => resolves++);
  culler.cull(
    encoder,
    views.map((view) => facing(view, cameraAt(0))),
  );
  device.queue.submit([encoder.finish()]);
  const stats = await Promise.all(views.map((view) => view.readStats()));
  const [time, ...others] = stats.map(({ gpuMilliseconds }) => gpuMilliseconds);
  expect([resolves, time !== undefined]).toEqual([given.resolves, given.resolves > 0]);
  expect(others).toEqual([time, time]);
  culler.destroy();
});

test.each([2, 300])('%d culls before one submit each see their own camera', async (count) => {
  const { device, culler, view } = await row();
  const copies = storageBuffer(device, new Uint32Array(count).fill(99));
  const encoder = device.createCommandEncoder();
  for (const index of sequence(count)) {
    culler.cull(encoder, [facing(view, cameraAt(index % 4))]);
    const { buffer, offset } = view.draws[0].ids;
    encoder.copyBufferToBuffer(buffer, offset, copies, 4 * index, 4);
    // Time may pass between recording and submitting.
    if (index === 0) await view.readStats();
  }
  device.queue.submit([encoder.finish()]);
  const seen = new Uint32Array(await readBuffer(device, copies));
  expect([...seen]).toEqual(sequence(count).map((index) => index % 4));
});

test('encoders may be submitted in another order than they were recorded', async () => {
  const { device, culler, view, cullAt } = await row();
  const early = device.createCommandEncoder();
  culler.cull(early, [facing(view, cameraAt(1))]);
  for (const _ of sequence(4)) {
    cullAt(2);
    expect(await visibleIn(view)).toEqual([2]);
  }
  device.queue.submit([early.finish()]);
  expect([await visibleIn(view), (await view.readStats()).frame]).toEqual([[1], 1]);
});

test('an abandoned encoder loses no edit, and changes no result', async () => {
  const { culler, view, cullAt, abandonAt } = await row();
  cullAt(1);
  culler.updateInstances({ ids: [3, 6], matrices: [...spot(2), ...spot(2)] });
  culler.removeInstances([2]);
  abandonAt(0);
  expect([await visibleIn(view), (await view.readStats()).frame]).toEqual([[1], 1]);
  cullAt(2);
  expect([await visibleIn(view), (await view.readStats()).frame]).toEqual([[3, 6], 3]);
});

test('the last submitted cull can be read after an edit moves the draws', async () => {
  const { culler, view, cullAt, abandonAt } = await row(30_000, 4);
  cullAt(3);
  culler.updateInstances(crowdInto(0, 25_000));
  expect(await visibleIn(view), 'after the edit').toEqual([3]);
  abandonAt(0);
  expect(await visibleIn(view), 'after a cull that is not submitted').toEqual([3]);
});

test('draws keep their buffers, and their offsets until drawsVersion rises', async () => {
  const { device, culler, view, cullAt } = await row(30_000, 4);
  const { draws, drawsVersion } = view;
  const ranges = () => view.draws.flatMap(({ args, ids, instances }) => [args, ids, instances]);
  const layout = () => ranges().map(({ offset, size }) => [offset, size]);
  const buffers = ranges().map(({ buffer }) => buffer);
  const before = layout();
  culler.updateInstances(crowdInto(1, 10));
  culler.removeInstances([2]);
  cullAt(9);
  expect([view.drawsVersion, layout()]).toEqual([drawsVersion, before]);

  culler.updateInstances(crowdInto(1, 29_996));
  expect(view.drawsVersion).toBeGreaterThan(drawsVersion);
  expect(layout()).not.toEqual(before);
  expect(view.draws).toBe(draws);
  expect(ranges().every(({ buffer }, index) => buffer === buffers[index])).toBe(true);
  for (const { ids } of draws) expect(ids.offset % 256).toBe(0);
  cullAt(9);
  expect((await idsByDraw(device, view)).map((ids) => ids.length)).toEqual([0, 29_996, 0, 0]);
});

test("a cull sees what the same encoder wrote to the caller's matrices", async () => {
  const { device, culler, view } = await row();
  const buffer = storageBuffer(device, new Float32Array([...spot(5), ...spot(6)]));
  const next = storageBuffer(device, new Float32Array(spot(0)));
  culler.setInstances({ matrices: { buffer, count: 2 } });
  const encoder = device.createCommandEncoder();
  encoder.copyBufferToBuffer(next, 0, buffer, 64, 64);
  culler.cull(encoder, [facing(view)]);
  device.queue.submit([encoder.finish()]);
  expect(await visibleIn(view)).toEqual([1]);
});

test('one culler can change between f32, f64 and direct matrices', async () => {
  const { device, culler, view, cullAt } = await row();
  const gathered = culler.createView({ output: 'matrices', cameraRelative: true });
  const far = 640_000.015625;
  const direct = { buffer: storageBuffer(device, new Float32Array(spot(5))), count: 1 };
  const steps = [
    [far, new Float64Array(spot(far))],
    [5, direct],
    [2, new Float32Array(spot(2))],
    [far, spot(far)],
  ] as const;
  for (const [at, matrices] of steps) {
    culler.setInstances({ matrices });
    cullAt(at);
    submitCull(device, culler, facing(gathered, cameraAt(at)));
    expect(await visibleIn(view)).toEqual([0]);
    expect([...(await readDraws(device, gathered))[0].instances]).toEqual(spot(0));
  }
});

test('a far f64 instance can join an f32 scene', async () => {
  const { culler, view, cullAt } = await row();
  cullAt(0);
  const matrices = new Float64Array([11.9, 12.1].flatMap((x) => placement(6.4e7 + x, 0, -10)));
  culler.updateInstances({ ids: [5, 6], matrices });
  cullAt(640_000);
  expect(await visibleIn(view)).toEqual([5]);
  cullAt(3);
  expect(await visibleIn(view)).toEqual([3]);
});

test('arguments may be reused as soon as a call returns', async () => {
  const { device, culler, view } = await row();
  const update = { ids: [5], matrices: new Float32Array(spot(0)), layers: [1] };
  culler.updateInstances(update);
  for (const array of Object.values(update)) array.fill(0);
  const request = facing(view);
  const encoder = device.createCommandEncoder();
  culler.cull(encoder, [request]);
  (request.viewMatrix as number[]).fill(NaN);
  device.queue.submit([encoder.finish()]);
  expect(await visibleIn(view)).toEqual([0, 5]);
});

test('a culler with a capacity of 0 draws nothing', async () => {
  const device = await testDevice();
  const culler = await createCuller(device, { capacity: 0, meshes: [mesh()] });
  const view = culler.createView({ output: 'matrices', hysteresis: 0.1 });
  culler.setInstances({ matrices: [] });
  submitCull(device, culler, facing(view));
  expect([await visibleIn(view), (await view.readStats()).frame]).toEqual([[], 1]);
});
