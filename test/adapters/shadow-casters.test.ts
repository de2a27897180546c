// With occlusion, a shadow map lacks the casters that its camera cannot tell of. three.js has tests of its own.

import * as B from '@babylonjs/core';
import { describe, expect, test } from 'vitest';
import { field } from '../support/engines/rig.js';
import { watchTriangles } from '../support/triangles.js';
import { ENGINES, useEngine } from './engines.js';

const CULLED = { isCulled: true };
const KEEP_MAPS = {
  babylon: (scene, isKept) => {
    for (const light of scene.lights)
      Object.assign(light.getShadowGenerator()?.getShadowMap() ?? {}, {
        _refreshRate: Number(!isKept),
      });
  },
  playcanvas: (app, isKept) => {
    for (const light of app.root.findComponents('light')) light.shadowUpdateMode = isKept ? 0 : 2;
  },
};

describe.each(ENGINES.slice(1))('$name', (engine) => {
  const open = useEngine(engine);
  let count: ReturnType<typeof watchTriangles>;

  /** The camera looks down on a small part of the ground. */
  async function openScene(kind: 'cascades' | 'spot') {
    const scene = open(kind === 'spot' ? 9 : 30);
    const { stage } = scene;
    count ??= watchTriangles(scene.device);
    stage.add({ matrices: field(900, 1.6) });
    stage.addBlock([0, -1, 0], [60, 1, 60]);
    stage.addShadows(kind);
    const lookAt = (x: number, z: number) => stage.eye.look([x, 7, z], [x + 0.5, 0, z]);
    lookAt(3, 0);
    await scene.shoot();
    return { ...scene, lookAt, triangles: () => count(() => scene.shoot()) };
  }

  test.each(['cascades', 'spot'] as const)(
    '%s: the picture stays, with fewer triangles',
    async (kind) => {
      const scene = await openScene(kind);
      const places = [
        [3, 0],
        [-2, 4],
        [6, -3],
      ] as const;
      const stock = [];
      for (const [x, z] of places) {
        scene.lookAt(x, z);
        stock.push(await scene.stockPicture());
      }
      await scene.cull();
      await scene.shoot();
      const whole = await scene.triangles();
      await scene.cull({ occlusion: true });
      for (const [at, [x, z]] of places.entries()) {
        scene.lookAt(x, z);
        await scene.expectPicture(stock[at], CULLED);
      }
      expect(await scene.triangles()).toBeLessThan((kind === 'spot' ? 0.7 : 0.9) * whole);
    },
  );

  async function expectStockAfter(
    change: (scene: Awaited<ReturnType<typeof openScene>>) => unknown,
  ) {
    const scene = await openScene('spot');
    const culling = await scene.cull({ occlusion: true });
    await scene.shoot();
    await scene.shoot();
    await change(scene);
    const { pixels } = await scene.shoot();
    culling.dispose();
    KEEP_MAPS[engine.folder](scene.stage.scene, false);
    await scene.shoot();
    await scene.expectPicture(pixels, { isCulled: false });
  }

  test('a map that is kept from now on gets all its casters', () =>
    expectStockAfter(({ stage, lookAt }) => {
      KEEP_MAPS[engine.folder](stage.scene, true);
      lookAt(-3, 5);
    }));

  test('so does one that a second camera samples', () =>
    expectStockAfter(({ stage }) => {
      const other = stage.addEye();
      stage.eye.frame(0, 0.5);
      other.frame(0.5, 0.5);
      other.look([-3, 7, 5], [-2.5, 0, 5]);
    }));

  if (engine.folder === 'babylon')
    test('and one that a target samples a frame late', () =>
      expectStockAfter(async ({ stage }) => {
        const scene = stage.scene as B.Scene;
        const camera = new B.TargetCamera('', new B.Vector3(-3, 7, 5), scene);
        camera.setTarget(new B.Vector3(-2.5, 0, 5));
        const target = new B.RenderTargetTexture('', 64, scene);
        Object.assign(target, { activeCamera: camera, renderList: [...scene.meshes] });
        scene.customRenderTargets.push(target);
        const material = Object.assign(new B.StandardMaterial('', scene), {
          emissiveTexture: target,
          disableLighting: true,
        });
        Object.assign(B.CreateGround('', { width: 2, height: 2 }, scene), {
          material,
        }).position.set(3, 3, 0);
      }));
});
