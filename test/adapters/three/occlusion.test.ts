import * as TSL from 'three/tsl';
import * as THREE from 'three/webgpu';
import { expect, test } from 'vitest';
import { occlusionPass } from '../../../src/adapters/three/index.js';
import { readCanvas } from '../../support/engines/pixels.js';
import { nextFrame } from '../../support/three.js';
import { at, basic, field, openStudio } from './stage.js';

const studios = {
  standard: await openStudio(),
  reversed: await openStudio({ reversedDepthBuffer: true }),
  compatibility: await openStudio({}, { featureLevel: 'compatibility' }),
};
const { renderer, stage } = studios.standard;
const sum = (counts: number[]) => counts.reduce((a, b) => a + b, 0);
const wall = (material: THREE.Material = basic) =>
  new THREE.Mesh(new THREE.BoxGeometry(30, 9, 0.2).translate(0, 0, -1), material);
const glass = (color) =>
  new THREE.MeshBasicMaterial({ color, transparent: true, opacity: 0.5, depthWrite: false });

test.each([
  ['standard', { samples: 0 }],
  ['standard', { samples: 4 }],
  ['standard', { stencilBuffer: true }],
  ['reversed', { samples: 0 }],
  ['reversed', { samples: 4 }],
  ['compatibility', { samples: 0 }],
  ['compatibility', { samples: 4 }],
])('a wall hides boxes, which show at once when it goes: %s %j', async (name, options) => {
  const view = studios[name].stage(options);
  const occluder = wall();
  view.scene.add(occluder);
  const stock = field();
  const { culled, drawn: inView } = await view.check(stock);
  await view.same(stock, culled, view.occluded);
  await view.same(stock, culled, view.occluded);
  const { drawn } = await view.same(stock, culled, view.occluded);
  expect(sum(drawn)).toBeLessThan(sum(inView) / 2);
  occluder.visible = false;
  expect((await view.same(stock, culled, view.occluded)).drawn[1]).toBeGreaterThan(0);
  culled.setMatrixAt(0, at(0, 2, 0)).instanceMatrix.needsUpdate = true;
  await view.same(stock, culled, view.occluded);
});

test.each([
  [THREE.SRGBColorSpace, false],
  [THREE.LinearSRGBColorSpace, false],
  [THREE.LinearSRGBColorSpace, true],
])('the same on a canvas in %s, with antialias %s', async (colorSpace, antialias) => {
  const studio = await openStudio({ antialias });
  // With nothing to convert, three.js draws straight to the canvas.
  studio.renderer.outputColorSpace = colorSpace;
  const { scene, culling, cull, occluded } = studio.stage();
  const occluder = wall();
  const mesh = field();
  scene.add(occluder, mesh);
  function shoot(enabled: boolean) {
    cull(mesh, { enabled });
    nextFrame();
    occluded();
    return readCanvas(studio.device, studio.renderer.domElement);
  }
  const walled = await shoot(false);
  for (let frame = 0; frame < 2; frame++) expect(await shoot(true)).toEqual(walled);
  const { rejected, visible } = await culling.readStats();
  expect(rejected.occlusion).toBeGreaterThan(visible);
  occluder.visible = false;
  const open = await shoot(true);
  expect((await culling.readStats()).late).toBe(rejected.occlusion);
  expect(await shoot(false)).toEqual(open);
});

test('occlusionPass gives occlusion to its own pass alone', async () => {
  const view = stage();
  view.scene.add(wall());
  const stock = field();
  const culled = view.culledCopy(stock);
  for (const [pass, hides] of [
    [occlusionPass, true],
    [TSL.pass, false],
  ]) {
    const pipeline = new THREE.RenderPipeline(renderer, pass(view.scene, view.camera));
    await view.same(stock, culled, () => pipeline.render());
    await view.shot(culled, () => pipeline.render());
    expect((await view.culling.readStats()).rejected.occlusion > 0).toBe(hides);
  }
});

test('a render with the same camera, inside one whose late phase is over', async () => {
  const view = stage();
  const inner = new THREE.RenderTarget(64, 64);
  const occluder = wall();
  const pane = wall(glass('red')).translateZ(2);
  pane.onBeforeRender = () => {
    pane.visible = occluder.visible = false;
    renderer.setRenderTarget(inner);
    renderer.render(view.scene, view.camera);
    renderer.setRenderTarget(view.target);
    pane.visible = occluder.visible = true;
  };
  view.scene.add(occluder, pane);
  const stock = field();
  const culled = view.culledCopy(stock);
  for (let frame = 0; frame < 3; frame++) {
    view.camera.position.x += 2;
    await view.same(stock, culled, view.occluded);
  }
});

test('a target with no depth buffer is culled by the frustum alone', async () => {
  const view = stage({ depthBuffer: false });
  const stock = field(basic, { colors: false });
  const culled = view.culledCopy(stock);
  for (let frame = 0; frame < 2; frame++) await view.same(stock, culled, view.occluded);
});

test('a viewport, and a target that is resized', async () => {
  const view = stage();
  view.scene.add(wall());
  const stock = field();
  const { culled } = await view.check(stock, {}, view.occluded);
  view.target.setSize(128, 64);
  view.target.viewport.set(70, 4, 50, 40);
  for (let frame = 0; frame < 3; frame++) await view.same(stock, culled, view.occluded);
});

test('blended things hide nothing, and lie over what appears late', async () => {
  const view = stage();
  const occluder = wall();
  view.scene.add(occluder, wall(glass('red')).translateZ(2));
  const texels = Uint8Array.of(9, 99, 9, 255, 99, 9, 9, 255);
  view.scene.background = Object.assign(new THREE.DataTexture(texels, 2, 1), { needsUpdate: true });
  for (const material of [basic, glass('white')]) {
    const stock = field(material, { colors: material === basic });
    occluder.visible = true;
    const { culled } = await view.check(stock, { sort: material !== basic }, view.occluded);
    await view.same(stock, culled, view.occluded);
    occluder.visible = false;
    await view.same(stock, culled, view.occluded);
  }
});

test('the renderer and the scene are left as they were, even after a throw', () => {
  const { scene, cull, occluded } = stage();
  scene.add(cull(field()));
  const state = () => [
    scene.background,
    renderer.autoClear,
    renderer.getRenderTarget(),
    renderer.getRenderObjectFunction(),
  ];
  const before = state();
  occluded();
  expect(state()).toEqual(before);
  scene.onAfterRender = () => {
    throw new Error('from a hook');
  };
  expect(occluded).toThrow('from a hook');
  expect(state()).toEqual(before);
});
