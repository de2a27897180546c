import { expect, test } from 'vitest';
import { aabb, casterVolume, frustum, mat4, plane, vec3 } from 'webgpu-cull';
import { camera, lensOf } from '../support/cameras.js';
import { sequence } from '../support/culler-scenes.js';
import { createRandom } from '../support/random.js';
import {
  anyShadow,
  missesBy,
  pointAnywhereIn,
  type Shadow,
  shadingPoints,
} from '../support/shadow-oracle.js';

function volumeOf({ light, camera: from, texels, margin, bounds }: Shadow, changes = {}) {
  const seen = lensOf(from);
  const lit = lensOf(light);
  const receivers = frustum.fromMatrices(seen.viewMatrix, seen.projectionMatrix, seen.depth);
  return casterVolume.fromFrustum(
    frustum.expand(receivers, margin),
    {
      viewProjection: mat4.mul(lit.projectionMatrix, lit.viewMatrix),
      depth: light.depth,
      ...light.viewport,
      texels,
      ...changes,
    },
    bounds && aabb.inflate({ min: vec3.fromArray(bounds), max: vec3.fromArray(bounds, 3) }, margin),
  );
}

function keeps(volume: ReturnType<typeof volumeOf>, point: number[], half = 1e-9) {
  const min = vec3.fromArray(point.map((at) => at - half));
  const max = vec3.fromArray(point.map((at) => at + half));
  return casterVolume.intersectsAabb(volume, { min, max });
}

test.each([
  ['at the origin', 0, {}],
  ['10^10 units out', 1e10, {}],
  ['with no depth', 0, { depth: undefined }],
])('every point that shades a receiver is kept, %s, seed 250', (_, out, changes) => {
  const random = createRandom(250);
  let checked = 0;
  for (const round of sequence(400)) {
    const shadow = anyShadow(random, [out, -out, out / 3]);
    const volume = volumeOf(shadow, changes);
    const points = shadingPoints(random, shadow, 150);
    const dropped = points.filter((point) => !keeps(volume, point));
    expect([round, volume.planes.length, dropped]).toEqual([round, 12, []]);
    checked += points.length;
  }
  expect(checked).toBeGreaterThan(15_000);
});

test('every point whose shadow misses the frustum is dropped, seed 251', () => {
  const random = createRandom(251);
  let checked = 0;
  for (const round of sequence(400)) {
    const shadow = { ...anyShadow(random), texels: 0, margin: 0 };
    const volume = volumeOf(shadow, { width: 1e8, height: 1e8 });
    const points = sequence(50).map(() => pointAnywhereIn(random, shadow.light));
    const missing = points.filter((point) => missesBy(shadow, point, 0.01));
    expect([round, missing.filter((point) => keeps(volume, point))]).toEqual([round, []]);
    checked += missing.length;
  }
  expect(checked).toBeGreaterThan(8000);
});

test('with bounds, every point that shades a receiver in them is kept, and more others go, seed 252', () => {
  const random = createRandom(252);
  const kept = { checked: 0, without: 0, within: 0 };
  for (const round of sequence(400)) {
    const free = anyShadow(random);
    const middle = pointAnywhereIn(random, free.camera);
    const bounds = [-1, 1].flatMap((side) => middle.map((at) => at + side * random.range(5, 80)));
    const [whole, volume] = [volumeOf(free), volumeOf({ ...free, bounds })];
    const points = shadingPoints(random, { ...free, bounds }, 200);
    expect([round, points.filter((point) => !keeps(volume, point))]).toEqual([round, []]);
    const others = sequence(30).map(() => pointAnywhereIn(random, free.light));
    kept.checked += points.length;
    kept.without += others.filter((point) => keeps(whole, point)).length;
    kept.within += others.filter((point) => keeps(volume, point)).length;
  }
  expect(kept.checked).toBeGreaterThan(4000);
  expect(kept.within).toBeLessThan(0.9 * kept.without);
});

const beam: Shadow = {
  light: camera({ far: 1e4, viewport: { width: 200, height: 200 } }),
  camera: camera({ orthographic: true, window: [-1, 1, -1, 1], near: 5, far: 1e4 }),
  texels: 9,
  margin: 0,
};

test("a spot light's texels are small near it, and large far from it", () => {
  const volume = volumeOf(beam);
  // Ten texels are a tenth of the depth.
  const kept = [10, 5000].map((depth) =>
    [0.1, 0.11].map((slope) => keeps(volume, [1 + slope * depth, 0, -depth])),
  );
  expect(kept).toEqual([
    [true, false],
    [true, false],
  ]);
});

test("a spot light's wrong depth keeps the casters before the receivers", () => {
  expect(keeps(volumeOf(beam, { depth: 'reversed' }), [0, 0, -2])).toBe(true);
});

test('a map with no inverse keeps everything', () => {
  const { planes } = volumeOf(beam, { viewProjection: new Float32Array(16) });
  expect(planes).toEqual(sequence(12).map(plane.atInfinity));
});

test.each([
  ['map.width is 0', { width: 0 }],
  ['map.height is undefined', { height: undefined }],
  ['map.texels is -1', { texels: -1 }],
  ['map.viewProjection has 1 numbers', { viewProjection: [1] }],
  ['depth is', { depth: 'far' }],
])('bad input is named: %s', (message, changes) => {
  expect(() => volumeOf(beam, changes)).toThrow(message);
});
