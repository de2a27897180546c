// What only Babylon.js lets a program do.

import * as B from '@babylonjs/core';
import { describe, expect, test } from 'vitest';
import { sequence } from '../support/culler-scenes.js';
import { field } from '../support/engines/rig.js';
import { ENGINES, useEngine } from './engines.js';

describe('Babylon.js', () => {
  const openScene = useEngine(ENGINES[1]);

  function openCrowds(count: number) {
    const opened = openScene();
    const crowds = sequence(count).map((seed) =>
      opened.stage.add({ matrices: field(900, 2, seed) }),
    );
    const meshes = crowds.map(({ meshes: [mesh] }) => mesh as B.Mesh);
    crowds.forEach((crowd, at) => crowd.moveParent([0, 2 * (at + 1 - count), 0], 0, 1));
    return { ...opened, scene: opened.stage.scene as B.Scene, crowds, meshes };
  }

  test('a mesh that is switched off for a render target is culled for the camera', async () => {
    const { scene, meshes, ...opened } = openCrowds(2);
    const target = new B.RenderTargetTexture('', 32, scene);
    target.renderList = meshes;
    target.onBeforeRenderObservable.add(() => meshes[1].setEnabled(false));
    target.onAfterRenderObservable.add(() => meshes[1].setEnabled(true));
    scene.customRenderTargets.push(target);
    const stock = await opened.stockPicture();
    const culling = await opened.cull();
    for (const _ of sequence(2)) await opened.expectPicture(stock, { isCulled: true });
    expect(culling.isCulled(meshes[1])).toBe(true);
  });

  test('vertices that a hook replaces are the ones that are culled', async () => {
    const { meshes, ...opened } = openCrowds(2);
    const positions = meshes[1].getVerticesData('position')!.slice();
    const stretch = (factor: number) =>
      meshes[1].setVerticesData(
        'position',
        positions.map((value, at) => (at % 3 === 1 ? factor * value : 0.3 * value)),
      );
    meshes[0].onAfterRenderObservable.add(() => stretch(14));
    const stock = await opened.stockPicture();
    const culling = await opened.cull();
    culling.configure(meshes[1], { minPixels: 0.01 });
    for (const _ of sequence(2)) {
      stretch(1);
      await opened.expectPicture(stock, { isCulled: true });
    }
  });

  test('the stats leave out a mesh that has just been disposed of', async () => {
    const { meshes, ...opened } = openCrowds(2);
    const culling = await opened.cull();
    await opened.shoot();
    meshes[1].dispose();
    expect((await culling.readStats()).tested).toBe(900);
  });
});
