// Brute force over boxes of whole numbers. Their sums are exact in f32, so that touching and ties
// have one right answer.
import { expect } from 'vitest';
import type { BoundsService, Boxes, Hits } from 'webgpu-cull';
import { createRandom } from './random.js';
import { EMPTY_BOX, standardCamera } from './scenes.js';

export const NONE = 0xffffffff;
export const SCENES = ['uniform', 'clumped', 'identical', 'mixed'] as const;
const AXES = [0, 1, 2];

export const point = ([x, y, z]: number[]) => ({ x, y, z });
export const aabb = (box: number[]) => ({ min: point(box), max: point(box.slice(3)) });
export const moved = (numbers: number[], by: number) => numbers.map((value) => value + by);

/** Boxes as min then max, with some empty and invalid ones among them. */
export function gridScene(kind: (typeof SCENES)[number], count: number, seed: number): number[][] {
  const random = createRandom(seed);
  return Array.from({ length: count }, (_, index) => {
    if (index % 101 === 0) return index % 2 ? EMPTY_BOX : [-9, 9, -9, 9, -9, 9];
    if (index % 211 === 1) return [-9, -9, -9, 9, index % 2 ? NaN : Infinity, 9];
    if (kind === 'identical') return [-2, -2, -12, 2, 2, -8];
    const min = AXES.map((axis) =>
      kind === 'clumped'
        ? (((index % 7) * (axis + 2)) % 7) * 30 - 90 + random.index(9)
        : random.index(240) - 120,
    );
    const size = kind === 'mixed' && index % 9 === 0 ? 150 : 8;
    return [...min, ...min.map((low) => low + random.index(size))];
  });
}

const isEmpty = (box: number[]) => AXES.some((axis) => box[axis] > box[axis + 3]);
const isUsable = (box: number[]) => box.every(Number.isFinite) && !isEmpty(box);
const gap = (box: number[], axis: number, at: number) =>
  Math.max(box[axis] - at, at - box[axis + 3], 0);
const distanceSq = (box: number[], at: number[]) =>
  gap(box, 0, at[0]) ** 2 + gap(box, 1, at[1]) ** 2 + gap(box, 2, at[2]) ** 2;

export function indicesWhere(items: number[][], holds: (item: number[]) => boolean): number[] {
  return [...items.keys()].filter((index) => holds(items[index]));
}

export const bruteWithin = (boxes: number[][], at: number[], radius: number) =>
  indicesWhere(boxes, (box) => isUsable(box) && distanceSq(box, at) <= radius ** 2);
export const bruteContaining = (boxes: number[][], inner: number[]) =>
  indicesWhere(
    boxes,
    (box) => AXES.every((i) => box[i] <= inner[i] && inner[i + 3] <= box[i + 3]) && isUsable(box),
  );
export const bruteOverlapping = (boxes: number[][], other: number[]) =>
  indicesWhere(
    boxes,
    (box) => AXES.every((i) => box[i] <= other[i + 3] && other[i] <= box[i + 3]) && isUsable(box),
  );

/** For `standardCamera`, which at depth d sees d to each side. Invalid boxes are kept. */
export function bruteCull(boxes: number[][], exact: boolean, far = 100): number[] {
  return indicesWhere(boxes, (box) => {
    if (!isUsable(box)) return !isEmpty(box);
    const depth = exact ? Math.min(-box[2], far) : -box[2];
    return depth >= Math.max(1, gap(box, 0, 0), gap(box, 1, 0)) && -box[5] <= far;
  });
}

export function bruteNearest(boxes: number[][], points: number[][], k: number, limit = Infinity) {
  const usable = indicesWhere(boxes, isUsable);
  const found = points.flatMap((at) => {
    const ranked = usable
      .map((index) => [index, distanceSq(boxes[index], at)])
      .filter(([, value]) => value <= limit ** 2)
      .toSorted((a, b) => a[1] - b[1]);
    return Array.from({ length: k }, (_, place) => ranked[place] ?? [NONE, Infinity]);
  });
  return {
    indices: Uint32Array.from(found, ([index]) => index),
    distancesSq: Float32Array.from(found, ([, value]) => value),
  };
}

