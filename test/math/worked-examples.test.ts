import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { centeredBox, frustum, mat4, vec3 } from '../../src/math/index.js';
import type { Plane, Vec3 } from '../../src/math/index.js';
import { CAMERA, cube, expectClose, v } from './helpers.js';

interface ProwlCamera {
  viewProjection: number[];
  planes: Plane[];
  corners: Vec3[];
  probes: { center: Vec3; extents: Vec3; radius: number }[];
}

const cameras: ProwlCamera[] = JSON.parse(
  readFileSync(new URL('../fixtures/prowl-frustum.json', import.meta.url), 'utf8'),
);

function expectScaled(actual: number[], expected: number[]) {
  const tolerance = 1e-3 * Math.max(1, ...expected.map(Math.abs));
  expect(actual).toHaveLength(expected.length);
  actual.forEach((x, i) => expect(Math.abs(x - expected[i])).toBeLessThanOrEqual(tolerance));
}

describe.each(cameras)("Prowl's results for camera %#", (camera) => {
  const view = frustum.fromMatrix(camera.viewProjection);

  test('planes and corners', () => {
    view.planes.forEach(({ normal, offset }, i) => {
      expectScaled(vec3.toArray(normal), vec3.toArray(camera.planes[i].normal));
      expectScaled([offset], [camera.planes[i].offset]);
    });
    const corners = frustum.corners(view);
    camera.corners.forEach((c, i) => expectScaled(vec3.toArray(corners[i]), vec3.toArray(c)));
  });

  test('the six tests at every probe', () => {
    const results = camera.probes.map(({ center, extents, radius }) => {
      const box = centeredBox.toAabb({ center, extents });
      return {
        center,
        extents,
        radius,
        containsPoint: frustum.containsPoint(view, center),
        intersectsSphere: frustum.intersectsSphere(view, { center, radius }),
        intersectsAabb: frustum.intersectsAabb(view, box),
        classifyPoint: frustum.classifyPoint(view, center),
        classifySphere: frustum.classifySphere(view, { center, radius }),
        classifyAabb: frustum.classifyAabb(view, box),
      };
    });
    expect(results).toEqual(camera.probes);
  });
});

describe("Prowl's documentation", () => {
  test('the worked example', () => {
    const position = v(0, 5, -10);
    const forward = vec3.normalize(v(0, -0.2, 1));
    const lens = { fovY: Math.PI / 3, aspect: 16 / 9, near: 0.1, far: 1000 };
    const camera = { ...lens, position, forward, up: v(0, 1, 0), handedness: 'left' } as const;
    const direct = frustum.fromCamera(camera);
    expect(frustum.containsPoint(frustum.expand(direct, 0.5), v(3, 1, 5))).toBe(true);

    const view = mat4.lookAt(position, vec3.add(position, forward), camera.up, 'left');
    const fromMatrices = frustum.fromMatrices(view, mat4.perspective(camera));
    expectClose(fromMatrices, direct, 6);
    const drawn = [v(3, 1, 5), v(0, 5, -20), v(100, 1, 5)].filter(
      (center) =>
        frustum.intersectsSphere(fromMatrices, { center, radius: 2 }) &&
        frustum.intersectsAabb(fromMatrices, cube(center.x, center.y, center.z, 1)),
    );
    expect(drawn).toEqual([v(3, 1, 5)]);
  });

  test('a transform by +100 in x moves the frustum by +100', () => {
    const view = frustum.fromCamera(CAMERA);
    expectClose(
      frustum.corners(frustum.transform(view, mat4.fromTranslation(v(100, 0, 0)))),
      frustum.corners(view).map((corner) => vec3.add(corner, v(100, 0, 0))),
    );
  });

  test('an orthographic frustum contains its centre', () => {
    const volume = { left: -1, right: 1, bottom: -1, top: 1, near: 1, far: 10 };
    const view = frustum.orthographic({ ...volume, handedness: 'left' });
    expect(frustum.containsPoint(view, v(0, 0, 5.5))).toBe(true);
  });

  test('expanding leaves the original alone', () => {
    const view = frustum.fromCamera(CAMERA);
    expect(frustum.containsPoint(frustum.expand(view, 0.5), v(0, 0, -0.75))).toBe(true);
    expect(view).toEqual(frustum.fromCamera(CAMERA));
  });
});

test("the worked example of Unity's AABB", () => {
  const box = { center: v(0, 0, 0), extents: v(1, 2, 1) };
  expect(centeredBox.size(box)).toEqual(v(2, 4, 2));
  expect(centeredBox.min(box)).toEqual(v(-1, -2, -1));
  expect(centeredBox.max(box)).toEqual(v(1, 2, 1));
  expect(centeredBox.containsPoint(box, v(0.5, 0, 0))).toBe(true);
  expect(centeredBox.containsBox(box, { ...box, extents: v(0.5, 0.5, 0.5) })).toBe(true);
  const turn = { x: 0, y: Math.sin(Math.PI / 8), z: 0, w: Math.cos(Math.PI / 8) };
  const world = centeredBox.transform(box, mat4.compose(v(10, 0, 0), turn, v(1, 1, 1)));
  expectClose(world, [v(10, 0, 0), v(Math.SQRT2, 2, Math.SQRT2)]);
  expect(centeredBox.distanceSq(box, v(5, 0, 0))).toBe(16);
  expect(centeredBox.toString(box)).toMatch(/Extents:\(1, 2, 1\)\)$/);
});
