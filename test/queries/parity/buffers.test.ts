import { beforeAll, describe, expect, test } from 'vitest';
import { createBoundsService } from 'webgpu-cull';
import type { GpuBoundsService, OutputBuffer } from 'webgpu-cull';
import { useService } from '../../support/backends.js';
import { FILLER, readBuffer, storageBuffer, stridedBuffer } from '../../support/buffers.js';
import { testDevice } from '../../support/device.js';
import {
  checkBounds,
  checkClassify,
  checkCull,
  checkDistances,
  checkPlaneCounts,
  checkUnion,
  modelBoxes,
  seenFrom,
  transformModel,
} from '../../support/oracle.js';
import { createRandom } from '../../support/random.js';
import {
  cube,
  EMPTY_BOX,
  LAYOUTS,
  placement,
  randomBoxes,
  randomBoxes64,
  randomCamera,
  randomMatrices,
  standardCamera,
} from '../../support/scenes.js';
import { checkAllQueries, expectDecisive, PROBE } from '../../support/service-checks.js';

const GUARD_BYTES = 512;

describe.each(['core', 'compatibility'] as const)('on a %s device', (featureLevel) => {
  let device: GPUDevice;
  let service: GpuBoundsService;
  beforeAll(async () => {
    device = await testDevice({ featureLevel });
  });
  useService(
    () => createBoundsService(device),
    (created) => (service = created),
  );

  /** Records a kernel into a buffer of filler. The result reads it, once it is submitted. */
  function recorded(size: number, offset: number, record: (output: OutputBuffer) => void) {
    const filler = new Uint32Array((offset + size + GUARD_BYTES) / 4).fill(FILLER);
    const buffer = storageBuffer(device, filler);
    record({ buffer, offset });
    return async () => {
      const bytes = await readBuffer(device, buffer);
      const words = new Uint32Array(bytes);
      const around = [...words.subarray(0, offset / 4), ...words.subarray((offset + size) / 4)];
      expect(around.filter((word) => word !== FILLER)).toEqual([]);
      return bytes.slice(offset, offset + size);
    };
  }
  const indicesIn = (bytes: ArrayBuffer) => new Uint32Array(bytes, 4, new Uint32Array(bytes)[0]);

  describe("the caller's buffers", () => {
    describe.each(LAYOUTS)('%s', (layout) => {
      test.each([
        [0, 24],
        [4, 24],
        [260, 28],
        [1012, 100],
      ])('boxes at offset %i, stride %i, seed 1', async (offset, stride) => {
        const random = createRandom(1);
        const data = randomBoxes(random, 1001, { layout });
        data.set([NaN, 0, 0, 1, 1, 1, ...EMPTY_BOX], 60);
        const source = stridedBuffer(device, data, { width: 6, offset, stride });
        const boxes = service.createBoxes(source, { layout });
        const model = modelBoxes(data, layout);
        expectDecisive(await checkAllQueries(service, boxes, model, randomCamera(random)));
      });
    });

    test.each([
      [1001, 0, 64],
      [1001, 16, 80],
      [1001, 272, 208],
      [1, 48, 64],
    ])('%i matrices at offset %i, stride %i, seed 2', async (count, offset, stride) => {
      const random = createRandom(2);
      const data = randomBoxes(random, 1001, { spread: 50 });
      const matrices = randomMatrices(random, count, { spread: 20 });
      const world = service.transform(
        service.createBoxes(stridedBuffer(device, data, { width: 6, offset: 12, stride: 36 })),
        stridedBuffer(device, matrices, { width: 16, offset, stride }),
      );
      const model = transformModel(modelBoxes(data), matrices);
      expectDecisive(await checkAllQueries(service, world, model, randomCamera(random)));
    });

    test('boxes and matrices share one buffer, seed 3', async () => {
      const random = createRandom(3);
      const data = randomBoxes(random, 300, { spread: 5 });
      const matrices = randomMatrices(random, 300);
      const records = new Float32Array(24 * 300);
      for (let index = 0; index < 300; index++) {
        records.set(matrices.subarray(16 * index, 16 * index + 16), 24 * index);
        records.set(data.subarray(6 * index, 6 * index + 6), 24 * index + 17);
      }
      const buffer = storageBuffer(device, records);
      const local = service.createBoxes({ buffer, count: 300, offset: 68, stride: 96 });
      const world = service.transform(local, { buffer, stride: 96 });
      checkBounds(transformModel(modelBoxes(data), matrices), await world.read());
    });

    test('a buffer is read at the submit, and outlives its set', async () => {
      const buffer = storageBuffer(device, new Float32Array(cube(50, 0, -10, 1)));
      const boxes = service.createBoxes({ buffer, count: 1 });
      const visible = service.cull(boxes, standardCamera());
      device.queue.writeBuffer(buffer, 0, new Float32Array(cube(0, 0, -10, 1)));
      expect([...(await visible)]).toEqual([0]);
      boxes.destroy();
      await service.union(service.createBoxes(cube(0, 0, 0, 1)));
      expect([...new Float32Array(await readBuffer(device, buffer))]).toEqual(cube(0, 0, -10, 1));
    });
  });

  describe('record', () => {
    test.each([
      [0, 4],
      [1, 0],
      [33, 4],
      [1023, 256],
      [4099, 268],
    ])('each kernel twice in one submit: %i boxes, offset %i, seed 4', async (count, offset) => {
      const random = createRandom(4);
      const data = randomBoxes(random, count, { spread: 40 });
      const boxes = service.createBoxes(data);
      const model = modelBoxes(data);
      const { record } = service;
      const encoder = device.createCommandEncoder();
      const wholeWords = 4 * Math.ceil(count / 4);

      const checks = [1, count].map((matrixCount, turn) => {
        const view = randomCamera(random);
        const point = { ...PROBE, x: 20 * turn };
        const matrices = randomMatrices(random, matrixCount);
        const reads = [
          recorded(wholeWords, offset, (out) => record.classify(encoder, boxes, view, out)),
          recorded(wholeWords, offset, (out) =>
            record.countPlanesOutside(encoder, boxes, view, out),
          ),
          recorded(4 + 4 * count, offset, (out) => record.cull(encoder, boxes, view, out)),
          recorded(4 * count, offset, (out) => record.distanceSq(encoder, boxes, point, out)),
          recorded(24, offset, (out) => record.union(encoder, boxes, out)),
          recorded(24 * count, offset, (out) => record.transform(encoder, boxes, matrices, out)),
        ];
        return async () => {
          const [classes, planeCounts, visible, distances, union, bounds] = await Promise.all(
            reads.map((read) => read()),
          );
          checkClassify(model, view, new Uint8Array(classes, 0, count));
          checkPlaneCounts(model, view, new Uint8Array(planeCounts, 0, count));
          checkCull(model, view, indicesIn(visible));
          checkDistances(model, point, new Float32Array(distances));
          const [min, max] = [0, 12].map((at) => {
            const [x, y, z] = new Float32Array(union, at, 3);
            return { x, y, z };
          });
          checkUnion(model, { min, max });
          checkBounds(transformModel(model, matrices), new Float32Array(bounds));
        };
      });
      device.queue.submit([encoder.finish()]);
      for (const check of checks) await check();
    });

    test('a transform feeds a cull in the same encoder, seed 5', async () => {
      const random = createRandom(5);
      const data = randomBoxes(random, 3000, { spread: 5 });
      data.set([NaN, 0, 0, 1, 1, 1, ...EMPTY_BOX]);
      const matrices = randomMatrices(random, 3000);
      const view = randomCamera(random);
      const middle = { buffer: storageBuffer(device, new Float32Array(6 * 3000 + 5)), offset: 20 };
      const encoder = device.createCommandEncoder();
      const resident = { buffer: storageBuffer(device, matrices) };
      service.record.transform(encoder, service.createBoxes(data), resident, middle);
      const world = service.createBoxes({ ...middle, count: 3000 });
      const read = recorded(4 + 4 * 3000, 8, (out) =>
        service.record.cull(encoder, world, view, out),
      );
      device.queue.submit([encoder.finish()]);
      const model = transformModel(modelBoxes(data), matrices);
      expectDecisive(checkCull(model, view, indicesIn(await read())));
    });

    test('sees a transform and an update made just before it', async () => {
      const local = service.createBoxes([...cube(0, 0, 0, 1), ...cube(90, 0, 0, 1)]);
      local.update(0, [...cube(90, 0, 0, 1), ...cube(0, 0, 0, 1)]);
      const world = service.transform(local, placement(0, 0, -10));
      const encoder = device.createCommandEncoder();
      const view = standardCamera();
      const read = recorded(12, 0, (out) => service.record.cull(encoder, world, view, out));
      device.queue.submit([encoder.finish()]);
      expect([...indicesIn(await read())]).toEqual([1]);
    });

    test('encoders keep their cameras when submitted late and out of order, seed 6', async () => {
      const random = createRandom(6);
      const data = randomBoxes(random, 500);
      const boxes = service.createBoxes(data);
      const frames = [];
      for (let frame = 0; frame < 4; frame++) {
        const view = randomCamera(random);
        const encoder = device.createCommandEncoder();
        const read = recorded(2004, 0, (out) => service.record.cull(encoder, boxes, view, out));
        frames.push({ view, read, commands: encoder.finish() });
        await service.cull(boxes, randomCamera(random));
      }
      for (const { view, read, commands } of frames.toReversed()) {
        device.queue.submit([commands]);
        checkCull(modelBoxes(data), view, indicesIn(await read()));
      }
    });

    test('Float64Array boxes keep their precision, seed 7', async () => {
      const random = createRandom(7);
      const around = { x: 1e8, y: 1e8, z: -1e8 };
      const data = randomBoxes64(random, 2000, { around });
      const boxes = service.createBoxes(data);
      const view = randomCamera(random, around);
      const encoder = device.createCommandEncoder();
      const read = recorded(8004, 0, (out) => service.record.cull(encoder, boxes, view, out));
      device.queue.submit([encoder.finish()]);
      expectDecisive(checkCull(seenFrom(modelBoxes(data), around), view, indicesIn(await read())));
    });
  });
});
