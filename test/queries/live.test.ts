import { describe, expect, onTestFinished, test } from 'vitest';
import { createBoundsService } from 'webgpu-cull';
import { BACKENDS } from '../support/backends.js';
import { readBuffer, storageBuffer } from '../support/buffers.js';
import { facing, sequence, submitCull } from '../support/culler-scenes.js';
import { testDevice } from '../support/device.js';
import { testCuller } from '../support/occlusion-frames.js';
import { createRandom } from '../support/random.js';
import { placement, standardCamera } from '../support/scenes.js';
import { outcomeOf, thrownBy } from '../support/service-checks.js';
import { entry, gridScene, NONE } from '../support/spatial-oracle.js';
import { afterCall } from '../support/watch-device.js';

const AHEAD = [0, 0, 0, 0, 0, -1];
const row = (...depths: number[]) => Float32Array.from(depths.flatMap((z) => placement(0, 0, -z)));

async function scene(capacity = 4) {
  const device = await testDevice();
  const culler = await testCuller(device, capacity);
  const service = await createBoundsService(device);
  onTestFinished(() => service.destroy());
  const boxes = service.createBoxes(culler);
  culler.setInstances({ matrices: row(10, 20, 30) });
  const hits = async () => [...(await service.raycast(boxes, AHEAD, { k: 4 })).indices];
  return { device, culler, service, boxes, hits };
}

test('a query sees the edits made before it, and none made after it', async () => {
  const { device, culler, service, boxes, hits } = await scene();
  const view = culler.createView();
  const answers = [hits()];
  culler.updateInstances({ ids: [0], matrices: row(40) });
  answers.push(hits());
  const moved = service.transform(boxes, placement(0, 0, 0));
  culler.removeInstances([1]);
  submitCull(device, culler, facing(view));
  answers.push(hits());
  void culler.reserve(9);
  culler.updateInstances({ ids: [8], matrices: row(5) });
  answers.push(hits());
  expect(await Promise.all(answers)).toEqual([
    [0, 1, 2, NONE],
    [1, 2, 0, NONE],
    [2, 0, NONE, NONE],
    [8, 2, 0, NONE],
  ]);
  expect([boxes.count, [...(await service.cull(moved, standardCamera()))]]).toEqual([9, [0, 1, 2]]);
});

test('lists through the tree follow edits, and no box is copied', async () => {
  const { device, culler, service, boxes } = await scene(6000);
  const made: string[] = [];
  afterCall(device, 'createBuffer', ({ label }) => made.push(label));
  culler.setInstances({ matrices: row(...sequence(6000, 10)) });
  const near = async () => [...(await service.withinRadius(boxes, [0, 0, 0], 11.5))];
  for (const id of [5000, 4000]) {
    await service.prepare(boxes);
    expect(await near()).toEqual([0, 1, 2]);
    culler.updateInstances({ ids: [id], matrices: row(3) });
    for (const _ of sequence(5)) expect(await near()).toEqual([0, 1, 2, id]);
    culler.removeInstances([id]);
  }
  expect(made.filter((label) => label.includes('boxes'))).toEqual([]);
});

test('f64 instances keep their precision far from the origin', async () => {
  const { culler, service, boxes } = await scene();
  const x = 1e8 + 0.3;
  culler.setInstances({
    matrices: Float64Array.from([0, 3].flatMap((dx) => placement(x + dx, 0, 0))),
  });
  const { indices, distances } = await service.raycast(boxes, [x + 5, 0, 0, -1, 0, 0], { k: 2 });
  expect([...indices]).toEqual([1, 0]);
  expect([...distances]).toEqual([expect.closeTo(1, 3), expect.closeTo(4, 3)]);
  expect([...(await service.containing(boxes, [x + 1.01, 0, 0]))]).toEqual([]);
  expect((await service.union(boxes)).max.x).toBeCloseTo(x + 4, 3);
  const moved = service.transform(boxes, Float64Array.from(placement(-x, 0, 0)));
  expect((await moved.read())[3]).toBeCloseTo(1, 2);
});

describe('recorded queries', () => {
  test('read driven ids as the same encoder leaves them', async () => {
    const { device, culler, service, boxes } = await scene();
    const buffer = storageBuffer(device, row(20));
    const next = storageBuffer(device, row(2, 50));
    culler.drive({ firstId: 1, count: 1, matrices: { buffer } });
    const output = storageBuffer(device, new Uint32Array(20));
    const encoder = device.createCommandEncoder();
    for (const pose of [0, 1]) {
      encoder.copyBufferToBuffer(next, 64 * pose, buffer, 0, 64);
      service.record.raycast(
        encoder,
        boxes,
        AHEAD,
        { buffer: output, offset: 16 * pose },
        { k: 2 },
      );
      service.record.withinRadius(encoder, boxes, [0, 0, 0], 15, {
        buffer: output,
        offset: 32 + 24 * pose,
      });
    }
    device.queue.submit([encoder.finish()]);
    const words = new Uint32Array(await readBuffer(device, output));
    expect([1, 3, 5, 7].map((at) => words[at])).toEqual([1, 0, 0, 2]);
    expect([...words.subarray(8, 11), ...words.subarray(14, 16)]).toEqual([2, 0, 1, 1, 0]);
  });

  test('can be submitted after the culler has grown', async () => {
    const { device, culler, service, boxes, hits } = await scene();
    const output = storageBuffer(device, new Uint32Array([9, 9]));
    const encoder = device.createCommandEncoder();
    service.record.raycast(encoder, boxes, AHEAD, { buffer: output });
    await culler.reserve(100);
    await hits();
    device.queue.submit([encoder.finish()]);
    expect(new Uint32Array(await readBuffer(device, output))[1]).toBe(0);
  });

  test('are right though a cull applies edits before they are submitted', async () => {
    const { device, culler, service, boxes } = await scene(6000);
    culler.setInstances({ matrices: row(...sequence(6000, 10)) });
    const output = storageBuffer(device, new Uint32Array(2));
    const encoder = device.createCommandEncoder();
    service.record.nearest(encoder, boxes, [0, 0, 0], { buffer: output });
    culler.updateInstances({ ids: [5000], matrices: row(3) });
    culler.cull(encoder, [facing(culler.createView())]);
    device.queue.submit([encoder.finish()]);
    expect(new Uint32Array(await readBuffer(device, output))[1]).toBe(5000);
  });
});

