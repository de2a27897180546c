import { describe, expect, test } from 'vitest';
import { storageBuffer } from '../support/buffers.js';
import { ownDevice } from '../support/device.js';
import { exhaustMemory } from '../support/exhaust-memory.js';
import { cube, ORIGIN, placement, standardCamera } from '../support/scenes.js';
import { outcomeOf } from '../support/service-checks.js';
import { watchedService } from '../support/watched-service.js';

const SEEN = cube(0, 0, -10, 1);
const view = standardCamera();
const outcomesOf = (...promises: Promise<unknown>[]) => Promise.all(promises.map(outcomeOf));

/** Fails the next allocation with this usage. */
function exhaustMemoryOnce(device: GPUDevice, usage: number) {
  let matches = 0;
  exhaustMemory(device, (descriptor) => (descriptor.usage & usage) !== 0 && matches++ === 0);
}

describe('a validation error', () => {
  test("from a destroyed buffer of the caller's rejects only its own requests", async () => {
    const { device, service } = await watchedService();
    const [alive, dead] = [0, 1].map(() => storageBuffer(device, new Float32Array(SEEN)));
    const uploaded = service.createBoxes(SEEN);
    const broken = service.createBoxes({ buffer: dead, count: 1 });
    const before = service.cull(uploaded, view);
    const failed = outcomesOf(service.cull(broken, view), service.union(broken));
    const beside = service.cull(service.createBoxes({ buffer: alive, count: 1 }), view);
    uploaded.update(0, cube(0, 0, 10, 1));
    const after = service.cull(uploaded, view);
    dead.destroy();
    const results = await Promise.all([before, beside, after]);
    expect(results.map((indices) => [...indices])).toEqual([[0], [0], []]);
    expect(await failed).toEqual(['gpu-error', 'gpu-error']);
    expect([...(await service.cull(uploaded, view))]).toEqual([]);
    expect(service.counters).toMatchObject({ waiting: 0, bytesInFlight: 0 });
  });

  test('in a transform rejects the queries on its result, until it is overwritten', async () => {
    const { device, service } = await watchedService();
    const buffer = storageBuffer(device, new Float32Array(placement(0, 0, 0)));
    buffer.destroy();
    const local = service.createBoxes(SEEN);
    const world = service.transform(local, { buffer });
    const sameTick = await outcomesOf(service.cull(world, view), service.cull(local, view));
    expect(sameTick).toEqual(['gpu-error', 'resolved']);
    const derived = service.transform(world, placement(0, 0, 0));
    expect(await outcomesOf(world.read(), derived.read())).toEqual(['gpu-error', 'gpu-error']);
    service.transform(local, placement(0, 0, 0), { into: world });
    expect([...(await service.cull(world, view))]).toEqual([0]);
  });

  test('never has a query run again once a recorded call has forced a write past it', async () => {
    const { device, service, nextSubmit } = await watchedService();
    const dead = storageBuffer(device, new Float32Array(SEEN));
    const output = { buffer: storageBuffer(device, new Uint32Array(2)) };
    const boxes = service.createBoxes(SEEN);
    dead.destroy();
    const submitted = nextSubmit();
    const before = service.cull(boxes, view);
    const broken = service.cull(service.createBoxes({ buffer: dead, count: 1 }), view);
    await submitted;
    boxes.update(0, cube(0, 0, 10, 1));
    service.record.cull(device.createCommandEncoder(), boxes, view, output);
    // A second run would see the update, which came after the call.
    expect(await outcomesOf(before, broken)).toEqual(['gpu-error', 'gpu-error']);
    expect([...(await service.cull(boxes, view))]).toEqual([]);
  });

  test('from a buffer of another device rejects only its own request', async () => {
    const { service } = await watchedService();
    const buffer = storageBuffer(await ownDevice(), new Float32Array(SEEN));
    const foreign = service.cull(service.createBoxes({ buffer, count: 1 }), view);
    const own = service.cull(service.createBoxes(SEEN), view);
    expect(await outcomesOf(foreign, own)).toEqual(['gpu-error', 'resolved']);
  });

  test("of the caller's own stays in the caller's error scope", async () => {
    const { device, service, nextSubmit } = await watchedService();
    device.pushErrorScope('validation');
    const submitted = nextSubmit();
    const visible = service.cull(service.createBoxes(SEEN), view);
    await submitted;
    device.createBuffer({ size: 4, usage: 0 });
    expect([...(await visible)]).toEqual([0]);
    expect(await device.popErrorScope()).toBeInstanceOf(GPUValidationError);
  });
});

