import { describe, expect, test } from 'vitest';
import { aabb, Containment, frustum, mat4, plane, vec3 } from '../../src/math/index.js';
import { createRandom } from '../support/random.js';
import {
  CAMERA,
  cube,
  DEPTHS,
  expectClose,
  expectInvalid,
  randomAffine,
  randomVec3,
  v,
  VIEW,
} from './helpers.js';

const { Outside, Intersecting, Inside } = Containment;
const standard = frustum.fromCamera(CAMERA);
const UP = v(0, 1, 0);

describe.each(DEPTHS)('from a matrix with depth %s', (depth) => {
  const perspective = (changes = {}) => mat4.perspective({ ...VIEW, depth, ...changes });

  test('the planes are near, far, left, right, top and bottom, facing inward', () => {
    const s = Math.SQRT1_2;
    expectClose(frustum.fromMatrix(perspective(), depth), [
      [0, 0, -1, 1],
      [0, 0, 1, -100],
      [s, 0, -s, 0],
      [-s, 0, -s, 0],
      [0, -s, -s, 0],
      [0, s, -s, 0],
    ]);
  });

  test('boxes are cut at the near and the far plane', () => {
    const f = frustum.fromMatrix(perspective(), depth);
    const boxes = [cube(0, 0, -0.75, 0.1), cube(0, 0, -1.5, 0.1), cube(0, 0, -200, 1)];
    expect(boxes.map((box) => frustum.containment(f, box))).toEqual([Outside, Inside, Outside]);
  });

  test('an infinite far plane is finite numbers that exclude nothing', () => {
    const f = frustum.fromMatrix(perspective({ far: Infinity }), depth);
    expect(f.planes[1]).toEqual({ normal: v(0, 0, 0), offset: -1 });
    expect(frustum.isValid(f)).toBe(true);
    expect(frustum.containment(f, cube(0, 0, -1e6, 1))).toBe(Inside);
  });

  test('it stays infinite in f32 and far from the origin (seed 5)', () => {
    const random = createRandom(5);
    const projection = Float32Array.from(perspective({ near: 0.1, far: Infinity }));
    for (let i = 0; i < 100; i++) {
      const eye = randomVec3(random, 10 ** random.range(0, 9));
      const view = mat4.lookAt(eye, vec3.add(eye, randomVec3(random)), UP);
      const product = mat4.mul(projection, view);
      const offByAnUlp = Float32Array.from(product, (x, k) => (k === 6 ? x * (1 + 2 ** -23) : x));
      const frustums = [
        frustum.fromMatrix(product, depth),
        frustum.fromMatrix(Float32Array.from(product), depth),
        frustum.fromMatrix(offByAnUlp, depth),
        frustum.fromMatrices(Float32Array.from(view), projection, depth),
      ];
      for (const f of frustums) expect(f.planes[1]).toEqual(plane.atInfinity());
    }
  });

  test('a distant far plane in f64 is not taken for an infinite one', () => {
    const f = frustum.fromMatrix(perspective({ near: 0.001, far: 1e6 }), depth);
    expectClose(f.planes[1].offset / 1e6, -1, 5);
  });

  test('an off-axis projection sees to one side', () => {
    const volume = { left: 0, right: 2, bottom: -1, top: 1, near: 1, far: 100, depth };
    const f = frustum.fromMatrix(mat4.perspectiveOffAxis(volume), depth);
    const results = [15, -5].map((x) => frustum.containment(f, cube(x, 0, -10, 0.5)));
    expect(results).toEqual([Inside, Outside]);
  });

  test('an orthographic view may start behind the camera, or be upside down', () => {
    for (const top of [10, -10]) {
      const volume = { left: -10, right: 10, bottom: -top, top, near: -10, far: 10 };
      const f = frustum.orthographic(volume);
      expectClose(frustum.fromMatrix(mat4.orthographic({ ...volume, depth }), depth), f);
      expect(frustum.containment(f, cube(0, 0, 5, 1))).toBe(Inside);
    }
  });

  test('a camera far from the origin keeps its precision', () => {
    const view = mat4.fromTranslation(v(-(1e8 + 3), 0, 0));
    const f = frustum.fromMatrices(view, perspective(), depth);
    const results = [5, 9].map((x) => frustum.containment(f, cube(1e8 + x, 0, -4, 0.25)));
    expect(results).toEqual([Inside, Outside]);
  });

  test('a mirrored view keeps its normals inward', () => {
    const f = frustum.fromMatrix(mat4.mul(perspective(), mat4.fromScale(v(1, 1, -1))), depth);
    const results = [10, -10].map((z) => frustum.containment(f, cube(0, 0, z, 1)));
    expect(results).toEqual([Inside, Outside]);
  });

  test.each(['right', 'left'] as const)('a %s-handed camera agrees (seed 6)', (handedness) => {
    const random = createRandom(6);
    for (const far of [30, 500, Infinity]) {
      const [position, forward, up] = [0, 1, 2].map(() => randomVec3(random));
      const lens = { fovY: random.range(0.2, 2.5), aspect: 1.7, near: 0.5, far, handedness };
      const view = mat4.lookAt(position, vec3.add(position, forward), up, handedness);
      const expected = frustum.fromCamera({ ...lens, position, forward, up });
      expectClose(frustum.fromMatrices(view, perspective(lens), depth), expected, 7);
      expectClose(frustum.fromMatrix(mat4.mul(perspective(lens), view), depth), expected, 7);
    }
  });
});

