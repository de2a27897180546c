import { expect, test } from 'vitest';
import { aabb, mat4 } from '../../src/math/index.js';
import { createRandom } from '../support/random.js';
import { corners, cube, expectClose, randomAffine, randomVec3, v } from './helpers.js';

const box = { min: v(1, 2, 3), max: v(3, 6, 9) };
const flipped = { min: v(-50, 1, -50), max: v(50, 0.5, 50) };
const withNaN = { min: v(NaN, -50, -50), max: v(50, 50, 50) };

test('measures a box', () => {
  expect(aabb.center(box)).toEqual(v(2, 4, 6));
  expect(aabb.extents(box)).toEqual(v(1, 2, 3));
  expect(aabb.surfaceArea(box)).toBe(88);
  expect(aabb.closestPoint(box, v(0, 4, 11))).toEqual(v(1, 4, 9));
  expect([v(0, 4, 11), v(2, 4, 6)].map((point) => aabb.distanceSq(box, point))).toEqual([5, 0]);
});

test('bounds points and other boxes', () => {
  expect(aabb.fromPoints([v(1, -1, 1), v(-1, 1, -1)], 0.5)).toEqual(cube(0, 0, 0, 1.5));
  expect(aabb.fromPoints([], 1)).toEqual(aabb.empty());
  expect(aabb.union(box, cube(0, 0, 0, 4))).toEqual({ min: v(-4, -4, -4), max: v(4, 6, 9) });
});

test('touching counts as containing and overlapping', () => {
  expect([9, 9.001].map((z) => aabb.containsPoint(box, v(1, 2, z)))).toEqual([true, false]);
  expect([0, 0.001].map((d) => aabb.containsAabb(box, aabb.inflate(box, d)))).toEqual([
    true,
    false,
  ]);
  expect([4, 4.001].map((x) => aabb.overlaps(box, cube(x, 7, 10, 1)))).toEqual([true, false]);
});

test('mirroring keeps min below max', () => {
  const { min, max } = aabb.transform(box, mat4.fromScale(v(-2, 1, 1)));
  expect([min.x, max.x]).toEqual([-6, -2]);
});

test('a transformed box is the bounds of its transformed corners (seed 3)', () => {
  const random = createRandom(3);
  for (let i = 0; i < 100; i++) {
    const local = aabb.fromPoints([randomVec3(random), randomVec3(random)]);
    const matrix = randomAffine(random);
    const moved = corners(local).map((corner) => mat4.transformPoint(matrix, corner));
    expectClose(aabb.transform(local, matrix), aabb.fromPoints(moved));
  }
});

test.each([aabb.empty(), flipped, { ...flipped, min: v(NaN, 1, 0) }])(
  'an empty box stays empty, is neutral in a union and is infinitely far (%#)',
  (empty) => {
    for (const scale of [1, 0, -2, NaN]) {
      expect(aabb.transform(empty, mat4.fromScale(v(scale, scale, scale)))).toEqual(aabb.empty());
    }
    expect(aabb.inflate(empty, 10)).toEqual(aabb.empty());
    expect([aabb.union(box, empty), aabb.union(empty, box)]).toEqual([box, box]);
    expect(aabb.distanceSq(empty, v(0, 0, 0))).toBe(Infinity);
    expect(aabb.surfaceArea(empty)).toBe(0);
    expect(aabb.overlaps(cube(0, 0, 0, 100), empty)).toBe(false);
    expect(aabb.containsAabb(box, empty)).toBe(true);
  },
);

test('a box with a NaN is skipped by union and distance, and never turns valid or empty', () => {
  expect(aabb.union(withNaN, box)).toEqual(box);
  expect(aabb.distanceSq(withNaN, v(0, 0, 0))).toBe(Infinity);
  const moved = aabb.transform(withNaN, mat4.fromScale(v(0, -1, 1)));
  expect([aabb.isValid(moved), aabb.isEmpty(moved)]).toEqual([false, false]);
});

test.each([
  ['a point', cube(0, 0, 0, 0), [true, true, true, true]],
  ['flipped', flipped, [false, true, false, true]],
  ['past 1e9', cube(2e9, 0, 0, 1), [true, false, false, true]],
  ['past 2^40', cube(0, -2e12, 0, 1), [true, false, false, false]],
  ['NaN', withNaN, [false, false, false, false]],
])('valid, bounded, sane and in range: %s', (_, input, expected) => {
  const predicates = [aabb.isValid, aabb.isBounded, aabb.isSane, aabb.isInRange];
  expect(predicates.map((predicate) => predicate(input))).toEqual(expected);
});
