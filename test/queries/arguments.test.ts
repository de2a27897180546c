import { beforeAll, describe, expect, test } from 'vitest';
import { createBoundsService } from 'webgpu-cull';
import { BACKENDS, gpuService, useService } from '../support/backends.js';
import { testDevice } from '../support/device.js';
import { checkBounds, modelBoxes } from '../support/oracle.js';
import { cube, ORIGIN, placement, standardCamera } from '../support/scenes.js';
import { thrownBy } from '../support/service-checks.js';

const DATA = new Float32Array([cube(0, 0, -10, 1), cube(0, 0, 10, 1), cube(1, 0, -9, 1)].flat());
const IDENTITY = placement(0, 0, 0);
const view = standardCamera();
const withFirstPlane = (plane) => ({ planes: [plane, ...view.planes.slice(1)] });
const NAN_NORMAL = withFirstPlane({ normal: { x: NaN, y: 0, z: 1 }, offset: 0 });
const NAN_OFFSET = withFirstPlane({ normal: { x: 0, y: 0, z: 1 }, offset: NaN });

function expectInvalid(call, named) {
  const error = thrownBy(call);
  expect(error.code).toBe('invalid-argument');
  expect(error.message).toMatch(named);
}

describe.each(BACKENDS)('$name', ({ create }) => {
  let service, other, boxes;
  useService(create, (created) => (boxes = (service = created).createBoxes(DATA)));
  useService(create, (created) => (other = created));

  const queries = (set, options?) => [
    () => service.classify(set, view, options),
    () => service.countPlanesOutside(set, view, options),
    () => service.cull(set, view, options),
    () => service.distanceSq(set, ORIGIN, options),
    () => service.union(set, options),
  ];
  const transformInto = (into) => service.transform(boxes, IDENTITY, { into });

  test.each([
    ['seven numbers for boxes', () => service.createBoxes(new Float32Array(7)), /data.*7/],
    ['no boxes', () => service.createBoxes(null), /data/],
    ['a string for boxes', () => service.createBoxes('abcdef'), /data/],
    ['an unknown layout', () => service.createBoxes(DATA, { layout: 'obb' }), /layout.*obb/],
    ['a misspelt option', () => service.createBoxes(DATA, { layuot: 'min-max' }), /layuot/],
    ['two matrices', () => service.transform(boxes, new Float32Array(32)), /matrices.*32.*48/],
    ['no matrices', () => service.transform(boxes), /matrices/],
    ['a transform option', () => service.transform(boxes, IDENTITY, { onto: boxes }), /onto/],
    ['into a plain object', () => transformInto({ count: 3 }), /into/],
    [
      'into another count',
      () => transformInto(service.transform(service.createBoxes(cube(0, 0, 0, 1)), IDENTITY)),
      /into/,
    ],
    [
      'into a foreign set',
      () => transformInto(other.transform(other.createBoxes(DATA), IDENTITY)),
      /into/,
    ],
    ['an update past the end', () => boxes.update(2, new Float32Array(12)), /firstIndex|data/],
    ['an update before the start', () => boxes.update(-1, new Float32Array(6)), /firstIndex.*-1/],
    ['an update between boxes', () => boxes.update(0.5, new Float32Array(6)), /firstIndex.*0\.5/],
    ['an update of part of a box', () => boxes.update(0, new Float32Array(8)), /data.*8/],
    ['a NaN normal', () => service.cull(boxes, NAN_NORMAL), /frustum/],
    ['a NaN offset', () => service.classify(boxes, NAN_OFFSET), /frustum/],
    ['five planes', () => service.cull(boxes, { planes: view.planes.slice(1) }), /frustum/],
    ['a null plane', () => service.cull(boxes, withFirstPlane(null)), /frustum/],
    ['a matrix for a frustum', () => service.countPlanesOutside(boxes, IDENTITY), /frustum/],
    ['no frustum', () => service.cull(boxes), /frustum/],
    ['a NaN point', () => service.distanceSq(boxes, { x: 0, y: NaN, z: 0 }), /point/],
    ['two numbers for a point', () => service.distanceSq(boxes, [0, 0]), /point/],
    ['a NaN origin', () => boxes.read({ origin: { x: NaN, y: 0, z: 0 } }), /origin/],
    ['a read option', () => boxes.read({ orgin: ORIGIN }), /orgin/],
    ['a controller', () => service.union(boxes, { signal: new AbortController() }), /signal/],
  ])('%s throws at the call and changes nothing', async (_, call, named) => {
    expectInvalid(call, named);
    checkBounds(modelBoxes(DATA), await boxes.read());
  });

  test('every query names an unknown option', () => {
    for (const query of queries(boxes, { singal: undefined, kye: 1 })) {
      expectInvalid(query, /singal|kye/);
    }
  });

  test('every query refuses what is not a set of this service', () => {
    for (const set of [other.createBoxes(DATA), DATA, { count: 3 }, undefined]) {
      for (const query of queries(set)) expectInvalid(query, /boxes/);
      expectInvalid(() => service.transform(set, IDENTITY), /boxes/);
    }
  });

  test('a destroyed set throws wherever it is used', () => {
    const set = service.transform(boxes, IDENTITY);
    set.destroy();
    set.destroy();
    for (const call of [
      ...queries(set),
      () => set.read(),
      () => set.update(0, DATA),
      () => service.transform(set, IDENTITY),
      () => transformInto(set),
    ]) {
      expect(thrownBy(call).code).toBe('destroyed');
    }
  });

  test('a call that throws does not replace the request with its key', async () => {
    const waiting = service.cull(boxes, view, { key: 'camera' });
    expectInvalid(() => service.cull(boxes, NAN_NORMAL, { key: 'camera' }), /frustum/);
    expect([...(await waiting)]).toEqual([0, 2]);
  });
});