describe('queries', () => {
  test('count the planes that a shape is behind', () => {
    const points = [v(0, 0, -10), v(20, 0, -10), v(20, 20, -10), v(0, 0, 10)];
    const counts = [0, 1, 2, 5];
    const ball = (center: (typeof points)[0]) => ({ center, radius: 1 });
    expect(points.map((p) => frustum.classifyPoint(standard, p))).toEqual(counts);
    expect(points.map((p) => frustum.classifySphere(standard, ball(p)))).toEqual(counts);
    expect(points.map((p) => frustum.classifyAabb(standard, cube(p.x, p.y, p.z, 1)))).toEqual(
      counts,
    );
  });

  test.each([0, 1e-9])('touching is inside, and a gap of %d decides', (gap) => {
    const results = [
      frustum.containsPoint(standard, v(10 + gap, 10, -10)),
      frustum.intersectsAabb(standard, cube(12 + gap, 0, -10, 1)),
      frustum.intersectsSphere(standard, { center: v(0, 0, -102 - gap), radius: 2 }),
    ];
    expect(results).toEqual(Array(3).fill(gap === 0));
  });

  test('a box round the camera, or a big one near a corner, is intersecting', () => {
    expect(frustum.containment(standard, cube(0, 0, 0, 5))).toBe(Intersecting);
    const big = { min: v(105, -1, -150), max: v(200, 1, -50) };
    expect(frustum.containment(standard, big)).toBe(Intersecting);
  });

  test.each([NaN, Infinity, 2 ** 41])('a box behind the camera with %d in it is kept', (x) => {
    const box = { min: v(0, 0, 10), max: v(x, 1, 11) };
    expect(frustum.containment(standard, box)).toBe(Intersecting);
    expect(frustum.classifyAabb(standard, box)).toBe(0);
  });

  test('an empty box is behind all six planes, even with a NaN', () => {
    const f = frustum.fromCamera({ ...CAMERA, far: Infinity });
    for (const box of [aabb.empty(), cube(0, 0, -10, -1), { min: v(1, NaN, 0), max: v(0, 0, 0) }]) {
      expect([frustum.containment(f, box), frustum.classifyAabb(f, box)]).toEqual([Outside, 6]);
    }
  });

  test('a sphere with a NaN is kept, and one with a negative radius is not', () => {
    expect(frustum.intersectsSphere(standard, { center: v(0, 0, 10), radius: NaN })).toBe(true);
    expect(frustum.intersectsSphere(standard, { center: v(0, 0, -10), radius: -1 })).toBe(false);
  });
});

