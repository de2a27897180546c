import { describe, expect, test } from 'vitest';
import { Recording } from '../../../src/gpu/recording.js';
import { UploadArena } from '../../../src/gpu/upload-arena.js';
import { recordPyramid } from '../../../src/culler/depth-pyramid.js';
import { readBuffer } from '../../support/buffers.js';
import { depthTextureOf } from '../../support/depth-textures.js';
import { testDevice } from '../../support/device.js';
import { referenceLevel } from '../../support/occlusion-reference.js';
import { createRandom } from '../../support/random.js';

const STEPS = {
  depth16unorm: 1 / 65535,
  depth24plus: 2 ** -23,
  'depth24plus-stencil8': 2 ** -23,
  depth32float: 0,
  'depth32float-stencil8': 0,
};
type Format = keyof typeof STEPS;

async function checkPyramid(
  device: GPUDevice,
  [width, height]: number[],
  format: Format,
  sampleCount: number,
) {
  const random = createRandom(50);
  // Extremes are rare, so that the upper levels differ from texel to texel too.
  const depth = () => 0.5 + 0.5 * random.range(-1, 1) * random.range(0, 1) * random.range(0, 1);
  const samples = Array.from({ length: sampleCount }, () =>
    new Float32Array(width * height).map(depth),
  );
  const image = { width, height, samples };
  const texture = depthTextureOf(device, image, format);
  const arena = new UploadArena(device);
  for (const reversed of [false, true]) {
    const encoder = device.createCommandEncoder();
    const recording = new Recording(arena, encoder);
    const { texels, levels } = recordPyramid(recording, texture, reversed);
    recording.end();
    device.queue.submit([encoder.finish()]);
    const found = new Float32Array(await readBuffer(device, texels.buffer), texels.offset);
    expect(levels.at(-1)).toMatchObject({ width: 1, height: 1 });
    levels.forEach((level, index) => {
      const shift = levels[0].shift + index;
      const wanted = referenceLevel(image, 2 ** shift, reversed);
      expect(level).toMatchObject({ width: wanted.columns, height: wanted.rows, shift });
      const wrong = wanted.texels.findIndex(
        (value, at) => !(Math.abs(found[level.first + at] - value) <= STEPS[format]),
      );
      expect(wrong, `level ${index}, reversed ${reversed}`).toBe(-1);
    });
  }
  arena.clear();
}

describe('the pyramid equals the reference in both directions, seed 50', () => {
  test.each([
    [1, 1],
    [1, 7],
    [65, 3],
    [513, 31],
    [5, 1027],
    [1921, 1081],
  ])('at %d x %d', async (...size) => {
    await checkPyramid(await testDevice(), size, 'depth32float', 1);
  });

  test('with 4 samples under a coarse base', async () => {
    await checkPyramid(await testDevice(), [1027, 9], 'depth32float', 4);
  });

  describe.each(['core', 'compatibility'] as const)('on a %s device', (featureLevel) => {
    test.each(Object.keys(STEPS) as Format[])('for %s, with 1 and 4 samples', async (format) => {
      const device = await testDevice({
        featureLevel,
        requiredFeatures: ['depth32float-stencil8'],
      });
      for (const sampleCount of [1, 4]) await checkPyramid(device, [37, 21], format, sampleCount);
    });
  });
});
