import { expect, test } from 'vitest';
import { aabb, quat, transform, vec3, world } from '../../src/math/index.js';
import { createRandom, type Random } from '../support/random.js';
import { corners, cube, expectClose, randomVec3, v } from './helpers.js';

function randomTransform(random: Random, reach = 10) {
  const rotation = quat.normalize({ ...randomVec3(random), w: random.range(-10, 10) });
  return { translation: randomVec3(random, reach), rotation };
}

test('products apply right to left and inverses undo them, seed 1', () => {
  const random = createRandom(1);
  for (let i = 0; i < 200; i++) {
    const a = randomTransform(random);
    const b = randomTransform(random);
    const p = randomVec3(random);
    const product = transform.mul(a, b);
    expectClose(transform.point(product, p), transform.point(a, transform.point(b, p)));
    expectClose(transform.invPoint(a, transform.point(a, p)), p);
    expectClose(transform.invMul(a, product), b);
    expectClose(transform.mul(a, transform.invert(a)), transform.identity());
    expectClose(transform.point(transform.identity(), p), p);
    expect(transform.isValid(product)).toBe(true);
  }
});

test('a rigidly moved box is the bounds of its eight corners, seed 2', () => {
  const random = createRandom(2);
  for (let i = 0; i < 200; i++) {
    const box = aabb.fromPoints([randomVec3(random), randomVec3(random)]);
    const motion = randomTransform(random);
    const moved = corners(box).map((corner) => transform.point(motion, corner));
    expectClose(aabb.transformRigid(box, motion), aabb.fromPoints(moved));
  }
});

test('an empty box stays empty, even where rounding outward would close its gap', () => {
  const inverted = cube(0, 0, 0, -0.25);
  expect(aabb.transformRigid(inverted, transform.identity())).toEqual(aabb.empty());
  expect(world.offsetAabb(inverted, v(1e8, 1e8, 1e8))).toEqual(aabb.empty());
});

test('local detail survives a round trip 1e8 from the origin, seed 3', () => {
  const random = createRandom(3);
  for (let i = 0; i < 200; i++) {
    const far = randomTransform(random, 1e8);
    const local = randomTransform(random);
    const p = randomVec3(random);
    const moved = world.offset(far.translation, p);
    expectClose(world.invTransformPoint(far, world.transformPoint(far, p)), p, 6);
    expectClose(world.invMulTransforms(far, world.mulTransforms(far, local)), local, 6);
    expectClose(world.sub(moved, far.translation), p, 5);
    const middle = world.lerp(far.translation, moved, 0.5);
    expectClose(world.toRelativeTransform(far, middle).translation, vec3.scale(p, -0.5), 5);
  }
});

test('split gives two f32 vectors that keep 48 bits, seed 4', () => {
  const random = createRandom(4);
  for (let i = 0; i < 200; i++) {
    const position = randomVec3(random, 10 ** random.range(-3, 12));
    const { high, low } = world.split(position);
    for (const axis of ['x', 'y', 'z'] as const) {
      expect([...Float32Array.of(high[axis], low[axis])]).toEqual([high[axis], low[axis]]);
      const error = Math.abs(high[axis] + low[axis] - position[axis]);
      expect(error).toBeLessThanOrEqual(Math.abs(position[axis]) * 2 ** -48);
    }
  }
});

test('offsetAabb rounds outward to f32 by less than a step, seed 5', () => {
  const random = createRandom(5);
  for (let i = 0; i < 200; i++) {
    const box = aabb.fromPoints([randomVec3(random), randomVec3(random)]);
    const origin = randomVec3(random, 10 ** random.range(0, 10));
    const moved = world.offsetAabb(box, origin);
    for (const side of ['min', 'max'] as const) {
      for (const axis of ['x', 'y', 'z'] as const) {
        const exact = origin[axis] + box[side][axis];
        const rounded = moved[side][axis];
        const margin = side === 'min' ? exact - rounded : rounded - exact;
        expect(Math.fround(rounded)).toBe(rounded);
        expect(margin).toBeGreaterThanOrEqual(0);
        expect(margin).toBeLessThan(Math.abs(exact) * 2 ** -23);
      }
    }
  }
});
