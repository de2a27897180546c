import { describe, expect, onTestFinished, test } from 'vitest';
import type { LateRequest, Viewport } from 'webgpu-cull';
import { camera } from '../../support/cameras.js';
import { facing, sequence } from '../../support/culler-scenes.js';
import { depthTextureOf } from '../../support/depth-textures.js';
import { borrowedDevice, testDevice } from '../../support/device.js';
import { boxMatrix, testCuller } from '../../support/occlusion-frames.js';
import { storedDepth } from '../../support/occlusion-reference.js';
import { gatherWarnings } from '../../support/warnings.js';
import { watchDevice } from '../../support/watch-device.js';

const SIDE = 64;
const WALL = storedDepth(camera(), 3);
const ABOVE = 0;
const BELOW = 1;

describe.each(['core', 'compatibility'] as const)('on a %s device', (featureLevel) => {
  async function scene(viewport: Viewport = { width: SIDE, height: SIDE }) {
    const device = await testDevice({ featureLevel });
    const culler = await testCuller(device, 2);
    culler.setInstances({ matrices: [5, -5].flatMap((y) => boxMatrix([0, y, -10])) });
    const view = culler.createView({ occlusion: true });
    /** The first frame has no history, and draws everything. */
    function settle(request: Omit<LateRequest, 'view'>) {
      const encoder = device.createCommandEncoder();
      for (let frame = 0; frame < 3; frame++) {
        culler.cull(encoder, [facing(view, camera({ viewport }))]);
        culler.cullLate(encoder, [{ view, ...request }]);
      }
      device.queue.submit([encoder.finish()]);
      return view.readVisible().then((ids) => [...ids]);
    }
    const wallInRows = (first: number, end: number) =>
      depthTextureOf(device, {
        width: SIDE,
        height: SIDE,
        samples: [new Float32Array(SIDE * SIDE).fill(1).fill(WALL, first * SIDE, end * SIDE)],
      });
    function layers(depths: number[], more = {}) {
      const texture = device.createTexture({
        size: [SIDE, SIDE, depths.length],
        format: 'depth32float',
        usage: GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.TEXTURE_BINDING,
        ...more,
      });
      onTestFinished(() => texture.destroy());
      const encoder = device.createCommandEncoder();
      depths.forEach((depthClearValue, baseArrayLayer) => {
        const view = texture.createView({ dimension: '2d', baseArrayLayer });
        const ops = { depthLoadOp: 'clear', depthStoreOp: 'store' } as const;
        const depthStencilAttachment = { view, depthClearValue, ...ops };
        encoder.beginRenderPass({ colorAttachments: [], depthStencilAttachment }).end();
      });
      device.queue.submit([encoder.finish()]);
      return texture;
    }
    return { settle, wallInRows, layers };
  }

  test('flipY reads the top of the texture as the bottom of the view', async () => {
    const { settle, wallInRows } = await scene();
    const depthTexture = wallInRows(0, SIDE / 2);
    expect(await settle({ depthTexture })).toEqual([BELOW]);
    expect(await settle({ depthTexture, flipY: true })).toEqual([ABOVE]);
  });

  test("with flipY a viewport stays in the texture's pixels", async () => {
    const { settle, wallInRows } = await scene({ x: 0, y: 0, width: SIDE, height: SIDE / 2 });
    expect(await settle({ depthTexture: wallInRows(0, SIDE / 4), flipY: true })).toEqual([ABOVE]);
  });

  test('each layer of an array hides by its own depth', async () => {
    const { settle, layers } = await scene();
    const depthTexture = layers([1, WALL, 1, WALL]);
    const seen: number[] = [];
    for (const layer of [0, 1, 2, 3]) seen.push((await settle({ depthTexture, layer })).length);
    expect(seen).toEqual([2, 0, 2, 0]);
    expect(await settle({ depthTexture: layers([WALL]), layer: 0 })).toEqual([]);
    const single = layers([WALL], { textureBindingViewDimension: '2d-array' });
    expect(await settle({ depthTexture: single })).toEqual([]);
  });

  test('a layer or a flag that is wrong is refused', async () => {
    const { settle, layers } = await scene();
    const depthTexture = layers([1, 1]);
    gatherWarnings();
    expect(() => settle({ depthTexture, layer: 2 })).toThrow('layer is 2; use a whole number');
    expect(() => settle({ depthTexture, layer: 0, flipY: 1 as never })).toThrow('flipY is 1');
  });
});

test('views with one depth share its pyramid, which a sort between them leaves whole', async () => {
  const device = await borrowedDevice();
  const watch = watchDevice(device);
  const culler = await testCuller(device, 3000);
  const matrices = sequence(3000).flatMap((id) => boxMatrix([0, id % 2 ? -5 : 5, -10 - id / 1000]));
  culler.setInstances({ matrices });
  const [upper, lower] = [0, 1].map((half) => {
    const depths = new Float32Array(SIDE * SIDE).fill(1);
    depths.fill(WALL, (half * SIDE * SIDE) / 2, ((half + 1) * SIDE * SIDE) / 2);
    return depthTextureOf(device, { width: SIDE, height: SIDE, samples: [depths] });
  });
  const views = ([undefined, 'back-to-front', undefined] as const).map((sort) =>
    culler.createView({ sort, occlusion: true }),
  );
  async function frame(...textures: GPUTexture[]) {
    const encoder = device.createCommandEncoder();
    const before = watch.calls.dispatches;
    const lens = camera({ viewport: { width: SIDE, height: SIDE } });
    for (const _ of sequence(2)) {
      culler.cull(
        encoder,
        views.map((view) => facing(view, lens)),
      );
      culler.cullLate(
        encoder,
        views.map((view, index) => ({ view, depthTexture: textures[index] })),
      );
    }
    const dispatches = (watch.calls.dispatches - before) / 2;
    device.queue.submit([encoder.finish()]);
    const lists = await Promise.all(views.map((view) => view.readVisible()));
    return { dispatches, sides: lists.map((ids) => [ids.length, ids[0]]) };
  }
  await frame(upper, upper, upper);
  const shared = await frame(upper, upper, upper);
  const apart = await frame(upper, lower, upper);
  expect(shared.sides).toEqual([BELOW, BELOW, BELOW].map((id) => [1500, id]));
  expect(apart.sides).toEqual([BELOW, ABOVE, BELOW].map((id) => [1500, id]));
  expect([apart.dispatches - shared.dispatches, watch.uncaptured]).toEqual([4, []]);
});
