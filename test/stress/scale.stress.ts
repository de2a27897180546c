import { expect, test } from 'vitest';
import type { GpuBoundsService } from 'webgpu-cull';
import { createRandom } from '../support/random.js';
import { ORIGIN, placement, standardCamera } from '../support/scenes.js';
import { aabb } from '../support/spatial-oracle.js';
import { afterCall } from '../support/watch-device.js';
import { watchedService } from '../support/watched-service.js';
import { MIB, settledMemory } from './memory.js';

/** Ten times the boxes may take this many times as long: caches and other programs add noise. */
const TIME_RATIO = 30;
const NOISE_MILLISECONDS = 20;
const MEMORY_RATIO = 11;

/** Cubes of side 2 at whole numbers, so that every answer is exact in f32. */
function scatter(count: number): Float32Array {
  const random = createRandom(3);
  const data = new Float32Array(6 * count);
  for (let at = 0; at < data.length; at += 6) {
    for (let axis = at; axis < at + 3; axis++) {
      data[axis] = random.index(400) - 200;
      data[axis + 3] = data[axis] + 2;
    }
  }
  return data;
}

/** Brute force, for the standard camera, the origin, and a ray along x from x = -300. */
function answersFor(data: Float32Array) {
  const distances = new Float32Array(data.length / 6);
  const seen: number[] = [];
  const near: number[] = [];
  const holding: number[] = [];
  const inOctant: number[] = [];
  let hit = -1;
  let hitAt = Infinity;
  const gap = (at: number) => Math.max(data[at], -data[at + 3], 0);
  for (let box = 0, at = 0; at < data.length; box++, at += 6) {
    const x = gap(at);
    const y = gap(at + 1);
    const z = gap(at + 2);
    distances[box] = x * x + y * y + z * z;
    if (-data[at + 2] >= Math.max(1, x, y) && -data[at + 5] <= 100) seen.push(box);
    if (distances[box] <= 2500) near.push(box);
    if (distances[box] === 0) holding.push(box);
    if (Math.min(data[at + 3], data[at + 4], data[at + 5]) >= 0) inOctant.push(box);
    if (y + z === 0 && data[at] < hitAt) {
      hit = box;
      hitAt = data[at];
    }
  }
  const closest = near.toSorted((a, b) => distances[a] - distances[b]).slice(0, 8);
  return { distances, seen, near, holding, inOctant, closest, hit };
}

function expectSame(actual: ArrayLike<number>, expected: ArrayLike<number>, tolerance = 0) {
  expect(actual.length).toBe(expected.length);
  for (let i = 0; i < actual.length; i++)
    if (!(Math.abs(actual[i] - expected[i]) <= tolerance))
      throw new Error(`element ${i} is ${actual[i]}, not ${expected[i]}`);
}

function indicesOf(values: Uint8Array, holds: (value: number) => boolean): number[] {
  const found = [];
  for (let i = 0; i < values.length; i++) if (holds(values[i])) found.push(i);
  return found;
}

/** Checks every query, and returns the milliseconds that each took and the main memory held. */
async function runQueries(service: GpuBoundsService, count: number) {
  const data = scatter(count);
  const { distances, seen, near, holding, inOctant, closest, hit } = answersFor(data);
  const before = await settledMemory();
  const times: Record<string, number> = {};
  const timed = async <Result>(name: string, work: () => Result | Promise<Result>) => {
    const start = performance.now();
    const result = await work();
    times[name] = Math.round(performance.now() - start);
    return result;
  };
  const view = standardCamera();
  const boxes = await timed('createBoxes', () => service.createBoxes(data));
  const union = await timed('union', () => service.union(boxes));
  expectSame([union.min.x, union.max.z], [-200, 201], 0.01);
  expectSame(await timed('cull', () => service.cull(boxes, view)), seen);
  const classes = await timed('classify', () => service.classify(boxes, view));
  expectSame(indicesOf(classes, Boolean), seen);
  const planes = await timed('countPlanesOutside', () => service.countPlanesOutside(boxes, view));
  expectSame(
    indicesOf(planes, (behind) => behind === 0),
    seen,
  );
  expectSame(await timed('distanceSq', () => service.distanceSq(boxes, ORIGIN)), distances);
  expectSame(await timed('read', () => boxes.read()), data, 0.01);
  const world = service.transform(boxes, placement(7, 0, 0));
  expect((await timed('transform', () => service.union(world))).min.x).toBeCloseTo(-193, 1);
  world.destroy();
  await timed('prepare', () => service.prepare(boxes));
  expectSame(await timed('cull, prepared', () => service.cull(boxes, view)), seen);
  expectSame(await timed('withinRadius', () => service.withinRadius(boxes, ORIGIN, 50)), near);
  expectSame(await timed('containing', () => service.containing(boxes, ORIGIN)), holding);
  const octant = aabb([0, 0, 0, 300, 300, 300]);
  expectSame(await timed('overlapping', () => service.overlapping(boxes, octant)), inOctant);
  const neighbors = await timed('nearest', () => service.nearest(boxes, [0, 0, 0], { k: 8 }));
  expectSame(neighbors.indices, closest);
  const hits = await timed('raycast', () => service.raycast(boxes, [-300, 0, 0, 1, 0, 0]));
  expectSame(hits.indices, [hit]);
  const heapBytes = (await settledMemory()).heapUsed - before.heapUsed;
  boxes.destroy();
  return { times, heapBytes };
}

/** A first run at a size also compiles shaders. */
async function bestOfTwo(service: GpuBoundsService, count: number) {
  const first = await runQueries(service, count);
  const { times, heapBytes } = await runQueries(service, count);
  for (const name of Object.keys(times)) times[name] = Math.min(times[name], first.times[name]);
  return { times, heapBytes };
}

test('10M boxes take every query on default limits, at a cost linear from 1M, seed 3', async () => {
  const { device, service, watch } = await watchedService();
  expect(device.limits.maxStorageBufferBindingSize).toBe(128 * MIB);
  let peakBytes = 0;
  afterCall(device, 'createBuffer', () => {
    const bytes = [...watch.live].reduce((sum, { size }) => sum + size, 0);
    peakBytes = Math.max(peakBytes, bytes);
  });
  const small = { ...(await bestOfTwo(service, 1e6)), peakBytes };
  const large = { ...(await bestOfTwo(service, 1e7)), peakBytes };
  const [smallRow, largeRow] = [small, large].map((run) => ({
    ...run.times,
    'peak GPU MiB': Math.round(run.peakBytes / MIB),
    'heap KiB': Math.round(run.heapBytes / 1024),
  }));
  const rows = Object.entries(smallRow).map(([name, value]) => [name, value, largeRow[name]]);
  console.table(rows.map(([name, at1M, at10M]) => ({ name, at1M, at10M })));
  for (const [name, time] of Object.entries(large.times))
    expect(time, name).toBeLessThan(TIME_RATIO * (small.times[name] + NOISE_MILLISECONDS));
  expect(large.peakBytes).toBeLessThan(MEMORY_RATIO * small.peakBytes);
  expect(large.heapBytes).toBeLessThan(MEMORY_RATIO * Math.max(small.heapBytes, MIB));
  service.destroy();
  expect(watch.live.size).toBe(0);
});
