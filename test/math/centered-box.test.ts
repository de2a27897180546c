import { expect, test } from 'vitest';
import { aabb, centeredBox, mat4 } from '../../src/math/index.js';
import { createRandom } from '../support/random.js';
import { corners, expectClose, randomAffine, randomVec3, v } from './helpers.js';

const box = { center: v(0, 0, 0), extents: v(1, 2, 1) };

test('measures a box', () => {
  expect(centeredBox.size(box)).toEqual(v(2, 4, 2));
  expect(centeredBox.toAabb(box)).toEqual({ min: v(-1, -2, -1), max: v(1, 2, 1) });
  expect(centeredBox.reach(box, v(0.6, -0.8, 0))).toBeCloseTo(2.2, 12);
  expect([5, 0.5].map((x) => centeredBox.distanceSq(box, v(x, 0, 0)))).toEqual([16, 0]);
  expect(centeredBox.toString(box)).toBe('AABB(Center:(0, 0, 0), Extents:(1, 2, 1))');
});

test('contains what touches it from inside', () => {
  const at = (x: number) => ({ center: v(x, 0, 0), extents: v(0.5, 0.5, 0.5) });
  expect([1, 1.01].map((x) => centeredBox.containsPoint(box, v(x, 2, 0)))).toEqual([true, false]);
  expect([0.5, 0.51].map((x) => centeredBox.containsBox(box, at(x)))).toEqual([true, false]);
});

test('a transformed box is the bounds of its transformed corners (seed 4)', () => {
  const random = createRandom(4);
  for (let i = 0; i < 100; i++) {
    const local = aabb.fromPoints([randomVec3(random), randomVec3(random)]);
    const matrix = randomAffine(random);
    const moved = corners(local).map((corner) => mat4.transformPoint(matrix, corner));
    const world = centeredBox.transform(centeredBox.fromAabb(local), matrix);
    expectClose(centeredBox.toAabb(world), aabb.fromPoints(moved));
  }
});

test('an empty box stays empty', () => {
  expect(centeredBox.toAabb(centeredBox.fromAabb(aabb.empty()))).toEqual(aabb.empty());
  const empty = { center: v(0, 0, 0), extents: v(5, -0.1, 5) };
  expect(centeredBox.isEmpty(centeredBox.transform(empty, mat4.fromScale(v(1, 0, 1))))).toBe(true);
  expect(centeredBox.containsPoint(empty, v(0, 0, 0))).toBe(false);
  expect(centeredBox.distanceSq(empty, v(0, 0, 0))).toBe(Infinity);
});

test('a box with a NaN is invalid and infinitely far, but not empty', () => {
  const bad = { ...box, extents: v(1, NaN, 1) };
  expect([centeredBox.isValid(bad), centeredBox.isEmpty(bad)]).toEqual([false, false]);
  expect(centeredBox.distanceSq(bad, v(0, 0, 0))).toBe(Infinity);
});