describe("the caller's GPU objects", () => {
  let device, service, boxes;
  beforeAll(async () => {
    device = await testDevice();
  });
  useService(gpuService, (created) => (boxes = (service = created).createBoxes(DATA)));

  const storage = (size) => device.createBuffer({ size, usage: GPUBufferUsage.STORAGE });
  const vertices = () => device.createBuffer({ size: 1024, usage: GPUBufferUsage.VERTEX });
  const wrap = (fields) => service.createBoxes({ buffer: storage(1024), count: 3, ...fields });
  const moveBy = (fields) => service.transform(boxes, { buffer: storage(1024), ...fields });

  test.each([
    ['boxes without STORAGE usage', () => wrap({ buffer: vertices() }), /STORAGE/],
    ['boxes in no buffer', () => wrap({ buffer: {} }), /buffer/],
    ['boxes with no count', () => wrap({ count: undefined }), /count/],
    ['a negative count', () => wrap({ count: -1 }), /count.*-1/],
    ['boxes past the end', () => wrap({ buffer: storage(72), offset: 4 }), /72|76/],
    ['a box offset of 2', () => wrap({ offset: 2 }), /offset.*2/],
    ['a box stride of 26', () => wrap({ stride: 26 }), /stride.*26/],
    ['a box stride of 20', () => wrap({ stride: 20 }), /stride.*20/],
    ['a misspelt field', () => wrap({ strid: 32 }), /strid/],
    ['matrices without STORAGE usage', () => moveBy({ buffer: vertices() }), /STORAGE/],
    ['matrices past the end', () => moveBy({ buffer: storage(176) }), /176|192/],
    ['a matrix offset of 4', () => moveBy({ offset: 4 }), /offset.*4/],
    ['a matrix stride of 48', () => moveBy({ stride: 48 }), /stride.*48/],
    ['two matrices for three boxes', () => moveBy({ count: 2 }), /count.*2/],
  ])('%s throws at the call', (_, call, named) => expectInvalid(call, named));

  test.each([
    ['classify', [view], 4],
    ['countPlanesOutside', [view], 4],
    ['cull', [view], 16],
    ['distanceSq', [ORIGIN], 12],
    ['union', [], 24],
    ['transform', [IDENTITY], 72],
  ])('record.%s refuses a bad output and leaves the encoder usable', (kernel, inputs, size) => {
    const encoder = device.createCommandEncoder();
    const record = (output) => service.record[kernel](encoder, boxes, ...inputs, output);
    expectInvalid(() => record({ buffer: storage(size), offset: 4 }), /output/);
    expectInvalid(() => record({ buffer: storage(1024), offset: 2 }), /offset.*2/);
    expectInvalid(() => record({ buffer: vertices() }), /STORAGE/);
    expectInvalid(() => record(undefined), /output/);
    const buffer = storage(size);
    expectInvalid(() => service.record[kernel](device, boxes, ...inputs, { buffer }), /encoder/);
    record({ buffer });
    device.queue.submit([encoder.finish()]);
  });

  test('more boxes than the largest buffer holds are refused', () => {
    const data = new Float32Array(6 * Math.ceil(device.limits.maxBufferSize / 24 + 1));
    const error = thrownBy(() => service.createBoxes(data));
    expect(error.code).toBe('limit-exceeded');
    expect(error.message).toMatch(/maxBufferSize/);
  });

  test('record refuses an output in the buffer that it reads', () => {
    const buffer = storage(1024);
    const encoder = device.createCommandEncoder();
    const output = { buffer, offset: 512 };
    expectInvalid(() => service.record.cull(encoder, wrap({ buffer }), view, output), /output/);
    expectInvalid(() => service.record.transform(encoder, boxes, { buffer }, output), /output/);
  });

  test.each([
    ['no device', () => createBoundsService(undefined), /device/],
    ['a promise of a device', () => createBoundsService(testDevice()), /device/],
    ['a budget of zero', () => createBoundsService(device, { stagingBudget: 0 }), /stagingBudget/],
    ['a NaN budget', () => createBoundsService(device, { stagingBudget: NaN }), /stagingBudget/],
    ['an unknown option', () => createBoundsService(device, { budget: 1 }), /budget/],
  ])('createBoundsService refuses %s', async (_, call, named) => {
    await expect((async () => call())()).rejects.toMatchObject({
      code: 'invalid-argument',
      message: expect.stringMatching(named),
    });
  });
});