describe('running out of memory', () => {
  test('for a staging buffer rejects the request, and the next one works', async () => {
    const { device, service } = await watchedService();
    const boxes = service.createBoxes(SEEN);
    exhaustMemoryOnce(device, GPUBufferUsage.MAP_READ);
    expect(await outcomeOf(service.cull(boxes, view))).toBe('out-of-memory');
    expect([...(await service.cull(boxes, view))]).toEqual([0]);
    expect(service.counters.bytesInFlight).toBe(0);
  });

  test('for working space rejects the request, and the next one works', async () => {
    const { device, service } = await watchedService();
    const boxes = service.createBoxes(new Float32Array(6 * 100_000));
    exhaustMemoryOnce(device, GPUBufferUsage.STORAGE);
    expect(await outcomeOf(service.distanceSq(boxes, ORIGIN))).toBe('out-of-memory');
    expect(await service.distanceSq(boxes, ORIGIN)).toHaveLength(100_000);
  });

  test('for a set rejects the queries on that set only', async () => {
    const { device, service } = await watchedService();
    const sound = service.createBoxes(SEEN);
    exhaustMemoryOnce(device, GPUBufferUsage.STORAGE);
    const starved = service.createBoxes(SEEN);
    for (let tick = 0; tick < 2; tick++) {
      const outcomes = await outcomesOf(service.cull(starved, view), service.cull(sound, view));
      expect(outcomes).toEqual(['out-of-memory', 'resolved']);
    }
  });
});

describe.each([
  ['losing the device', 'device', 'device-lost'],
  ['destroying the service', 'service', 'destroyed'],
] as const)('%s', (_, victim, code) => {
  test.each([
    ['before the submit', false, 1000],
    ['after the submit', true, 10],
    ['while some wait for room', true, 1000],
    ['part way through a large result', true, 10_000],
  ])('%s rejects all three pending reads', async (_, submit, count) => {
    const setup = await watchedService(
      { stagingBudget: 4096 },
      victim === 'device' ? ownDevice : undefined,
    );
    const boxes = setup.service.createBoxes(new Float32Array(6 * count));
    const submitted = setup.nextSubmit();
    const pending = outcomesOf(...[1, 2, 3].map(() => setup.service.distanceSq(boxes, ORIGIN)));
    if (submit) await submitted;
    setup[victim].destroy();
    expect(await pending).toEqual([code, code, code]);
    expect(setup.service.counters.waiting).toBe(0);
  });
});

test('after the device is lost, every query rejects', async () => {
  const { device, service } = await watchedService({}, ownDevice);
  const boxes = service.createBoxes(SEEN);
  device.destroy();
  await device.lost;
  boxes.update(0, SEEN);
  const outcomes = await outcomesOf(
    service.classify(boxes, view),
    service.cull(service.transform(boxes, placement(0, 0, 0)), view),
    service.union(service.createBoxes(SEEN)),
    boxes.read(),
  );
  expect(outcomes).toEqual(Array(4).fill('device-lost'));
});

test('destroy frees every buffer of the service, and none of the caller', async () => {
  const { device, service, watch } = await watchedService();
  const buffer = storageBuffer(device, new Float32Array(SEEN));
  const world = service.transform(service.createBoxes({ buffer, count: 1 }), placement(0, 0, 0));
  await Promise.all([service.cull(world, view), service.createBoxes(new Float64Array(6)).read()]);
  const pending = outcomeOf(service.union(service.transform(world, placement(1, 2, 3))));
  service.destroy();
  expect(await pending).toBe('destroyed');
  await device.queue.onSubmittedWorkDone();
  expect([...watch.live].map((live) => live === buffer || live.label)).toEqual([true]);
  expect(service.counters).toMatchObject({ waiting: 0, bytesInFlight: 0, poolBytes: 0 });
});
