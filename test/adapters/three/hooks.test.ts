// What a program does in the middle of a render.
import * as THREE from 'three/webgpu';
import { expect, test } from 'vitest';
import { cullScene } from '../../../src/adapters/three/index.js';
import { sequence } from '../../support/culler-scenes.js';
import { at, basic, COUNT, field, LEFT, MIDDLE } from './stage.js';
import { openTwins, type Side } from './twins.js';

const twins = await openTwins();

test('a mesh that shows only in a mirror gets its LODs', async () => {
  const rig = await twins((side) => {
    const { renderer, scene, camera } = side;
    const small = new THREE.BoxGeometry(0.3, 0.3, 0.3);
    const ghost = field(basic, side.isCulled ? {} : { geometry: small }).translateY(2);
    if (side.isCulled) cullScene(renderer, scene).configure(ghost, { lods: [{ geometry: small }] });
    const target = new THREE.RenderTarget(64, 64);
    const glass = new THREE.MeshBasicMaterial({ map: target.texture });
    const mirror = new THREE.Mesh(new THREE.PlaneGeometry(4, 4), glass).translateY(2);
    const inside = camera.clone();
    ghost.visible = false;
    mirror.renderOrder = 1;
    mirror.onBeforeRender = () => {
      [mirror.visible, ghost.visible] = [false, true];
      renderer.setRenderTarget(target);
      renderer.render(scene, inside);
      renderer.setRenderTarget(side.target);
      [mirror.visible, ghost.visible] = [true, false];
    };
    scene.add(field(), ghost, mirror);
  });
  rig.culled.renderer.setRenderTarget(rig.culled.target);
  rig.culled.draw();
  await rig.shows();
});

test.each([true, false])('a batch is disposed of; transparent: %s', async (transparent) => {
  const rig = await twins(({ scene }) => {
    const batch = new THREE.BatchedMesh(300, 24, 36, new THREE.MeshNormalMaterial({ transparent }));
    const box = batch.addGeometry(new THREE.BoxGeometry());
    for (const id of sequence(300))
      batch.setMatrixAt(batch.addInstance(box), at(2 * id - 300, 2, 0));
    scene.add(batch, field());
    return batch;
  });
  await rig.shows();
  for (const [batch, { scene }] of [
    [rig.made, rig.culled],
    [rig.stockMade, rig.stock],
  ] as const)
    scene.onAfterRender = () =>
      batch.parent && batch.setVisibleAt(0, false).removeFromParent().dispose();
  await rig.same();
  await rig.shows();
  expect((await rig.stats()).tested).toBe(COUNT);
});

test('a scene clears the canvas, which takes a render of its own', async () => {
  const rig = await twins(({ renderer, scene, target }) => {
    scene.add(field());
    scene.onBeforeRender = () => {
      renderer.setRenderTarget(null);
      renderer.clear();
      renderer.setRenderTarget(target);
    };
  });
  await rig.shows();
  await rig.expectCulled();
});

test('a `render` that was bound before `cullScene` is culled', async () => {
  const rig = await twins((side) => {
    const { renderer, scene, camera } = side;
    scene.add(field());
    side.draw = THREE.WebGPURenderer.prototype.render.bind(renderer, scene, camera);
  });
  await rig.shows();
});

/** Ordinary meshes that look alike, and a box that runs a hook. */
function hookedCrowd({ scene }: Side, hooked: Partial<THREE.Mesh>, depth: number) {
  const source = field(new THREE.MeshNormalMaterial());
  const meshes = sequence(COUNT).map((id) => {
    const mesh = new THREE.Mesh(source.geometry, source.material);
    return mesh.translateX((id % 30) * 2 - 30).translateZ(Math.floor(id / 30) * 2 - 30);
  });
  const box = Object.assign(new THREE.Mesh(source.geometry, basic), hooked);
  const state = { height: 0 };
  box.position.set(1, 2, depth);
  box.onBeforeRender = () => {
    meshes[MIDDLE].position.y = state.height;
    meshes[MIDDLE].updateMatrixWorld();
  };
  scene.add(...meshes, box);
  return state;
}

test.each([
  ['first by its renderOrder', { renderOrder: -1 }, -6],
  ['last by its renderOrder', { renderOrder: 1 }, 3],
  ['nearer', {}, 3],
  ['farther', {}, -6],
])('a hook that is drawn %s moves a repeated mesh', async (_, hooked, depth) => {
  const rig = await twins((side) => hookedCrowd(side, hooked, depth), { isReady: true });
  await rig.shows();
  for (const height of [1, 2, 1.5]) {
    rig.made.height = height;
    rig.stockMade.height = height;
    await rig.same();
  }
});

test('a mesh is elsewhere, and has more instances, only while it is drawn', async () => {
  const rig = await twins((side) => {
    const mesh = side.add(field());
    const put = (x: number, count: number) => () => {
      mesh.position.x = x;
      mesh.count = count;
      mesh.updateMatrixWorld();
    };
    Object.assign(mesh, { onBeforeRender: put(21, COUNT), onAfterRender: put(0, 300) });
  });
  await rig.shows();
  await rig.same();
});

test('a hook widens the camera', async () => {
  const rig = await twins(({ scene, camera }) => {
    const mesh = field();
    const zoom = (to: number) => () => Object.assign(camera, { zoom: to }).updateProjectionMatrix();
    scene.add(Object.assign(mesh, { onBeforeRender: zoom(0.4), onAfterRender: zoom(1) }));
  });
  await rig.shows(undefined, LEFT);
});
