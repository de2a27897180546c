// Generated LODs of instances, and a scene's minPixels, in every engine.

import { describe, expect, test } from 'vitest';
import { autoLods } from 'webgpu-cull/lods';
import { field } from '../support/engines/rig.js';
import { slowIf } from '../support/slow.js';
import { watchTriangles, wrongShare } from '../support/triangles.js';
import { gatherWarnings } from '../support/warnings.js';
import { watchDevice } from '../support/watch-device.js';
import { ENGINES, useEngine } from './engines.js';

const bytesOf = ({ buffer }: Uint32Array) => new Uint8Array(buffer);
const GLOBES = { matrices: field(100), shape: 'globe' } as const;

describe.each(ENGINES)('$name', (engine) => {
  const open = useEngine(engine);
  let count: ReturnType<typeof watchTriangles>;

  function openScene() {
    const scene = open(60);
    if (!count) {
      count = watchTriangles(scene.device);
      // An engine may hold an encoder from its last frame.
      scene.stage.render();
    }
    async function frame() {
      await scene.stage.ready();
      let pixels;
      const triangles = await count(async () => (pixels = (await scene.shoot()).pixels));
      return { triangles, pixels: bytesOf(pixels) };
    }
    return { ...scene, frame };
  }

  test(
    'after ready, the first frame has fewer triangles and nearly the same picture, and the LODs go with the culling',
    slowIf(engine.folder !== 'three'),
    async () => {
      const { stage, cull, frame, device } = openScene();
      stage.add({ ...GLOBES, looks: ['plain', 'plain'] });
      stage.addBlock([0, -1, 0], [40, 1, 40]);
      stage.addShadows('cascades');
      await frame();
      const stock = await frame();
      const plain = await cull({ minInstances: 1 });
      const culled = await frame();
      plain.dispose();
      const { live } = watchDevice(device);
      const culling = await cull({ lods: autoLods({ pixels: 0.5 }), occlusion: true });
      await culling.ready();
      for (const { triangles, pixels } of [await frame(), await frame()]) {
        expect(triangles).toBeLessThan(culled.triangles / 3);
        expect(wrongShare(pixels, stock.pixels, 128)).toBeLessThan(0.02);
      }
      expect((await culling.readStats()).visibleByLod.filter(Boolean).length).toBeGreaterThan(1);
      const countBuffers = () =>
        [...live].filter(({ label }) => label === 'webgpu-cull LODs').length;
      expect(countBuffers()).toBeGreaterThan(0);
      culling.dispose();
      expect(countBuffers()).toBe(0);
    },
  );

  test(
    'an edited geometry is drawn in full at once, and then gets new LODs',
    slowIf(engine.folder !== 'three'),
    async () => {
      const { stage, cull, frame } = openScene();
      const crowd = stage.add(GLOBES);
      const culling = await cull({ lods: autoLods() });
      await culling.ready();
      const before = await frame();
      crowd.scaleVertices(1.8);
      const edited = await frame();
      expect(edited.triangles).toBeGreaterThan(4 * before.triangles);
      await expect
        .poll(async () => (await frame()).triangles, { timeout: 60_000 })
        .toBeLessThan(edited.triangles / 3);
      expect((await frame()).triangles).toBeGreaterThan(before.triangles);
    },
  );

  test.each(['its own LODs', 'lods: null', 'a margin', 'glass'])(
    'a mesh with %s gets none',
    async (name) => {
      const { stage, cull, frame, lod } = openScene();
      const [mesh] = stage.add({ ...GLOBES, looks: [name === 'glass' ? 'glass' : 'plain'] }).meshes;
      const own = {
        'its own LODs': { lods: [lod('globe')] },
        'lods: null': { lods: null },
        'a margin': { margin: 0.1 },
      }[name];
      const culling = await cull({ minInstances: 1 });
      culling.configure(mesh, own ?? {});
      // The first also measures its vertices.
      await frame();
      const expected = await frame();
      await cull({ minInstances: 1, lods: autoLods() });
      await culling.ready();
      expect(await frame()).toEqual(expected);
    },
  );

  test('if simplifying fails, there is one warning and the picture stays', async () => {
    const warnings = gatherWarnings();
    const { stage, cull, stockPicture, expectPicture } = openScene();
    stage.add(GLOBES);
    stage.add({ ...GLOBES, matrices: field(4, 9, 1) });
    const stock = await stockPicture();
    const lods = { pixels: 1, simplify: () => Promise.reject(new Error('no worker')) };
    await (await cull({ lods })).ready();
    await expectPicture(stock, { isCulled: true });
    expect(warnings).toEqual([expect.stringContaining('without LODs: no worker')]);
  });

  test(
    "a scene's minPixels holds for each mesh that has none of its own",
    slowIf(engine.folder !== 'three'),
    async () => {
      const { stage, cull, frame } = openScene();
      const [mesh] = stage.add({ matrices: field(100) }).meshes;
      const culling = await cull({ minPixels: 14 });
      const ofScene = await frame();
      expect((await culling.readStats()).rejected.size).toBeGreaterThan(10);
      culling.configure(mesh, { minPixels: 0 });
      expect((await frame()).triangles).toBeGreaterThan(ofScene.triangles);
      await cull();
      culling.configure(mesh, { minPixels: 14 });
      expect(await frame()).toEqual(ofScene);
    },
  );

  test.each([{ lods: [] }, { lods: autoLods }, { minPixels: -1 }])(
    '%o is refused',
    async (options) => {
      const { cull } = openScene();
      await expect(cull(options)).rejects.toMatchObject({
        code: 'invalid-argument',
        message: expect.stringContaining(`options.${Object.keys(options)[0]}`),
      });
    },
  );
});
