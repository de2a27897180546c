import { Matrix4, Quaternion, Vector3 } from 'three';
import { describe, expect, test } from 'vitest';
import { mat4 as other } from 'wgpu-matrix';
import { frustum, mat4, plane, vec3 } from '../../src/math/index.js';
import { createRandom } from '../support/random.js';
import { DEPTHS, expectClose, expectInvalid, randomVec3, v, VIEW } from './helpers.js';

const VOLUME = { left: -1, right: 3, bottom: -2, top: 0.5, near: 2, far: 50 };
const RANGES = { 'zero-to-one': [0, 1], 'minus-one-to-one': [-1, 1], reversed: [1, 0] };
const three = (m: number[]) => new Matrix4().fromArray(m);

test('algebra on general matrices agrees with three.js (seed 2)', () => {
  const random = createRandom(2);
  for (let i = 0; i < 50; i++) {
    const [a, b] = [0, 1].map(() => Array.from({ length: 16 }, () => random.range(-2, 2)));
    const point = new Vector3().copy(randomVec3(random));
    expectClose(mat4.mul(a, b), three(a).multiply(three(b)).elements);
    expectClose(mat4.transpose(a), three(a).transpose().elements);
    expectClose(mat4.determinant(a), three(a).determinant());
    expectClose(mat4.invert(a), three(a).invert().elements, 7);
    expectClose(mat4.transformPoint(a, point), point.clone().applyMatrix4(three(a)).toArray(), 7);
  }
});

test('compose scales, then rotates, then translates', () => {
  const rotation = new Quaternion(1, -2, 3, 4).normalize();
  const translation = new Vector3(5, 6, 7);
  const scale = new Vector3(2, -3, 0.5);
  const composed = mat4.compose(translation, rotation, scale);
  expectClose(composed, new Matrix4().compose(translation, rotation, scale).elements);
  const turn = mat4.compose(v(0, 0, 0), rotation, v(1, 1, 1));
  const turnAndScale = mat4.mul(turn, mat4.fromScale(scale));
  expectClose(composed, mat4.mul(mat4.fromTranslation(translation), turnAndScale));
});

test('a direction is not translated', () => {
  expect(mat4.transformDirection(mat4.fromTranslation(v(5, 6, 7)), v(1, 2, 3))).toEqual(v(1, 2, 3));
});

test('a singular matrix inverts to zeros', () => {
  expect(mat4.invert(mat4.fromScale(v(1, 0, 1)))).toEqual(Array(16).fill(0));
});

test('a valid matrix has sixteen finite numbers', () => {
  const matrices = [mat4.identity(), mat4.fromScale(v(1, NaN, 1)), [1, 2, 3]];
  expect(matrices.map(mat4.isValid)).toEqual([true, false, false]);
});

test('views and projections agree with wgpu-matrix', () => {
  const view = { fovY: 1, aspect: 1.5, near: 0.5, far: 40 };
  const sides = [-1, 3, -2, 0.5, 2, 50] as const;
  const lookAt = mat4.lookAt(v(1, 2, 3), v(-4, 0, 1), v(0, 2, 0));
  expectClose(lookAt, other.lookAt([1, 2, 3], [-4, 0, 1], [0, 1, 0]), 5);
  expectClose(mat4.perspective(view), other.perspective(1, 1.5, 0.5, 40), 5);
  const infinite = { ...view, far: Infinity };
  expectClose(mat4.perspective(infinite), other.perspective(1, 1.5, 0.5, Infinity), 5);
  const reversed = mat4.perspective({ ...infinite, depth: 'reversed' });
  expectClose(reversed, other.perspectiveReverseZ(1, 1.5, 0.5), 5);
  expectClose(mat4.perspectiveOffAxis(VOLUME), other.frustum(...sides), 5);
  expectClose(mat4.orthographic(VOLUME), other.ortho(...sides), 5);
});

test('a left-handed view looks down +Z without mirroring', () => {
  const view = mat4.lookAt(v(0, 0, -5), v(0, 0, 0), v(0, 1, 0), 'left');
  expectClose(view, mat4.fromTranslation(v(0, 0, 5)));
});

describe.each(DEPTHS)('with depth %s', (depth) => {
  const [near, far] = RANGES[depth];

  test.each(['right', 'left'] as const)(
    '%s-handed corners reach the clip corners',
    (handedness) => {
      const z = handedness === 'left' ? 1 : -1;
      const view = { ...VOLUME, depth, handedness };
      const offAxis = mat4.perspectiveOffAxis(view);
      const parallel = mat4.orthographic(view);
      const infinite = mat4.perspectiveOffAxis({ ...view, far: Infinity });
      for (const projection of [offAxis, parallel, infinite]) {
        expectClose(mat4.transformPoint(projection, v(-1, -2, 2 * z)), v(-1, -1, near));
      }
      expectClose(mat4.transformPoint(offAxis, v(75, 12.5, 50 * z)), v(1, 1, far));
      expectClose(mat4.transformPoint(parallel, v(3, 0.5, 50 * z)), v(1, 1, far));
      expectClose(mat4.transformPoint(infinite, v(0, 0, 1e12 * z)).z, far);
    },
  );

  test.each([100, Infinity])('an oblique near plane cuts nothing else, far %d', (distance) => {
    const mirror = plane.fromPointNormal(v(0, 0, -5), v(0.3, -0.2, -1));
    const projection = mat4.perspective({ ...VIEW, far: distance, depth });
    const clipped = frustum.fromMatrix(mat4.oblique(projection, mirror, depth), depth);
    expectClose(clipped.planes[0], mirror);
    for (const corner of [v(1, 1, -1), v(-1, 1, -1), v(1, -1, -1), v(-1, -1, -1)]) {
      const point = vec3.scale(corner, 0.999 * Math.min(distance, 1e6));
      expect(frustum.containsPoint(clipped, point)).toBe(true);
    }
  });
});

test('bad arguments are named', () => {
  const up = v(0, 1, 0);
  expectInvalid(() => mat4.mul(mat4.identity(), [1, 2, 3]), /b has 3 numbers/);
  expectInvalid(() => mat4.invert(new Matrix4() as never), /matrix is not an array.*elements/);
  expectInvalid(() => mat4.lookAt(up, up, up), /target is \(0, 1, 0\)/);
  expectInvalid(() => mat4.lookAt(v(0, 0, 0), up, up), /up is .* not parallel/);
  expectInvalid(() => mat4.perspective({ ...VIEW, fovY: 60 }), /fovY is 60.*radians/);
  expectInvalid(() => mat4.perspective({ ...VIEW, depth: 'gl' as never }), /depth is 'gl'/);
  expectInvalid(() => mat4.perspectiveOffAxis({ ...VOLUME, near: 0 }), /near is 0/);
  expectInvalid(() => mat4.orthographic({ ...VOLUME, far: Infinity }), /far is Infinity/);
  expectInvalid(() => mat4.orthographic({ ...VOLUME, right: -1 }), /right is -1/);
  const oblique = (z: number, offset: number) => () =>
    mat4.oblique(mat4.perspective(VIEW), { normal: v(0, 0, z), offset });
  expectInvalid(oblique(1, -5), /nearPlane.offset is -5/);
  expectInvalid(oblique(-1, 200), /hides the whole far plane/);
});
