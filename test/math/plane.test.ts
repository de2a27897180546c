import { expect, test } from 'vitest';
import { mat4, plane } from '../../src/math/index.js';
import { cube, expectClose, expectInvalid, v } from './helpers.js';

const floor = { normal: v(0, 1, 0), offset: 2 };

test('every way of making a plane gives a unit normal', () => {
  expect(plane.fromPointNormal(v(7, 2, 7), v(0, 5, 0))).toEqual(floor);
  expect(plane.fromCoefficients([0, 4, 0, -8])).toEqual(floor);
  expect(plane.normalize({ normal: v(0, 0.5, 0), offset: 1 })).toEqual(floor);
  expectInvalid(() => plane.fromCoefficients([0, 1, 0]), /coefficients.length is 3/);
});

test('distance is positive in front', () => {
  expect([5, 2, -1].map((y) => plane.signedDistance(floor, v(9, y, 9)))).toEqual([3, 0, -3]);
});

test('a mirror keeps the front in front', () => {
  const mirrored = plane.transform(floor, mat4.fromScale(v(1, -3, 1)));
  expectClose(mirrored, { normal: v(0, -1, 0), offset: 6 });
});

test('touching is in front', () => {
  expect([1, 0.999].map((y) => plane.excludesAabb(floor, cube(0, y, 0, 1)))).toEqual([false, true]);
  expect([3, 2.999].map((y) => plane.includesAabb(floor, cube(0, y, 0, 1)))).toEqual([true, false]);
});

test('a sphere is measured in true distance when the normal is not unit', () => {
  const long = { normal: v(0, 10, 0), offset: 20 };
  const excludes = (y: number) => plane.excludesSphere(long, { center: v(0, y, 0), radius: 1 });
  expect([1, 0.999].map(excludes)).toEqual([false, true]);
});

test('the plane at infinity is valid and has everything in front', () => {
  const infinite = plane.atInfinity();
  expect(plane.isValid(infinite)).toBe(true);
  expect(plane.includesAabb(infinite, cube(0, 0, 0, 1e12))).toBe(true);
  expect(plane.transform(infinite, mat4.fromScale(v(-2, 3, 4)))).toEqual(infinite);
});

test('other zero normals, long normals and NaN are invalid', () => {
  expect(plane.isValid(floor)).toBe(true);
  expect(plane.isValid({ normal: v(0, 0, 0), offset: 0 })).toBe(false);
  expect(plane.isValid({ normal: v(0, 2, 0), offset: 1 })).toBe(false);
  expect(plane.isValid({ ...floor, offset: NaN })).toBe(false);
});
