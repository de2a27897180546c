import type { Worker } from 'node:worker_threads';
import { SphereGeometry } from 'three';
import { expect, onTestFinished, test, vi } from 'vitest';
import { autoLods, type LodProgress } from 'webgpu-cull/lods';
import { createRandom } from '../support/random.js';
import { arraysOf } from './shapes.js';

/** Of `8 * rings` triangles. */
const ball = (rings: number) => arraysOf(new SphereGeometry(1, 4, rings + 1));
const TRIANGLE = [0, 0, 0, 1, 0, 0, 0, 1, 0];
const nextWorker = () => new Promise<Worker>((resolve) => process.once('worker', resolve));

test('the heaviest of those that are asked for together goes first, with seed 1', async () => {
  const random = createRandom(1);
  const sizes = Array.from({ length: 500 }, () => 1 + random.index(12));
  const lods = autoLods();
  const finished: number[] = [];
  await Promise.all(sizes.map((size) => lods.simplify(ball(size)).then(() => finished.push(size))));
  expect(finished).toEqual(sizes.toSorted((a, b) => b - a));
});

test('progress counts triangles, leaves out what is aborted, and starts again after a rest', async () => {
  const reports: LodProgress[] = [];
  const lods = autoLods({ onProgress: (progress) => reports.push(progress) });
  const controller = new AbortController();
  void lods.simplify(ball(5), { signal: controller.signal });
  controller.abort();
  await Promise.all([lods.simplify(ball(1)), lods.simplify(ball(2))]);
  await new Promise((resolve) => setTimeout(resolve, 20));
  await lods.simplify(ball(3));
  expect(reports).toEqual([
    { done: 16, total: 24 },
    { done: 24, total: 24 },
    { done: 24, total: 24 },
  ]);
});

test('an onProgress that throws is logged, and loses no job', async () => {
  const logged = vi.spyOn(console, 'error').mockImplementation(() => {});
  onTestFinished(() => logged.mockRestore());
  const lods = autoLods({
    onProgress() {
      throw new Error('mine');
    },
  });
  await Promise.all([lods.simplify(ball(1)), lods.simplify(ball(2))]);
  expect(logged).toHaveBeenCalledTimes(2);
});

test('a signal aborts before and during the work, and spares the other jobs', async () => {
  const lods = autoLods();
  const aborted = { name: 'AbortError', code: 'aborted', cause: 'why' };
  const early = lods.simplify(ball(1), { signal: AbortSignal.abort('why') });
  await expect(early).rejects.toMatchObject(aborted);

  const controller = new AbortController();
  const late = lods.simplify(ball(9), { signal: controller.signal });
  const other = lods.simplify(ball(2));
  await nextWorker();
  controller.abort('why');
  await expect(late).rejects.toMatchObject(aborted);
  expect((await other).lods[0].parts[0].indexCount).toBe(48);
});

test('a worker that dies rejects its jobs, and the next call starts another', async () => {
  const lods = autoLods();
  const started = nextWorker();
  await lods.simplify(ball(1));
  const worker = await started;
  vi.spyOn(worker, 'postMessage').mockImplementation(() => void worker.terminate());
  await expect(lods.simplify(ball(2))).rejects.toMatchObject({ code: 'out-of-memory' });
  expect((await lods.simplify(ball(2))).lods[0].parts[0].indexCount).toBe(48);
});

test('an idle worker ends', async () => {
  const started = nextWorker();
  await autoLods().simplify(ball(1));
  const worker = await started;
  await vi.waitFor(() => expect(worker.threadId).toBe(-1), 30_000);
});

test.each([
  [{ pixels: 0 }, 'options.pixels is 0'],
  [{ pixels: Infinity }, 'options.pixels is Infinity'],
  [{ pixels: '1' }, "options.pixels is '1'"],
  [{ pixel: 1 }, "unknown option 'pixel'"],
  [{ onProgress: 1 }, 'options.onProgress is 1'],
  [null, 'options is null'],
])('autoLods(%o) throws', (options, message) => {
  const error = { code: 'invalid-argument', message: expect.stringContaining(message) };
  expect(() => autoLods(options as never)).toThrow(expect.objectContaining(error));
});

test.each([
  [{ positions: undefined }, 'geometry.positions is undefined'],
  [{ positions: [1, 2] }, 'geometry.positions has 2 numbers'],
  [{ positions: TRIANGLE.with(4, '0' as never) }, "geometry.positions[4] is '0'"],
  [{ positions: { array: TRIANGLE, size: 2 } }, 'geometry.positions.size is 2'],
  [{ normals: { array: TRIANGLE, size: 3, stride: 2 } }, 'geometry.normals.stride is 2'],
  [{ attributes: [TRIANGLE] }, 'geometry.attributes[0] is an Array'],
  [{ indices: 3 }, 'geometry.indices is 3'],
  [{ index: [0, 1, 2] }, "unknown option 'index'"],
  [{ parts: [] }, 'geometry.parts is an Array'],
  [{ parts: [{ firstIndex: 0, indexCount: 2 }] }, 'use a multiple of 3'],
  [{ parts: [{ firstIndex: 3, indexCount: 3 }] }, 'geometry.parts[0].indexCount is 3'],
])('simplify with %o rejects', async (change, message) => {
  const chain = autoLods().simplify({ positions: TRIANGLE, ...change } as never);
  const error = { code: 'invalid-argument', message: expect.stringContaining(message) };
  await expect(chain).rejects.toMatchObject(error);
});
