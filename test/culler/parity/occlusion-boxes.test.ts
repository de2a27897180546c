import { describe, expect, test } from 'vitest';
import { storageBuffer } from '../../support/buffers.js';
import { camera, type TestCamera } from '../../support/cameras.js';
import { facing, sequence, submitCull } from '../../support/culler-scenes.js';
import { depthTextureOf } from '../../support/depth-textures.js';
import { testDevice } from '../../support/device.js';
import { boxMatrix, cullAgainst, testCuller } from '../../support/occlusion-frames.js';
import { referenceVerdict, storedDepth } from '../../support/occlusion-reference.js';
import { createRandom, type Random, randomRotation } from '../../support/random.js';

const COUNT = 2000;
const SIZE = { width: 161, height: 119 };
const PART = { x: 37, y: 11, width: 101, height: 90 };
const FLAT = { orthographic: true, window: [-40, 50, -35, 30], near: -10 };
const CAMERAS: Record<string, Partial<TestCamera>> = {
  perspective: {},
  'off-axis': { window: [-0.2, 1.3, -1, 0.4], depth: 'reversed' },
  infinite: { far: Infinity },
  'infinite reversed': { far: Infinity, depth: 'reversed' },
  orthographic: FLAT,
  'orthographic reversed': { ...FLAT, depth: 'reversed' },
  '-1..1': { depth: 'minus-one-to-one' },
  'sub-viewport': { viewport: PART },
  wide: { viewport: { width: 1101, height: 67 } },
};

/** Walls at various distances, with gaps and pinholes. */
function walls(random: Random, from: TestCamera) {
  const { width, height } = from.viewport === PART ? SIZE : from.viewport;
  const sky = from.depth === 'reversed' ? 0 : 1;
  const tiles = sequence(20).map((tile) =>
    tile % 7 === 3 ? sky : storedDepth(from, random.range(8, 50)),
  );
  const depths = new Float32Array(width * height).map(
    (_, at) =>
      tiles[Math.floor((5 * (at % width)) / width) + 5 * Math.floor((4 * at) / width / height)],
  );
  for (let hole = 0; hole < 25; hole++) depths[random.index(depths.length)] = sky;
  return { width, height, samples: [depths] };
}

function boxBefore(random: Random, { window, orthographic, eye, axes }: TestCamera) {
  const distance = random.range(0, 95);
  const across = [0, 2].map(
    (i) => random.range(window[i], window[i + 1]) * 1.1 * (orthographic ? 1 : distance),
  );
  const local = [...across, -distance];
  const scale = random.index(20) === 0 ? 10 : 1;
  return {
    center: eye.map((at, i) => local.reduce((sum, by, axis) => sum + by * axes[3 * axis + i], at)),
    extents: [0, 1, 2].map(() => scale * random.range(0.01, 1)),
  };
}

describe.each(['f32', 'f64 at 6.4e7', 'direct'])('with %s matrices', (source) => {
  test.each(Object.keys(CAMERAS))('the box test agrees per pixel: %s, seed 51', async (kind) => {
    const device = await testDevice();
    const random = createRandom(51 + Object.keys(CAMERAS).indexOf(kind));
    const precise = source.startsWith('f64');
    const eye = [0, 1, 2].map(() => random.range(-50, 50) + (precise ? 6.4e7 : 0));
    const from = camera({ eye, axes: randomRotation(random), viewport: SIZE, ...CAMERAS[kind] });
    const boxes = sequence(COUNT).map(() => boxBefore(random, from));
    const matrices = new (precise ? Float64Array : Float32Array)(
      boxes.flatMap(({ center, extents }) => boxMatrix(center, extents)),
    );
    const culler = await testCuller(device, COUNT);
    culler.setInstances({
      matrices:
        source === 'direct' ? { buffer: storageBuffer(device, matrices), count: COUNT } : matrices,
    });
    const image = walls(random, from);
    const texture = depthTextureOf(device, image);
    const plain = culler.createView();
    const view = culler.createView({ occlusion: true });
    submitCull(device, culler, facing(plain, from));
    const inFrustum = [...(await plain.readVisible())];

    expect(await cullAgainst(device, culler, view, from, texture)).toEqual(inFrustum);
    const kept = new Set(await cullAgainst(device, culler, view, from, texture));
    const verdicts = boxes.map(({ center, extents }) =>
      referenceVerdict(from, image, center, extents),
    );
    const [shown, hidden] = ['shown', 'hidden'].map((verdict) =>
      inFrustum.filter((id) => verdicts[id] === verdict),
    );
    expect(
      shown.filter((id) => !kept.has(id)),
      'lost',
    ).toEqual([]);
    expect(
      hidden.filter((id) => kept.has(id)),
      'not hidden',
    ).toEqual([]);
    expect(Math.min(shown.length, hidden.length)).toBeGreaterThan(100);
    expect((await view.readStats()).rejected.occlusion).toBe(inFrustum.length - kept.size);
  });
});
