// Each engine in Node, behind one way to build a scene and look at a frame.

import { afterAll, afterEach, beforeAll, expect, onTestFinished } from 'vitest';
import { strictDevice, testDevice } from '../support/device.js';
import { readCanvas } from '../support/engines/pixels.js';
import type { Rig, RigOptions, ShapeName } from '../support/engines/rig.js';
import { headlessCanvas, offerDevice } from '../support/headless.js';
import { watchIndirectDraws } from '../support/indirect-draws.js';

export const ENGINES = [
  {
    name: 'three.js',
    folder: 'three',
    lodField: 'geometry',
    load: () => import('../support/engines/three.js'),
  },
  {
    name: 'Babylon.js',
    folder: 'babylon',
    lodField: 'mesh',
    load: () => import('../support/engines/babylon.js'),
  },
  {
    name: 'PlayCanvas',
    folder: 'playcanvas',
    lodField: 'mesh',
    load: () => import('../support/engines/playcanvas.js'),
  },
];

export type Engine = (typeof ENGINES)[number];

/** One engine for the tests of a group. The result opens a scene, which ends with its test. */
export function useEngine(engine: Engine, options: RigOptions = {}, { isFresh = false } = {}) {
  let device: GPUDevice;
  let canvas: HTMLCanvasElement;
  let rig: Rig;
  let draws: ReturnType<typeof watchIndirectDraws>;
  beforeAll(async () => {
    device = await (isFresh ? strictDevice() : testDevice());
    // The engines destroy their device, and a shared one must last.
    if (!isFresh) device.destroy = () => {};
    draws = watchIndirectDraws(device);
    offerDevice(device);
    canvas = headlessCanvas(device, 128, 96);
    rig = await (await engine.load()).openRig(canvas, options);
  });
  afterEach(() => draws.clear());
  afterAll(() => rig?.dispose());

  return function openScene(far?: number) {
    const stage = rig.openStage(far);
    const cullings = new Set();
    onTestFinished(() => {
      for (const culling of cullings) culling.dispose();
      stage.dispose();
    });
    stage.eye.look([2, 6, -9], [0, 0, 0]);

    async function shoot() {
      await stage.ready();
      draws.clear();
      stage.render();
      const hasCulledDraws = draws.count() > 0;
      return { hasCulledDraws, pixels: await readCanvas(device, canvas) };
    }
    return {
      rig,
      stage,
      device,
      draws,
      shoot,
      lod: (shape: ShapeName, maxDistance?: number) => ({
        [engine.lodField]: stage.lodOf(shape),
        maxDistance,
      }),
      cull: async (given?: object) => {
        const culling = await stage.cull(given);
        cullings.add(culling);
        return culling;
      },
      /** The engine's own picture. Call it while there is no culling. */
      stockPicture: async () => {
        const { pixels, hasCulledDraws } = await shoot();
        expect(hasCulledDraws).toBe(false);
        expect(new Set(pixels).size, 'colours').toBeGreaterThan(2);
        return pixels;
      },
      expectPicture: async (expected: Uint32Array, { isCulled }: { isCulled: boolean }) => {
        const { pixels, hasCulledDraws } = await shoot();
        const differing = pixels.filter((pixel, at) => pixel !== expected[at]).length;
        expect({ differing, isCulled: hasCulledDraws }).toEqual({ differing: 0, isCulled });
      },
    };
  };
}