test('a destroyed driven buffer fails queries only until it is released', async () => {
  const { device, culler, hits } = await scene();
  const buffer = storageBuffer(device, row(50));
  const driven = culler.drive({ firstId: 0, count: 1, matrices: { buffer } });
  expect(await hits()).toEqual([1, 2, 0, NONE]);
  buffer.destroy();
  const spoilt = [hits(), hits()].map(outcomeOf);
  driven.release();
  driven.release();
  expect(await hits()).toEqual([1, 2, 0, NONE]);
  expect(await Promise.all(spoilt)).toEqual(['gpu-error', 'gpu-error']);
});

test('a waiting query on driven ids does not overwrite instances that are set after it', async () => {
  const { device, culler, hits } = await scene();
  const driven = culler.drive({
    firstId: 0,
    count: 1,
    matrices: { buffer: storageBuffer(device, row(50)) },
  });
  const before = hits();
  driven.release();
  culler.setInstances({ matrices: row(5, 20) });
  expect(await before).toEqual([1, 2, 0, NONE]);
  expect(await hits()).toEqual([0, 1, NONE, NONE]);
});

test('searches that wait for staging find driven ids, wherever a cull has put them', async () => {
  const { device, culler } = await scene(300);
  const service = await createBoundsService(device, { stagingBudget: 256 });
  onTestFinished(() => service.destroy());
  const boxes = service.createBoxes(culler);
  const at = (x: number) =>
    Float32Array.from(sequence(300).flatMap((id) => placement(x, 0, -10 - id)));
  culler.setInstances({ matrices: at(0) });
  const buffer = storageBuffer(device, at(0));
  culler.drive({ firstId: 0, count: 300, matrices: { buffer } });
  const rays = sequence(40).flatMap((ray) => [50 * (ray % 2), 0, 0, 0, 0, -1]);
  const answers = sequence(3).map(() => service.raycast(boxes, rays));
  await Promise.resolve();
  device.queue.writeBuffer(buffer, 0, at(50));
  submitCull(device, culler, facing(culler.createView()));
  for (const { indices } of await Promise.all(answers))
    expect([...indices.slice(0, 2).sort()]).toEqual([0, NONE]);
});

test('destroying the culler rejects the queries on its set, and spares the others', async () => {
  const { culler, service, boxes, hits } = await scene();
  const copy = service.transform(boxes, placement(0, 0, 0));
  const pending = [hits(), service.union(boxes), service.cull(copy, standardCamera())].map(
    outcomeOf,
  );
  culler.destroy();
  expect((await Promise.all(pending)).slice(0, 2)).toEqual(['destroyed', 'destroyed']);
  expect([...(await service.cull(copy, standardCamera()))]).toEqual([0, 1, 2]);
  for (const call of [
    () => service.union(boxes),
    () => boxes.read(),
    () => service.createBoxes(culler),
  ])
    expect(thrownBy(call).code).toBe('destroyed');
  boxes.destroy();
});

test('destroying the set or the service spares the culler', async () => {
  const { device, culler, service, boxes, hits } = await scene();
  const last = hits();
  boxes.destroy();
  culler.removeInstances([0]);
  const view = culler.createView();
  submitCull(device, culler, facing(view));
  expect(await last).toEqual([0, 1, 2, NONE]);
  service.createBoxes(culler);
  service.destroy();
  culler.removeInstances([1]);
  submitCull(device, culler, facing(view));
  expect([...(await view.readVisible())]).toEqual([2]);
});

describe.each(BACKENDS)('raycast with k on the $name back end', ({ create }) => {
  test.each([2, 32])('finds the %d nearest, ties by index, seed 143', async (k) => {
    const service = await create();
    onTestFinished(() => service.destroy());
    const boxes = gridScene('mixed', 3000, 143);
    const random = createRandom(143);
    // Along an axis, every distance is a whole number.
    const rays = sequence(30).map((ray) => [
      ...sequence(3).map(() => random.index(300) - 150),
      ...sequence(3).map((axis) => (axis === ray % 3 ? (ray % 2) * 4 - 2 : 0)),
    ]);
    const set = service.createBoxes(boxes.flat());
    for (const maxDistance of [Infinity, 20]) {
      const expected = rays.flatMap((ray) => {
        const ranked = boxes
          .map((box, index) => [index, entry(box, ray)])
          .filter(([, distance]) => distance < Infinity && distance <= maxDistance)
          .sort((a, b) => a[1] - b[1]);
        return sequence(k).map((place) => ranked[place] ?? [NONE, Infinity]);
      });
      const { indices, distances } = await service.raycast(set, rays.flat(), { k, maxDistance });
      expect([...indices].map((index, at) => [index, distances[at]])).toEqual(expected);
      expect(new Set(indices).size).toBeGreaterThan(10);
    }
    expect(thrownBy(() => service.raycast(set, AHEAD, { k: 33 })).message).toContain('options.k');
  });
});
