import { expect, test } from 'vitest';
import { aabb, gjk, sphere, vec3, type Aabb, type Vec3 } from '../../src/math/index.js';
import { createRandom } from '../support/random.js';
import { cube, expectClose, expectInvalid, randomVec3, v } from './helpers.js';

const ofBox = (box: Aabb) => (d: Vec3) => aabb.support(box, d);
const ofBall = (center: Vec3, radius: number) => (d: Vec3) => sphere.support({ center, radius }, d);

test('support points of a box and a sphere', () => {
  expect(aabb.support(cube(0, 0, 0, 1), v(-2, 0, 3))).toEqual(v(-1, 1, 1));
  expectClose(ofBall(v(1, 1, 1), 10)(v(0, 3, -4)), v(1, 7, -7));
  expect(ofBall(v(1, 1, 1), 10)(v(0, 0, 0))).toEqual(v(1, 1, 1));
});

test.each([
  [0, 1],
  [1e12, 1],
  [0, 2 ** -80],
])('boxes, sheets, segments and points on a grid at %d, step %d (seed 23)', (origin, step) => {
  const random = createRandom(23);
  const coordinate = () => origin + step * random.index(4);
  const point = () => v(coordinate(), coordinate(), coordinate());
  for (let i = 0; i < 2000; i++) {
    const [a, b] = [0, 1].map(() => aabb.fromPoints([point(), point()]));
    expect(gjk.intersects(ofBox(a), ofBox(b)), `case ${i}`).toBe(aabb.overlaps(a, b));
  }
});

test.each([
  [0, 1e-9],
  [1e8, 1e-4],
])('at %d, a ball touches a ball or a box, and a gap of %d decides (seed 24)', (origin, gap) => {
  const random = createRandom(24);
  const middle = v(origin, origin, origin);
  const box = cube(origin, origin, origin, 0.5);
  for (let i = 0; i < 200; i++) {
    const center = vec3.addScaled(middle, vec3.normalize(randomVec3(random)), random.range(2, 9));
    const toBall = vec3.distance(center, middle) - 1;
    const toBox = Math.sqrt(aabb.distanceSq(box, center));
    for (const shrink of [-gap, 0, gap]) {
      expect(gjk.intersects(ofBall(center, toBall - shrink), ofBall(middle, 1))).toBe(shrink <= 0);
      expect(gjk.intersects(ofBall(center, toBox - shrink), ofBox(box))).toBe(shrink <= 0);
    }
  }
});

test('a callback that describes no shape still ends (seed 25)', () => {
  const random = createRandom(25);
  let calls = 0;
  const erratic = (d: Vec3) => {
    calls++;
    return vec3.add(d, randomVec3(random, 0.5));
  };
  gjk.intersects(erratic, ofBall(v(0, 0, 0), 0));
  expect(calls).toBeLessThanOrEqual(128);
});

test('bad arguments are named', () => {
  const ball = ofBall(v(0, 0, 0), 1);
  expectInvalid(() => gjk.intersects(ball, ofBox(aabb.empty())), /supportB returned/);
  expectInvalid(() => gjk.intersects(cube(0, 0, 0, 1) as never, ball), /supportA.*function/);
});
