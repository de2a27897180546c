import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { camera, DEPTHS, type TestCamera } from '../../support/cameras.js';
import { facing, submitCull } from '../../support/culler-scenes.js';
import { depthTextureOf } from '../../support/depth-textures.js';
import { testDevice } from '../../support/device.js';
import { boxMatrix, cullAgainst, testCuller } from '../../support/occlusion-frames.js';
import { storedDepth } from '../../support/occlusion-reference.js';

const viewport = { width: 16, height: 16 };
const BEHIND = boxMatrix([0, 0, -10]);

async function scene(overrides: Partial<TestCamera>, ...boxes: number[][]) {
  const device = await testDevice();
  const from = camera({ viewport, ...overrides });
  const culler = await testCuller(device, 8);
  culler.setInstances({ matrices: Float32Array.from(boxes.flat()) });
  const view = culler.createView({ occlusion: true });
  const wall = (distance: number, format?: GPUTextureFormat) =>
    depthTextureOf(
      device,
      { ...viewport, samples: [new Float32Array(256).fill(storedDepth(from, distance))] },
      format,
    );
  const frame = (texture: GPUTexture) => cullAgainst(device, culler, view, from, texture);
  /** The first frame has no history and draws everything, so it takes two to hide anything. */
  const settle = (texture: GPUTexture) => frame(texture).then(() => frame(texture));
  const early = (lens = from) => submitCull(device, culler, facing(view, lens));
  return { device, culler, view, wall, frame, settle, early };
}

describe.each(DEPTHS)('with %s depth', (depth) => {
  test('an orthographic camera keeps a box behind its position but before the wall', async () => {
    const lens = { depth, orthographic: true, window: [-10, 10, -10, 10], near: -10, far: 10 };
    const { wall, settle } = await scene(lens, boxMatrix([0, 0, 5]), boxMatrix([0, 0, -5]));
    expect(await settle(wall(0))).toEqual([0]);
  });

  test('boxes around the camera, across the near plane or invalid are kept', async () => {
    const around = boxMatrix([0, 0, 0], [5, 5, 5]);
    const { wall, settle } = await scene(
      { depth },
      around,
      boxMatrix([0, 0, -1.5]),
      boxMatrix([NaN, 0, -10]),
      BEHIND,
    );
    expect(await settle(wall(3))).toEqual([0, 1, 2]);
    expect(await settle(wall(1))).toEqual([0, 1, 2]);
  });

  test('a box is drawn with no history, and in the frame in which its wall goes', async () => {
    const { view, wall, frame } = await scene({ depth }, BEHIND);
    expect(await frame(wall(3))).toEqual([0]);
    expect(await frame(wall(3))).toEqual([]);
    expect(await view.readStats()).toMatchObject({
      visible: 0,
      late: 0,
      rejected: { frustum: 0, occlusion: 1 },
    });
    expect(await frame(wall(100))).toEqual([0]);
    expect(await view.readStats()).toMatchObject({
      visible: 1,
      late: 1,
      rejected: { frustum: 0, occlusion: 0 },
    });
  });

  test.each(['depth16unorm', 'depth24plus', 'depth32float'] as const)(
    'a flat box is not hidden by its own depth in %s',
    async (format) => {
      const distances = [1.5, 7.25, 19, 33.5, 61, 97];
      const { wall, settle } = await scene(
        { depth },
        ...distances.map((distance) => boxMatrix([0, 0, -distance], [1, 1, 0])),
      );
      for (const [id, distance] of distances.entries())
        expect((await settle(wall(distance, format))).at(-1)).toBe(id);
    },
  );
});

test('without cullLate the next cull draws everything, and warns once', async () => {
  const warn = vi.spyOn(console, 'warn').mockImplementation(() => {});
  onTestFinished(() => warn.mockRestore());
  const { view, wall, settle, early } = await scene({}, BEHIND);
  expect(await settle(wall(3))).toEqual([]);
  early();
  expect(warn).not.toHaveBeenCalled();
  for (let frame = 0; frame < 3; frame++) {
    early();
    expect([...(await view.readVisible())]).toEqual([0]);
  }
  expect(await settle(wall(3))).toEqual([]);
  expect(warn).toHaveBeenCalledExactlyOnceWith(expect.stringContaining('cullLate'));
});

test('cullLate says what is wrong, and a refused call can be made again', async () => {
  const { device, culler, view, wall, early } = await scene({}, BEHIND);
  const good = wall(3);
  const late = (depthTexture: GPUTexture, target = view) => {
    const encoder = device.createCommandEncoder();
    culler.cullLate(encoder, [{ view: target, depthTexture }]);
    device.queue.submit([encoder.finish()]);
  };
  const refuses = (message: string, texture: GPUTexture, target = view) =>
    expect(() => late(texture, target)).toThrow(
      expect.objectContaining({
        code: 'invalid-argument',
        message: expect.stringContaining(message),
      }),
    );
  const texture = (changes: Partial<GPUTextureDescriptor>) =>
    device.createTexture({ size: [16, 16], format: good.format, usage: good.usage, ...changes });

  refuses('call cull', good);
  refuses('{ occlusion: true }', good, culler.createView());
  early();
  refuses(
    'add GPUTextureUsage.TEXTURE_BINDING',
    texture({ usage: GPUTextureUsage.RENDER_ATTACHMENT }),
  );
  refuses('format rgba8unorm', texture({ format: 'rgba8unorm' }));
  refuses('2 layers', texture({ size: [16, 16, 2] }));
  refuses('is 32 x 16', texture({ size: [32, 16] }));
  refuses('not a view', good.createView() as never);
  late(good);
  refuses('cullLate once', good);

  early();
  culler.removeInstances([0]);
  submitCull(device, culler, facing(culler.createView()));
  refuses('edit before cull or after cullLate', good);
});
