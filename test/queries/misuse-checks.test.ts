import { describe, expect, onTestFinished, test } from 'vitest';
import { BACKENDS, gpuService } from '../support/backends.js';
import { readBuffer, storageBuffer } from '../support/buffers.js';
import { testDevice } from '../support/device.js';
import { cube, placement } from '../support/scenes.js';
import { thrownBy } from '../support/service-checks.js';
import { gatherWarnings, transposed } from '../support/warnings.js';

const BOXES = [...cube(0, 0, 0, 1), ...cube(5, 0, 0, 1)];
const MATRICES = [...placement(0, 0, 0), ...placement(1, 2, 3)];

describe.each(BACKENDS)('$name', ({ create }) => {
  async function scene() {
    const service = await create();
    onTestFinished(() => service.destroy());
    return { service, boxes: service.createBoxes(BOXES) };
  }

  test.each([Array, Float32Array])('points may be numbers in a list (%#)', async (List) => {
    const { service, boxes } = await scene();
    const of = (...numbers: number[]) => (List as typeof Array).from(numbers);
    const results = await Promise.all([
      service.withinRadius(boxes, of(0, 0, 0), 1),
      service.containing(boxes, of(5, 1, 0)),
      service.distanceSq(boxes, of(2, 0, 0)),
    ]);
    expect(results.map((list) => [...list])).toEqual([[0], [1], [1, 4]]);
  });

  test('a list of another length, or with a NaN, is refused by name', async () => {
    const { service, boxes } = await scene();
    const calls = [
      () => service.withinRadius(boxes, [0, 0, 0, 1], 1),
      () => service.distanceSq(boxes, [0, NaN, 0]),
      () => service.containing(boxes, [0, 0]),
      () => service.overlapping(boxes, [0, 0, 0] as never),
    ];
    expect(calls.map((call) => thrownBy(call).message.split(';')[0])).toEqual([
      'point has 4 numbers',
      'point is (0, NaN, 0)',
      'shape has 2 numbers',
      'box is an Array without six numbers',
    ]);
  });

  test('a maxDistance of -0 is one of 0', async () => {
    const { service, boxes } = await scene();
    const { indices } = await service.raycast(boxes, [0, 9, 0, 0, 1, 0], { maxDistance: -0 });
    expect([...indices]).toEqual([0xffffffff]);
  });

  test('row-major matrices get one warning, and data in their bottom row none', async () => {
    const warnings = gatherWarnings();
    const keeper = await scene();
    const slipper = await scene();
    keeper.service.transform(keeper.boxes, MATRICES.with(3, 7).with(19, 8));
    expect(warnings).toEqual([]);
    for (const _ of [0, 1]) slipper.service.transform(slipper.boxes, transposed(MATRICES));
    expect(warnings).toEqual([expect.stringContaining('matrices looks row-major')]);
  });
});

test('recorded calls do the same', async () => {
  const device = await testDevice();
  const service = await gpuService();
  const warnings = gatherWarnings();
  onTestFinished(() => service.destroy());
  const boxes = service.createBoxes(BOXES);
  const buffer = storageBuffer(device, new Uint32Array(32));
  const encoder = device.createCommandEncoder();
  service.record.withinRadius(encoder, boxes, [5, 0, 0], 1, { buffer });
  service.record.distanceSq(encoder, boxes, [2, 0, 0], { buffer, offset: 16 });
  service.record.transform(encoder, boxes, transposed(MATRICES), { buffer, offset: 32 });
  device.queue.submit([encoder.finish()]);
  const bytes = await readBuffer(device, buffer);
  expect([...new Uint32Array(bytes, 0, 2), ...new Float32Array(bytes, 16, 2)]).toEqual([
    1, 1, 1, 4,
  ]);
  expect(warnings).toHaveLength(1);
});