describe('planes', () => {
  test('both constructors copy', () => {
    const planes = standard.planes.map((p) => ({ ...p }));
    const [near, far, left, right, top, bottom] = planes;
    const made = [frustum.fromPlanes(planes), frustum.create(near, far, left, right, top, bottom)];
    near.offset = 50;
    expect(made).toEqual([standard, standard]);
  });

  test('one is read and replaced by name', () => {
    const replacement = { normal: v(0, -2, 0), offset: -6 };
    const changed = frustum.withPlane(standard, 'top', replacement);
    expect(changed.planes[4]).toEqual(replacement);
    expect(frustum.equals(changed, standard)).toBe(false);
    const restored = frustum.withPlane(changed, 'top', frustum.getPlane(standard, 'top'));
    expect(frustum.equals(restored, standard)).toBe(true);
    expect(frustum.normalize(changed).planes[4]).toEqual({ normal: v(0, -1, 0), offset: -3 });
  });

  test('expand moves them outward and leaves the original alone', () => {
    expectClose(
      frustum.expand(standard, 0.5).planes.map((p) => p.offset),
      [0.5, -100.5, -0.5, -0.5, -0.5, -0.5],
    );
    expect(standard).toEqual(frustum.fromCamera(CAMERA));
  });

  test('a transformed frustum holds the transformed points (seed 7)', () => {
    const random = createRandom(7);
    for (let i = 0; i < 200; i++) {
      const matrix = randomAffine(random);
      const point = vec3.add(randomVec3(random, 70), v(0, 0, -50));
      const moved = frustum.transform(standard, matrix);
      expect(frustum.classifyPoint(moved, mat4.transformPoint(matrix, point))).toBe(
        frustum.classifyPoint(standard, point),
      );
    }
  });

  test('an infinite far plane survives every operation', () => {
    const f = frustum.fromCamera({ ...CAMERA, far: Infinity });
    const matrix = randomAffine(createRandom(8));
    for (const result of [
      frustum.normalize(f),
      frustum.expand(f, -5),
      frustum.transform(f, matrix),
    ]) {
      expect(result.planes[1]).toEqual(plane.atInfinity());
    }
  });

  test('a missing plane, a NaN or a zero normal is invalid', () => {
    const invalid = [
      { planes: standard.planes.slice(1) },
      frustum.withPlane(standard, 'left', { normal: UP, offset: NaN }),
      frustum.withPlane(standard, 'left', plane.atInfinity()),
      frustum.withPlane(standard, 'far', { normal: v(0, 0, 0), offset: 1 }),
    ];
    expect(invalid.map(frustum.isValid)).toEqual([false, false, false, false]);
  });

  test('the text form names each one', () => {
    expect(frustum.toString(standard)).toMatch(
      /^Frustum\(near: Plane\(Normal:\(0, 0, -1\), Offset:1\), far: .*bottom: .*\)\)$/,
    );
  });
});

test('bad arguments are named', () => {
  const projection = mat4.perspective(VIEW);
  const withNaN = mat4.fromTranslation(v(NaN, 0, 0));
  const camera = (changes: object) => () => frustum.fromCamera({ ...CAMERA, ...changes });
  expectInvalid(() => frustum.fromMatrix(withNaN), /viewProjection\[12\] is NaN/);
  expectInvalid(() => frustum.fromMatrix([1, 2, 3]), /viewProjection has 3 numbers/);
  expectInvalid(() => frustum.fromMatrix(projection, 'gl' as never), /depth is 'gl'/);
  expectInvalid(() => frustum.fromMatrices(withNaN, projection), /view\[12\] is NaN/);
  const flat = mat4.fromScale(v(1, 1, 0));
  expectInvalid(() => frustum.fromMatrices(flat, projection), /no direction/);
  const reversed = mat4.perspective({ ...VIEW, far: Infinity, depth: 'reversed' });
  expectInvalid(() => frustum.fromMatrix(reversed), /no near plane when depth is 'zero-to-one'/);
  expectInvalid(camera({ position: v(0, NaN, 0) }), /position is \(0, NaN, 0\)/);
  expectInvalid(camera({ position: [0, 0, 0] }), /position is not a vector.*fromArray/);
  expectInvalid(camera({ forward: v(0, 0, 0) }), /forward is \(0, 0, 0\)/);
  expectInvalid(camera({ forward: UP }), /not parallel/);
  expectInvalid(camera({ aspect: NaN }), /aspect is NaN/);
  expectInvalid(camera({ far: 1 }), /far is 1; .* near \(1\)/);
  expectInvalid(camera({ handedness: 'lh' }), /handedness is 'lh'/);
  expectInvalid(() => frustum.fromPlanes(standard.planes.slice(1)), /planes.length is 5/);
  expectInvalid(() => frustum.fromPlanes(Array(6).fill({ normal: UP })), /planes\[0\] is not a/);
  expectInvalid(() => frustum.getPlane(standard, 'back' as never), /side is 'back'/);
  expectInvalid(() => frustum.expand(standard, NaN), /amount is NaN/);
  expectInvalid(() => frustum.transform(standard, flat), /has no inverse/);
});
