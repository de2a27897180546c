import { expect, onTestFinished, test } from 'vitest';
import { VertexCopier } from '../../src/adapters/gather/vertex-copier.js';
import { readBuffer, storageBuffer } from '../support/buffers.js';
import { testDevice } from '../support/device.js';
import { createRandom } from '../support/random.js';
import { afterCall } from '../support/watch-device.js';

const MIB = 2 ** 20;

test('copies are exact, and no pass has over 2^18 points, seed 5', async () => {
  const device = await testDevice();
  const random = createRandom(5);
  const words = new Uint32Array((17 * MIB) / 4).map(() => random.index(2 ** 32));
  const usage = GPUBufferUsage.VERTEX | GPUBufferUsage.COPY_DST;
  const from = device.createBuffer({ size: words.byteLength, usage });
  device.queue.writeBuffer(from, 0, words);
  const wanted = new Uint32Array((18 * MIB) / 4);
  const to = storageBuffer(device, wanted);
  // The pass ends inside the second, and the last is shorter than a point.
  const copies = [
    { first: 0, end: 100, offset: 0 },
    { first: 12, end: 16 * MIB + 1000, offset: 400 },
    { first: 0, end: 64, offset: 17 * MIB },
    { first: 8, end: 20, offset: 17 * MIB },
  ];
  for (const { first, end, offset } of copies)
    wanted.set(words.subarray(first / 4, end / 4), (offset + first) / 4);

  const encoder = device.createCommandEncoder();
  const points: number[] = [];
  afterCall(encoder, 'beginRenderPass', (pass) => {
    const index = points.push(0) - 1;
    afterCall(pass, 'draw', (_, count) => (points[index] += count));
  });
  const copier = new VertexCopier(device);
  onTestFinished(() => [copier, from, to].forEach((made) => made.destroy()));
  copier.record(
    encoder,
    copies.map((copy) => ({ ...copy, from, to })),
  );
  device.queue.submit([encoder.finish()]);

  const found = new Uint32Array(await readBuffer(device, to));
  expect(wanted.findIndex((word, at) => word !== found[at])).toBe(-1);
  expect(points).toEqual([2 ** 18, 20]);
});
