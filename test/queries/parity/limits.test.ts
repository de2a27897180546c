// @module-tag slow
import { describe, expect, test } from 'vitest';
import type { BoundsService, GpuBoundsService } from 'webgpu-cull';
import { BACKENDS, gpuService, useService } from '../../support/backends.js';
import { readBuffer, storageBuffer, stridedBuffer } from '../../support/buffers.js';
import { testDevice } from '../../support/device.js';
import { checkUnion, INSIDE, modelBoxes, OUTSIDE, transformModel } from '../../support/oracle.js';
import { createRandom } from '../../support/random.js';
import {
  cube,
  ORIGIN,
  placement,
  randomBoxes,
  randomCamera,
  randomMatrices,
  standardCamera,
} from '../../support/scenes.js';
import { checkAllQueries, expectDecisive } from '../../support/service-checks.js';

const BINDING_BYTES = 2 ** 27;
const SEEN = cube(0, 0, -10, 1);
const HIDDEN = cube(0, 0, 20, 1);

// A period of 7 shows a piece that starts in the wrong place, as a power of two would not.
const isSeen = (index: number) => index % 7 === 0;

function repeated(pattern: number[][], count: number) {
  const data = new Float32Array(count * pattern[0].length);
  data.set(pattern.flat());
  for (let filled = pattern.flat().length; filled < data.length; filled *= 2) {
    data.copyWithin(filled, 0, filled);
  }
  return data;
}

function expectEach(values: ArrayLike<number>, count: number, holds: (at: number) => boolean) {
  expect(values.length).toBe(count);
  let at = 0;
  while (at < count && holds(at)) at++;
  expect(at, `the first wrong value is ${values[at]}`).toBe(count);
}

function expectEverySeventh(indices: Uint32Array, boxCount: number) {
  expectEach(indices, Math.ceil(boxCount / 7), (at) => indices[at] === 7 * at);
}

describe.each(BACKENDS)('$name', ({ create }) => {
  let service: BoundsService;
  useService(create, (created) => (service = created));

  test('4,194,241 visible boxes, one more than 65,535 groups of 64, are all counted', async () => {
    const count = 4_194_241;
    const boxes = service.createBoxes(repeated([SEEN], count));
    const indices = await service.cull(boxes, standardCamera());
    boxes.destroy();
    expectEach(indices, count, (at) => indices[at] === at);
  });

  test('2,097,153 matrices, one more than a binding holds, each move their box', async () => {
    const count = BINDING_BYTES / 64 + 1;
    const matrices = repeated([placement(0, 0, -10), ...Array(6).fill(placement(0, 0, 20))], count);
    matrices.set(placement(0, 0, 70), 16 * (count - 1));
    const local = service.createBoxes(repeated([cube(0, 0, 0, 1)], count));
    const world = service.transform(local, matrices);
    const [indices, union] = await Promise.all([
      service.cull(world, standardCamera()),
      service.union(world),
    ]);
    local.destroy();
    world.destroy();
    expectEverySeventh(indices, count);
    checkUnion(modelBoxes([...SEEN, ...cube(0, 0, 70, 1)]), union);
  });

  test('every query works on more boxes than a binding holds', async () => {
    const count = 7 * Math.ceil(BINDING_BYTES / 24 / 7) + 700;
    const boxes = service.createBoxes(repeated([SEEN, ...Array(6).fill(HIDDEN)], count));
    const last = cube(0, 0, 70, 1);
    boxes.update(count - 1, last);
    const view = standardCamera();
    const [indices, classes, distances, union] = await Promise.all([
      service.cull(boxes, view),
      service.classify(boxes, view),
      service.distanceSq(boxes, ORIGIN),
      service.union(boxes),
    ]);
    boxes.destroy();
    expectEverySeventh(indices, count);
    expectEach(classes, count, (at) => classes[at] === (isSeen(at) ? INSIDE : OUTSIDE));
    const exact = (at: number) => (at === count - 1 ? 69 : isSeen(at) ? 9 : 19) ** 2;
    expectEach(distances, count, (at) => Math.abs(distances[at] - exact(at)) < 0.1);
    checkUnion(modelBoxes([...SEEN, ...last]), union);
  });
});

describe("the caller's buffers, larger than a binding", () => {
  let service: GpuBoundsService;
  useService(gpuService, (created) => (service = created));

  test('boxes and matrices at wide strides that split in different places, seed 1', async () => {
    const device = await testDevice();
    const random = createRandom(1);
    const count = 9001;
    const data = randomBoxes(random, count, { spread: 50 });
    const matrices = randomMatrices(random, count, { spread: 50 });
    const boxSource = stridedBuffer(device, data, { width: 6, offset: 4, stride: 15_004 });
    const matrixSource = stridedBuffer(device, matrices, { width: 16, offset: 16, stride: 16_016 });
    expect(boxSource.buffer.size).toBeGreaterThan(device.limits.maxStorageBufferBindingSize);

    const local = service.createBoxes(boxSource);
    const model = modelBoxes(data);
    const view = randomCamera(random);
    expectDecisive(await checkAllQueries(service, local, model, view));
    const world = service.transform(local, matrixSource);
    expectDecisive(await checkAllQueries(service, world, transformModel(model, matrices), view));

    const output = storageBuffer(device, new Uint32Array(count + 2));
    const encoder = device.createCommandEncoder();
    service.record.cull(encoder, local, view, { buffer: output, offset: 4 });
    device.queue.submit([encoder.finish()]);
    const words = new Uint32Array(await readBuffer(device, output));
    expect(words.slice(2, 2 + words[1])).toEqual(await service.cull(local, view));
    boxSource.buffer.destroy();
    matrixSource.buffer.destroy();
  });
});
