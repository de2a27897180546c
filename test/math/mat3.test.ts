import { Matrix3 } from 'three';
import { expect, test } from 'vitest';
import { mat3, quat, vec3 } from '../../src/math/index.js';
import { createRandom } from '../support/random.js';
import { expectClose, expectInvalid, randomVec3, v } from './helpers.js';

const toThree = (matrix) => new Matrix3().fromArray(matrix);

test('algebra agrees with three.js, and inverses undo it (seed 1)', () => {
  const random = createRandom(1);
  for (let i = 0; i < 100; i++) {
    const [a, b] = [0, 1].map(() => Array.from({ length: 9 }, () => random.range(-3, 3)));
    const p = randomVec3(random);
    expectClose(mat3.mul(a, b), toThree(a).multiply(toThree(b)).elements);
    expectClose(mat3.determinant(a), toThree(a).determinant());
    expectClose(mat3.invertTranspose(a), toThree(a).invert().transpose().elements);
    expectClose(mat3.mul(a, mat3.invert(a)), mat3.identity());
    expectClose(mat3.solve(a, mat3.mulVec3(a, p)), p);
    expectClose(mat3.sub(mat3.add(a, b), b), a);
    expectClose(mat3.abs(mat3.negate(a)), a.map(Math.abs));
  }
});

test('steiner gives the angular momentum of a point mass (seed 2)', () => {
  const random = createRandom(2);
  for (let i = 0; i < 20; i++) {
    const offset = randomVec3(random);
    const spin = randomVec3(random);
    const momentum = vec3.scale(vec3.cross(offset, vec3.cross(spin, offset)), 3);
    expectClose(mat3.mulVec3(mat3.steiner(3, offset), spin), momentum);
  }
});

test('a singular matrix inverts to zero', () => {
  const singular = [1, 2, 3, 2, 4, 6, 0, 1, 0];
  expect(mat3.invert(singular)).toEqual(Array(9).fill(0));
  expect(mat3.solve(singular, v(1, 2, 3))).toEqual(v(0, 0, 0));
});

test('only nine finite numbers are a matrix', () => {
  const padded = new Float32Array(12);
  expect([mat3.identity(), padded, Array(9).fill(NaN)].map(mat3.isValid)).toEqual([
    true,
    false,
    false,
  ]);
  expectInvalid(() => mat3.mul(mat3.identity(), padded), /b has 12 numbers; pass 9/);
  expectInvalid(() => quat.fromMat3(padded), /matrix has 12 numbers/);
});
