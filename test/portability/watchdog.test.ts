// @module-tag slow
// A GPU resets if a thread runs for too long. Here each thread's loops stop after a number of
// rounds instead, so that a kernel that needs more gives a wrong answer.
import { describe, expect, test } from 'vitest';
import { createBoundsService } from 'webgpu-cull';
import { readBuffer, storageBuffer } from '../support/buffers.js';
import { facing, sequence, submitCull } from '../support/culler-scenes.js';
import { testCuller } from '../support/occlusion-frames.js';
import { underOtherTuning } from '../support/other-tuning.js';
import { createRandom } from '../support/random.js';
import { deviceRewriting } from '../support/rewritten-shaders.js';
import { placement, standardCamera } from '../support/scenes.js';
import { bruteCull, bruteNearest, checkHits, gridScene } from '../support/spatial-oracle.js';

const ROUNDS = 20_000;
const COUNT = 100_000;

/** Loops with a barrier are left alone: they must stay uniform, and hold other loops that count. */
function withWatchdog(code: string): string {
  const guarded = code.replace(/^( +)(for|while|loop)\b.*\{\r?$/gm, (header, indent, _, at) => {
    const body = code.slice(at, code.indexOf(`\n${indent}}`, at));
    if (/Barrier|finish_probe/.test(body)) return header;
    return `${header} rounds_run++; if rounds_run > ${ROUNDS}u { break; }`;
  });
  return `${guarded}\nvar<private> rounds_run: u32;`;
}

/** What is made on it has the tuning for hardware, where the watchdogs are. */
async function onHardware<T>(create: (device: GPUDevice) => Promise<T>) {
  const device = await deviceRewriting(withWatchdog);
  const made = () => create(device);
  const { isFallbackAdapter } = device.adapterInfo;
  return { device, made: await (isFallbackAdapter ? underOtherTuning(device, made) : made()) };
}

describe('searches that have to visit every box', () => {
  test('recorded, on a buffer whose order is stale, seed 132', async () => {
    const { device, made: service } = await onHardware(createBoundsService);
    const buffer = storageBuffer(device, new Float32Array(6 * COUNT));
    const boxes = service.createBoxes({ buffer, count: COUNT });
    await service.prepare(boxes);
    const scene = gridScene('uniform', COUNT, 132);
    device.queue.writeBuffer(buffer, 0, Float32Array.from(scene.flat()));

    const points = [
      [0, 0, 0],
      [500, 0, 0],
      [17, -60, 3],
    ];
    const rays = [
      [0.5, 0.5, 0.5, 1, 0, 0],
      [0.5, 200, 0.5, 0, -1, 0],
      [0, 200, 0, 0, 1, 0],
    ];
    const output = storageBuffer(device, new Uint32Array(256));
    const encoder = device.createCommandEncoder();
    service.record.nearest(encoder, boxes, points.flat(), { buffer: output }, { k: 32 });
    service.record.raycast(encoder, boxes, rays.flat(), { buffer: output, offset: 768 });
    device.queue.submit([encoder.finish()]);

    const bytes = await readBuffer(device, output);
    const indices = new Uint32Array(bytes).filter((_, at) => at % 2 === 1);
    const values = new Float32Array(bytes).filter((_, at) => at % 2 === 0);
    const found = { indices: indices.slice(0, 96), distancesSq: values.slice(0, 96) };
    expect(found).toEqual(bruteNearest(scene, points, 32));
    checkHits(scene, rays, { indices: indices.slice(96, 99), distances: values.slice(96, 99) });
  });

  test.each([1, 5])('for the %d nearest, from the middle of a shell, seed 133', async (k) => {
    const { made: service } = await onHardware(createBoundsService);
    const random = createRandom(133);
    const scene = sequence(COUNT).map(() => {
      const direction = sequence(3).map(() => random.range(-1, 1));
      const corner = direction.map((part) => Math.round((2000 * part) / Math.hypot(...direction)));
      return [...corner, ...corner];
    });
    const boxes = service.createBoxes(Float32Array.from(scene.flat()));
    const points = [
      [0, 0, 0],
      [1990, 0, 0],
      [1, 0, -1],
    ];
    for (const maxDistance of [Infinity, 1999.2]) {
      expect(await service.nearest(boxes, points.flat(), { k, maxDistance })).toEqual(
        bruteNearest(scene, points, k, maxDistance),
      );
    }
  });
});

test('the other queries, seed 134', async () => {
  const { made: service } = await onHardware(createBoundsService);
  const scene = gridScene('mixed', COUNT, 134);
  const boxes = service.transform(service.createBoxes(scene.flat()), placement(0, 0, 0));
  const expected = bruteCull(scene, true).join();
  for (const isPrepared of [false, true]) {
    if (isPrepared) await service.prepare(boxes);
    expect((await service.cull(boxes, standardCamera(), { exact: true })).join()).toBe(expected);
  }
  expect((await service.union(boxes)).min.x).toBeCloseTo(-120, 2);
});

test('a culler of one mesh, with everything in view', async () => {
  const count = 1_000_000;
  const { device, made: culler } = await onHardware((own) => testCuller(own, count));
  const matrices = new Float32Array(16 * count);
  for (let id = 0; id < count; id++)
    matrices.set(placement(id % 7, id % 11, -20 - (id % 13)), 16 * id);
  culler.setInstances({ matrices });
  const view = culler.createView();
  submitCull(device, culler, facing(view));
  expect((await view.readVisible()).length).toBe(count);
});
