import { Vector3 } from 'three';
import { expect, test } from 'vitest';
import { scalar, vec3 } from '../../src/math/index.js';
import { createRandom } from '../support/random.js';
import { expectClose, expectInvalid, randomVec3, v } from './helpers.js';

const a = v(1, -2, 3);
const b = v(4, 5, -6);

test('arithmetic works on each component', () => {
  expect(vec3.add(a, b)).toEqual(v(5, 3, -3));
  expect(vec3.sub(a, b)).toEqual(v(-3, -7, 9));
  expect(vec3.mul(a, b)).toEqual(v(4, -10, -18));
  expect(vec3.negate(a)).toEqual(v(-1, 2, -3));
  expect(vec3.addScaled(a, b, 2)).toEqual(v(9, 8, -9));
  expect(vec3.subScaled(a, b, 2)).toEqual(v(-7, -12, 15));
  expect(vec3.blend(a, 2, b, -1)).toEqual(v(-2, -9, 12));
  expect(vec3.lerp(a, b, 0.25)).toEqual(v(1.75, -0.25, 0.75));
  expect(vec3.abs(a)).toEqual(v(1, 2, 3));
  expect(vec3.clamp(b, v(0, 6, -1), v(2, 7, 1))).toEqual(v(2, 6, -1));
});

test('products and lengths agree with three.js, whose vectors pass as they are (seed 1)', () => {
  const random = createRandom(1);
  for (let i = 0; i < 50; i++) {
    const [p, q] = [0, 1].map(() => new Vector3().copy(randomVec3(random)));
    expectClose(vec3.dot(p, q), p.dot(q));
    expectClose(vec3.cross(p, q), p.clone().cross(q).toArray());
    expectClose(vec3.distance(p, q), p.distanceTo(q));
    expectClose(vec3.lengthAndDirection(p), [p.length(), p.clone().normalize().toArray()]);
  }
});

test('a vector too short to have a direction normalises to zero', () => {
  expect(vec3.normalize(v(0, 0, 0))).toEqual(v(0, 0, 0));
  expect(vec3.normalize(v(1e-25, 0, 0))).toEqual(v(0, 0, 0));
  expect(vec3.normalize(v(1e-15, 0, 0))).toEqual(v(1, 0, 0));
});

test.each([v(1, 0, 0), v(0, 1, 0), v(0, 0, -1), a, b])('perpendicular of %o', (direction) => {
  const result = vec3.perpendicular(direction);
  expectClose([vec3.dot(result, direction), vec3.length(result)], [0, 1]);
});

test('zero counts as positive in sign and safeScale', () => {
  expect(vec3.sign(v(0, -2, 3))).toEqual(v(1, -1, 1));
  expect(vec3.safeScale(v(0, -0.001, -5))).toEqual(v(0.01, -0.01, -5));
});

test('predicates draw their lines where they say', () => {
  expect([1.000005, 1.00001].map((x) => vec3.isNormalized(v(x, 0, 0)))).toEqual([true, false]);
  const values = [-(2 ** 40), 2 ** 40 + 1, Infinity, NaN];
  expect(values.map((y) => vec3.isValid(v(0, y, 0)))).toEqual([true, true, false, false]);
  expect(values.map((y) => vec3.isInRange(v(0, y, 0)))).toEqual([true, false, false, false]);
  expect([vec3.equals(a, { ...a }), vec3.equals(a, { ...a, z: 0 })]).toEqual([true, false]);
});

test('fromArray reads at an offset and never past the end', () => {
  expect(vec3.fromArray(Float32Array.of(9, ...vec3.toArray(a)), 1)).toEqual(a);
  expectInvalid(() => vec3.fromArray([1, 2, 3], 1), /array.length is 3; pass at least 4/);
  expectInvalid(() => vec3.fromArray([1, 2, 3], -1), /offset is -1/);
});

test('scalars clamp, and interpolate exactly at both ends', () => {
  expect([-9, 1, 9].map((x) => scalar.clamp(x, -3, 4))).toEqual([-3, 1, 4]);
  expect([0, 1].map((t) => scalar.lerp(1e20, 0.1, t))).toEqual([1e20, 0.1]);
});