/** Equal quotients of whole numbers round alike, so a ray that grazes an edge hits. */
export function entry(box: number[], ray: number[]): number {
  let enter = 0;
  let exit = Infinity;
  for (const axis of AXES) {
    if (ray[axis + 3] === 0) {
      if (gap(box, axis, ray[axis]) > 0) return Infinity;
      continue;
    }
    const low = (box[axis] - ray[axis]) / ray[axis + 3];
    const high = (box[axis + 3] - ray[axis]) / ray[axis + 3];
    enter = Math.max(enter, Math.min(low, high));
    exit = Math.min(exit, Math.max(low, high));
  }
  return enter <= exit && isUsable(box) ? enter * Math.hypot(...ray.slice(3)) : Infinity;
}

export function checkHits(boxes: number[][], rays: number[][], hits: Hits, limit = Infinity) {
  expect([hits.indices.length, hits.distances.length]).toEqual([rays.length, rays.length]);
  rays.forEach((ray, at) => {
    const entries = boxes
      .map((box) => entry(box, ray))
      .map((value) => (value <= limit ? value : Infinity));
    const least = Math.min(...entries);
    const index = hits.indices[at];
    const label = `ray ${ray.join()}`;
    expect(hits.distances[at], label).toBeCloseTo(least, 3);
    if (least === Infinity) expect(index, label).toBe(NONE);
    // An oblique ray can enter two boxes at once through different axes, which round differently.
    else if (least > 0 && ray.slice(3).filter(Boolean).length > 1)
      expect(entries[index], label).toBe(least);
    else expect(index, label).toBe(entries.indexOf(least));
  });
}

/** Makes every query before it first waits. The set holds `boxes` moved by `shift` on each axis. */
export async function checkSpatial(
  service: BoundsService,
  set: Boxes,
  model: number[][],
  shift = 0,
) {
  const boxes = [...model];
  const random = createRandom(boxes.length);
  const usable = boxes.filter(isUsable);
  const target = () => usable[random.index(usable.length)] ?? [0, 0, 0, 1, 1, 1];
  const anywhere = () => AXES.map(() => random.index(300) - 150);
  const points = [anywhere(), anywhere(), target().slice(3), moved(target().slice(0, 3), -3)];
  const rays = Array.from({ length: 12 }, (_, index) => {
    const from = anywhere();
    const to = target().slice(0, 3);
    const along = AXES.map((axis) => (axis === index % 3 ? (index % 2 ? -4 : 4) : 0));
    if (index < 6) return [...to.map((at, axis) => at - along[axis] * index * 3), ...along];
    return [...from, ...to.map((at, axis) => at + (index % 2) - from[axis])];
  });
  const inner = target();
  const corner = inner.slice(3);
  const touching = [...corner, ...moved(corner, 25)];
  const beside = [corner[0] + 3, corner[1] + 4, corner[2]];
  const position = point([shift, shift, shift]);
  const lists = [
    [service.withinRadius(set, point(moved(beside, shift)), 5), bruteWithin(boxes, beside, 5)],
    [service.withinRadius(set, position, 70), bruteWithin(boxes, [0, 0, 0], 70)],
    [
      service.containing(set, point(moved(corner, shift))),
      bruteContaining(boxes, [...corner, ...corner]),
    ],
    [service.containing(set, aabb(moved(inner, shift))), bruteContaining(boxes, inner)],
    [service.overlapping(set, aabb(moved(touching, shift))), bruteOverlapping(boxes, touching)],
    [service.cull(set, standardCamera({ position })), bruteCull(boxes, false)],
    [service.cull(set, standardCamera({ position }), { exact: true }), bruteCull(boxes, true)],
  ] as const;
  const shiftedRays = rays.flatMap((ray) => [...moved(ray.slice(0, 3), shift), ...ray.slice(3)]);
  const [many, close, hits, closeHits] = await Promise.all([
    service.nearest(set, moved(points.flat(), shift), { k: 32 }),
    service.nearest(set, moved(points.flat(), shift), { k: 5, maxDistance: 9 }),
    service.raycast(set, shiftedRays),
    service.raycast(set, shiftedRays, { maxDistance: 24 }),
  ]);
  for (const [at, [list, expected]] of lists.entries())
    expect([...(await list)], `list ${at}`).toEqual(expected);
  expect(many).toEqual(bruteNearest(boxes, points, 32));
  expect(close).toEqual(bruteNearest(boxes, points, 5, 9));
  checkHits(boxes, rays, hits);
  checkHits(boxes, rays, closeHits, 24);
}
