// What the adapters take, give back, and do without.

import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import * as THREE from 'three/webgpu';
import { describe, expect, onTestFinished, test } from 'vitest';
import { cullScene } from 'webgpu-cull/three';
import { sequence } from '../support/culler-scenes.js';
import { ownDevice } from '../support/device.js';
import { field } from '../support/engines/rig.js';
import { exhaustMemory } from '../support/exhaust-memory.js';
import { nextFrame } from '../support/headless.js';
import { SLOW, slowIf } from '../support/slow.js';
import { createRenderer } from '../support/three.js';
import { gatherWarnings } from '../support/warnings.js';
import { afterCall, watchDevice } from '../support/watch-device.js';
import { ENGINES, useEngine } from './engines.js';

const CULLED = { isCulled: true };
const LEFT = { isCulled: false };
const isOurs = ({ label = '' }: { label?: string }) => label.startsWith('webgpu-cull');
const bytesOf = (live: Set<GPUBuffer>) =>
  [...live].filter(isOurs).reduce((sum, { size }) => sum + size, 0);

describe.each(ENGINES)('$name', (engine) => {
  const openScene = useEngine(engine);

  test(
    'a large mesh gives back its memory though a small one stays',
    slowIf(engine.folder !== 'three'),
    async () => {
      const scene = openScene();
      const { live } = watchDevice(scene.device);
      scene.stage.add({ matrices: field(400) });
      const stock = await scene.stockPicture();
      const large = scene.stage.add({ matrices: field(100_000, 9) });
      await scene.cull();
      await scene.shoot();
      const most = bytesOf(live);
      large.remove();
      for (const _ of sequence(2)) await scene.expectPicture(stock, CULLED);
      expect(bytesOf(live)).toBeLessThan(most / 10);
    },
  );

  test(
    'a buffer that cannot even be asked for leaves the mesh to the engine',
    slowIf(engine.folder !== 'three'),
    async () => {
      const scene = openScene();
      const warnings = gatherWarnings();
      const { device } = scene;
      const createBuffer = device.createBuffer.bind(device);
      const replace = (value) =>
        void Object.defineProperty(device, 'createBuffer', { value, configurable: true });
      scene.stage.add({ matrices: field(400) });
      const stock = await scene.stockPicture();
      replace((descriptor) => {
        if (descriptor.label?.includes('instance range')) throw new RangeError('no memory');
        return createBuffer(descriptor);
      });
      onTestFinished(() => replace(createBuffer));
      await scene.cull();
      await scene.expectPicture(stock, LEFT);
      replace(createBuffer);
      for (const _ of sequence(70)) await scene.shoot();
      await scene.expectPicture(stock, CULLED);
      expect(warnings).toEqual([expect.stringContaining('no memory')]);
    },
  );
});

