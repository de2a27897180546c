import { describe, expect, onTestFinished, test } from 'vitest';
import { Allocator } from '../../../src/gpu/allocation.js';
import { carve, whole, createBuffer, type BufferSlice } from '../../../src/gpu/buffers.js';
import { Recording } from '../../../src/gpu/recording.js';
import { UploadArena } from '../../../src/gpu/upload-arena.js';
import { recordSortPass, sortSizes } from '../../../src/gpu/primitives/radix-sort.js';
import { recordScan } from '../../../src/gpu/primitives/scan.js';
import { ScatterUpload } from '../../../src/gpu/primitives/scatter-upload.js';
import { SpatialSort } from '../../../src/gpu/primitives/spatial-sort.js';
import { readBuffer, storageBuffer } from '../../support/buffers.js';
import { sequence } from '../../support/culler-scenes.js';
import { testDevice } from '../../support/device.js';
import { underOtherTuning } from '../../support/other-tuning.js';
import { createRandom, type Random } from '../../support/random.js';
import { meanRunSize, medianCutOrder } from '../../support/runs.js';

/** Submits what `record` records, and reads the range that it returns. */
async function run(
  device: GPUDevice,
  record: (recording: Recording) => BufferSlice,
  tuning = 'own',
) {
  const create = async () => new UploadArena(device);
  const arena = await (tuning === 'own' ? create() : underOtherTuning(device, create));
  onTestFinished(() => arena.clear());
  const recording = new Recording(arena);
  const { buffer, offset, size } = record(recording);
  recording.submit();
  return new Uint32Array(await readBuffer(device, buffer), offset, size / 4);
}

test.each([
  [4, 1],
  [508, 3],
  [516, 2],
  [40_000, 2],
])('the scan sums %d numbers in each of %d rows, seed 1', async (length, rows) => {
  const device = await testDevice();
  const random = createRandom(1);
  const numbers = new Uint32Array(length * rows).map(() => random.index(1000));
  const sums = { buffer: storageBuffer(device, numbers), offset: 0, size: numbers.byteLength };
  let sum = 0;
  const wanted = numbers.map((number, at) => (sum = number + (at % length ? sum : 0)));
  const found = await run(device, (recording) => {
    recordScan(recording, sums, rows);
    return sums;
  });
  expect(found.findIndex((value, at) => value !== wanted[at])).toBe(-1);
});

describe.each(['own', 'other'])('under the %s tuning', (tuning) => {
  test.each([
    [1, 1, 2 ** 32],
    [64, 64, 2 ** 32],
    [65, 65, 3],
    [200, 200, 2 ** 32],
    [4096, 4096, 1],
    [4097, 4097, 5],
    [0, 5000, 2 ** 32],
    [3001, 1_000_000, 2 ** 32],
    [300_001, 300_001, 2 ** 32],
  ])(
    'the sort orders %d of %d keys under %d and keeps ties in order, seed 2',
    async (count, most, limit) => {
      const device = await testDevice();
      const random = createRandom(2);
      const pairs = sequence(count).map((index) => [Math.floor(random.range(0, limit)), index]);
      const space = carve(sortSizes(most), (size) => createBuffer(device, 'test', size));
      // What follows the pairs must stay where it is.
      const after = count < most ? [0, 12345] : [];
      device.queue.writeBuffer(
        space.pairs.buffer,
        space.pairs.offset,
        Uint32Array.from(pairs.flat().concat(after)),
      );
      const found = await run(
        device,
        (recording) => {
          for (const shift of [0, 8, 16, 24])
            recordSortPass(recording, space, most, shift, recording.word(count));
          return space.pairs;
        },
        tuning,
      );
      const wanted = pairs
        .toSorted((a, b) => a[0] - b[0])
        .flat()
        .concat(after);
      expect(wanted.findIndex((value, at) => value !== found[at])).toBe(-1);
    },
  );

  test.each([1, 6, 16, 19])(
    'the scatter writes records of %d words, and no others, seed 4',
    async (words) => {
      const device = await testDevice();
      const random = createRandom(4);
      const wanted = new Uint32Array(1000 * words).map(() => random.index(2 ** 32));
      const records = whole(storageBuffer(device, wanted));
      const indices = sequence(701).map(() => random.index(1000));
      const values = new Uint32Array(indices.length * words).map(() => random.index(2 ** 32));
      indices.forEach((index, at) =>
        wanted.set(values.subarray(at * words, (at + 1) * words), index * words),
      );
      const upload = new ScatterUpload(new Allocator(device).allocate(), 1000, words);
      onTestFinished(() => upload.destroy());
      upload.append(indices, values);
      const found = await run(
        device,
        (recording) => {
          upload.scatter(recording, records);
          return records;
        },
        tuning,
      );
      expect(wanted.findIndex((value, at) => value !== found[at])).toBe(-1);
    },
  );
});

describe('runs of the spatial order are near as compact as median cuts make them, seed 3', () => {
  const within = (random: Random, ...sides: number[]) => sides.map((side) => random.range(0, side));
  const SCENES: Record<string, (random: Random, index: number) => number[]> = {
    cube: (random) => within(random, 100, 100, 100),
    ground: (random) => within(random, 4000, 100, 4000),
    wall: (random) => within(random, 0, 300, 1000),
    line: (_, index) => [5, -3, index],
    'far outliers': (random, index) =>
      within(random, 100, 100, 100).map((at) => at * (index % 2000 ? 1 : 1e9)),
    'two towns far apart': (random, index) =>
      within(random, 100, 10, 100).map((at) => at + (index % 2) * 1e5),
    'a tight clump': (random, index) =>
      within(random, 1000, 1000, 1000).map((at) => (index % 4 ? 500 + at / 1000 : at)),
  };

  test.each(Object.keys(SCENES))('for %s', async (name) => {
    const device = await testDevice();
    const random = createRandom(3);
    const points = sequence(32_768).map((index) => SCENES[name](random, index));
    const sort = new SpatialSort(device, points.length);
    const { buffer, offset } = sort.space.points;
    device.queue.writeBuffer(buffer, offset, Float32Array.from(points.flatMap((at) => [...at, 0])));
    const pairs = await run(device, (recording) => {
      sort.start(recording, points.length);
      sort.advance(recording);
      return sort.space.pairs;
    });
    const order = points.map((_, rank) => pairs[2 * rank + 1]);
    expect(new Set(order).size).toBe(points.length);
    const ratio =
      meanRunSize(order.map((index) => points[index])) / meanRunSize(medianCutOrder(points));
    expect(ratio).toBeLessThan(1.35);
  });
});
