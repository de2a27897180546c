import { Quaternion, Vector3 } from 'three';
import { expect, test } from 'vitest';
import { mat3, quat, vec3 } from '../../src/math/index.js';
import { createRandom } from '../support/random.js';
import { expectClose, expectInvalid, randomVec3, v } from './helpers.js';

const randomAxis = (random) => vec3.normalize(randomVec3(random));
const randomQuat = (random) => quat.fromAxisAngle(randomAxis(random), random.range(0, 2 * Math.PI));
const toThree = ({ x, y, z, w }) => new Quaternion(x, y, z, w);
const expectSameRotation = (a, b) => expectClose(Math.abs(quat.dot(a, b)), 1, 12);

test('products agree with three.js, and inverses undo them (seed 1)', () => {
  const random = createRandom(1);
  for (let i = 0; i < 100; i++) {
    const a = randomQuat(random);
    const b = randomQuat(random);
    const p = randomVec3(random);
    expectClose(quat.mul(a, b), toThree(a).multiply(toThree(b)).toArray());
    expectClose(quat.rotate(a, p), new Vector3().copy(p).applyQuaternion(toThree(a)).toArray());
    expectClose(quat.invMul(a, quat.mul(a, b)), b);
    expectClose(quat.invRotate(a, quat.rotate(a, p)), p);
    expectSameRotation(quat.nlerp(a, b, 0.5), toThree(a).slerp(toThree(b), 0.5));
    expectSameRotation(quat.fromMat3(mat3.fromQuat(a)), a);
    expect(quat.isValid(a)).toBe(true);
  }
});

test('axis, angle, swing and twist come back (seed 2)', () => {
  const random = createRandom(2);
  for (let i = 0; i < 100; i++) {
    const axis = randomAxis(random);
    const swing = random.range(0, 3);
    const twist = random.range(-3, 3);
    expectClose(quat.toAxisAngle(quat.fromAxisAngle(axis, 2 * swing)), [axis, 2 * swing]);
    const tilt = quat.fromAxisAngle(vec3.normalize(v(axis.x, axis.y, 0)), swing);
    const q = quat.mul(tilt, quat.fromAxisAngle(v(0, 0, 1), twist));
    for (const same of [q, quat.negate(q)]) {
      expectClose([quat.swingAngle(same), quat.twistAngle(same)], [swing, twist]);
    }
  }
});

test.each([10, 1e-3, 1e-5, 1e-7, 0])('between arrives from %d off opposite (seed 3)', (gap) => {
  const random = createRandom(3);
  for (let i = 0; i < 50; i++) {
    const from = randomAxis(random);
    const to = vec3.normalize(vec3.addScaled(vec3.negate(from), randomAxis(random), gap));
    const q = quat.between(from, to);
    expect(quat.isNormalized(q)).toBe(true);
    expectClose([quat.rotate(q, from), vec3.dot(q, from)], [to, 0], 6);
    expectClose(quat.between(from, from), quat.identity());
  }
});

test('degenerate input has a defined result', () => {
  expect(quat.normalize(quat.create(0, 0, 0, 0))).toEqual(quat.identity());
  expect(quat.toAxisAngle(quat.identity())).toEqual({ axis: v(0, 0, 0), angle: 0 });
  for (const w of [0, 2, NaN, Infinity]) expect(quat.isValid(quat.create(0, 0, 0, w))).toBe(false);
});

test('fromArray reads at an offset and refuses to read outside', () => {
  expect(quat.fromArray([9, 1, 2, 3, 4], 1)).toEqual({ x: 1, y: 2, z: 3, w: 4 });
  expectInvalid(() => quat.fromArray([1, 2, 3]), /array.length is 3; pass at least 4/);
  expectInvalid(() => quat.fromArray([1, 2, 3, 4], -1), /offset is -1/);
});
