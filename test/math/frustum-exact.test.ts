import { describe, expect, test } from 'vitest';
import { aabb, frustum, gjk, mat4, plane, vec3 } from '../../src/math/index.js';
import type { Aabb, Frustum } from '../../src/math/index.js';
import { createRandom } from '../support/random.js';
import {
  CAMERA,
  corners,
  cube,
  expectClose,
  expectInvalid,
  randomAffine,
  randomVec3,
  v,
  VIEW,
} from './helpers.js';

const standard = frustum.fromCamera(CAMERA);
const infinite = frustum.fromCamera({ ...CAMERA, far: Infinity });
const VOLUME = { left: 1, right: 3, bottom: -1, top: 2, near: 1, far: 100 };

function oblique(far: number, slope: number) {
  const nearPlane = plane.fromPointNormal(v(0, 0, -5), v(0.1, slope, -1));
  return frustum.fromMatrix(mat4.oblique(mat4.perspective({ ...VIEW, far }), nearPlane));
}

function byGjk(view: Frustum, box: Aabb) {
  return gjk.intersects(
    (d) => frustum.support(view, d),
    (d) => aabb.support(box, d),
  );
}

const views = [100, Infinity].flatMap((far): [string, Frustum][] => [
  [`perspective, far ${far}`, frustum.fromCamera({ ...CAMERA, far })],
  [`off-axis, far ${far}`, frustum.fromMatrix(mat4.perspectiveOffAxis({ ...VOLUME, far }))],
  [`orthographic, far ${far}`, frustum.orthographic({ ...VOLUME, far })],
  [`oblique, far ${far}`, oblique(far, 0.4)],
  [`steep oblique, far ${far}`, oblique(far, 3)],
]);

describe.each(views)('%s', (_, upright) => {
  test('the exact test agrees with GJK, and rejects more than the planes do (seed 21)', () => {
    const random = createRandom(21);
    const seen = { kept: 0, rejectedOnlyByExact: 0 };
    for (let i = 0; i < 600; i++) {
      const view = frustum.transform(upright, randomAffine(random));
      const anchor = frustum.corners(view)[random.index(8)];
      const center = vec3.add(vec3.length(anchor) < 1e4 ? anchor : v(0, 0, 0), randomVec3(random));
      const extents = vec3.abs(randomVec3(random));
      const box = { min: vec3.sub(center, extents), max: vec3.add(center, extents) };
      const exact = frustum.intersectsAabbExact(view, box);
      expect(exact, `case ${i}`).toBe(byGjk(view, box));
      if (exact) seen.kept++;
      else if (frustum.intersectsAabb(view, box)) seen.rejectedOnlyByExact++;
    }
    expect(seen.kept).toBeGreaterThan(20);
    expect(seen.rejectedOnlyByExact).toBeGreaterThan(0);
  });

  test('support is in the volume, and no point of the volume is further (seed 22)', () => {
    const random = createRandom(22);
    const inside = Array.from({ length: 4000 }, () =>
      vec3.mul(randomVec3(random, 1), vec3.scale(v(1, 1, 5), 2 ** random.range(0, 8))),
    ).filter((point) => frustum.containsPoint(upright, point));
    expect(inside.length).toBeGreaterThan(10);
    for (let i = 0; i < 50; i++) {
      const direction = randomVec3(random);
      const center = frustum.support(upright, direction);
      const radius = 1e-12 * vec3.length(center);
      expect(vec3.isValid(center)).toBe(true);
      expect(frustum.intersectsSphere(upright, { center, radius })).toBe(true);
      const furthest = Math.max(...inside.map((point) => vec3.dot(point, direction)));
      expect(vec3.dot(center, direction)).toBeGreaterThanOrEqual(furthest);
    }
    expect(frustum.corners(upright).every(vec3.isValid)).toBe(true);
  });
});

test('corners run left to right, bottom to top, near to far', () => {
  const square = (d: number) => [v(-d, -d, -d), v(d, -d, -d), v(-d, d, -d), v(d, d, -d)];
  expectClose(frustum.corners(standard), [...square(1), ...square(100)]);
  expectClose(frustum.corners(infinite), [...square(1), ...square(1 + 2 ** 30 / Math.sqrt(3))], 4);
  const shaft = frustum.orthographic({ ...VOLUME, far: Infinity });
  expectClose(frustum.corners(shaft)[7], v(3, 2, -1 - 2 ** 30));
});

test('oblique corners are the corners of the clip volume', () => {
  const nearPlane = plane.fromPointNormal(v(0, 0, -5), v(0.01, 0.01, -1));
  const projection = mat4.oblique(mat4.perspective(VIEW), nearPlane);
  expectClose(
    frustum.corners(frustum.fromMatrix(projection)).map((c) => mat4.transformPoint(projection, c)),
    corners({ min: v(-1, -1, 0), max: v(1, 1, 1) }),
  );
});

test('a tilted near plane leaves edges that the far plane never closes, and they are cut', () => {
  const view = oblique(100, 0.4);
  const points = frustum.corners(view);
  expect(vec3.distance(points[0], points[4])).toBeCloseTo(2 ** 30, 3);
  expectClose(points[7], v(100, 100, -100));
  expect(frustum.intersectsAabbExact(view, cube(0, 0, -1e6, 1))).toBe(true);
});

test('a big box near a corner passes the plane test but not the exact one', () => {
  const box = { min: v(105, -1, -150), max: v(200, 1, -50) };
  expect(frustum.intersectsAabb(standard, box)).toBe(true);
  expect(frustum.intersectsAabbExact(standard, box)).toBe(false);
  expect(frustum.intersectsAabbExact(infinite, box)).toBe(true);
});

test.each([0, 1e-9])('touching an edge is inside, and a gap of %d decides', (gap) => {
  const box = { min: v(100 + gap, -1, -150), max: v(200, 1, -50) };
  expect(frustum.intersectsAabbExact(standard, box)).toBe(gap === 0);
  expect(byGjk(standard, box)).toBe(gap === 0);
});

test('the exact test has no far limit, and GJK reaches a long way', () => {
  expect(frustum.intersectsAabbExact(infinite, cube(1e12, 0, -1e12, 1))).toBe(true);
  expect(frustum.intersectsAabbExact(infinite, cube(1e12 + 3, 0, -1e12, 1))).toBe(false);
  expect(byGjk(infinite, cube(1e8, 0, -1e8, 1))).toBe(true);
  expect(byGjk(infinite, cube(1e8 + 3, 0, -1e8, 1))).toBe(false);
});

test('the exact test rejects an empty box and keeps one with a NaN', () => {
  expect(frustum.intersectsAabbExact(standard, aabb.empty())).toBe(false);
  expect(frustum.intersectsAabbExact(standard, cube(NaN, 0, 50, 1))).toBe(true);
});

test('an invalid frustum has no corners', () => {
  expectInvalid(() => frustum.corners({ planes: [] }), /frustum\.isValid/);
  expectInvalid(() => frustum.support({ planes: [] }, v(1, 0, 0)), /frustum\.isValid/);
});