describe('three.js', () => {
  function sceneOf(count: number) {
    const mesh = new THREE.InstancedMesh(
      new THREE.BoxGeometry(),
      new THREE.MeshBasicMaterial(),
      count,
    );
    mesh.instanceMatrix.array.set(field(count));
    mesh.frustumCulled = false;
    return { scene: new THREE.Scene().add(mesh), mesh };
  }
  async function open(options = {}) {
    const device = await ownDevice(options);
    const renderer = await createRenderer(device);
    renderer.setRenderTarget(new THREE.RenderTarget(16, 16));
    async function render(
      scene: THREE.Scene,
      frames = 1,
      camera = new THREE.PerspectiveCamera(50, 1, 0.1, 9),
    ) {
      for (const _ of sequence(frames)) {
        nextFrame();
        renderer.render(scene, camera);
        await device.queue.onSubmittedWorkDone();
      }
    }
    return { device, renderer, render };
  }

  test('a mesh is removed, and then only other scenes are rendered', async () => {
    const { device, renderer, render } = await open();
    const { live } = watchDevice(device);
    const { scene, mesh } = sceneOf(400);
    cullScene(renderer, scene);
    await render(scene);
    expect(bytesOf(live)).toBeGreaterThan(0);
    mesh.removeFromParent();
    await render(new THREE.Scene(), 900);
    expect(bytesOf(live)).toBe(0);
    await renderer.dispose();
  });

  test.each(['the culling', 'the scene', 'neither'])(
    'dropped scenes are collected, with %s disposed of',
    async (what) => {
      setFlagsFromString('--expose-gc');
      const collectGarbage = runInNewContext('gc');
      const { renderer, render } = await open();
      async function useOne() {
        const { scene, mesh } = sceneOf(400);
        const culling = cullScene(renderer, scene);
        await render(scene);
        expect(culling.isCulled(mesh)).toBe(true);
        if (what === 'the culling') culling.dispose();
        if (what === 'the scene') scene.dispose();
        for (const part of [mesh, mesh.geometry, mesh.material]) part.dispose();
        return new WeakRef(scene);
      }
      const references: WeakRef<object>[] = [];
      for (const _ of sequence(20)) references.push(await useOne());
      await render(new THREE.Scene(), 20);
      await new Promise((resolve) => setTimeout(resolve));
      collectGarbage();
      // three.js itself holds on to a few.
      expect(references.filter((reference) => reference.deref()).length).toBeLessThan(4);
      await renderer.dispose();
    },
  );

  test.each(['visible ids', 'matrices', 'placed matrices'])(
    'without memory for %s the engine draws, until there is some',
    SLOW,
    async (part) => {
      const warnings = gatherWarnings();
      const { device, renderer, render } = await open();
      const errors: string[] = [];
      device.addEventListener('uncapturederror', (event) => errors.push(event.error.message));
      let isShort = true;
      exhaustMemory(
        device,
        ({ label = '' }) =>
          isShort && isOurs({ label }) && (label.endsWith(part) || label.endsWith('probe')),
      );
      const { scene, mesh } = sceneOf(5000);
      const culling = cullScene(renderer, scene);
      scene.onBeforeRender = () => mesh.translateX(0.01).updateMatrixWorld();
      await render(scene, 4);
      errors.length = 0;
      await render(scene, 130);
      expect([culling.isCulled(mesh), errors]).toEqual([false, []]);
      isShort = false;
      await render(scene, 70);
      expect([culling.isCulled(mesh), errors]).toEqual([true, []]);
      expect(warnings).toEqual([expect.stringContaining('memory')]);
      await renderer.dispose();
    },
  );

  test('a frame with occlusion opens no error scope once nothing grows', SLOW, async () => {
    const { device, renderer, render } = await open();
    const { scene, mesh } = sceneOf(400);
    const culling = cullScene(renderer, scene, { occlusion: true });
    const camera = new THREE.PerspectiveCamera(50, 1, 0.1, 9);
    await render(scene, 5, camera);
    let scopes = 0;
    afterCall(device, 'pushErrorScope', () => scopes++);
    await render(scene, 3, camera);
    expect([scopes, culling.isCulled(mesh)]).toEqual([0, true]);
    await renderer.dispose();
  });

  test('without memory for a larger depth pyramid the engine draws', SLOW, async () => {
    gatherWarnings();
    const { device, renderer, render } = await open();
    const errors: string[] = [];
    device.addEventListener('uncapturederror', (event) => errors.push(event.error.message));
    let isShort = false;
    exhaustMemory(device, (descriptor) => isShort && isOurs(descriptor));
    const { scene, mesh } = sceneOf(400);
    const culling = cullScene(renderer, scene, { occlusion: true });
    const camera = new THREE.PerspectiveCamera(50, 1, 0.1, 9);
    await render(scene, 4, camera);
    isShort = true;
    renderer.setRenderTarget(new THREE.RenderTarget(512, 512));
    await render(scene, 3, camera);
    errors.length = 0;
    await render(scene, 5, camera);
    expect([culling.isCulled(mesh), errors]).toEqual([false, []]);
    await renderer.dispose();
  });

  test(
    "Dawn's null back end has room for three.js's 1M instances, but not for ours",
    SLOW,
    async () => {
      gatherWarnings();
      const { device, renderer, render } = await open({ dawnFlags: ['backend=null'] });
      const errors: string[] = [];
      device.addEventListener('uncapturederror', (event) => errors.push(event.error.message));
      const taken = sequence(4).map(() =>
        device.createBuffer({ size: 100e6, usage: GPUBufferUsage.STORAGE }),
      );
      const { scene, mesh } = sceneOf(1e6);
      await render(scene);
      const culling = cullScene(renderer, scene);
      await render(scene, 3);
      errors.length = 0;
      await render(scene, 130);
      expect([culling.isCulled(mesh), errors]).toEqual([false, []]);
      for (const buffer of taken) buffer.destroy();
      await render(scene, 130);
      expect([culling.isCulled(mesh), errors]).toEqual([true, []]);
      await renderer.dispose();
    },
  );
});
