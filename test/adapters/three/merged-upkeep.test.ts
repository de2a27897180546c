// When meshes are merged and freed.
import { setImmediate, setTimeout } from 'node:timers/promises';
import * as THREE from 'three/webgpu';
import { expect, onTestFinished, test, vi } from 'vitest';
import { cullScene } from '../../../src/adapters/three/index.js';
import { Members } from '../../../src/adapters/three/ordinary/members.js';
import { sequence } from '../../support/culler-scenes.js';
import { ownDevice } from '../../support/device.js';
import { headlessCanvas, installGlobals } from '../../support/headless.js';
import { SLOW } from '../../support/slow.js';
import { createRenderer } from '../../support/three.js';
import { meshesOf, town } from '../../support/town.js';
import { gatherWarnings } from '../../support/warnings.js';
import { afterCall, watchDevice } from '../../support/watch-device.js';
import { LEFT } from './stage.js';
import { openTwins, type Side, sunlit } from './twins.js';
import { litMesh, CENTRE, expectAllTaken, READY, reasonsOf, YARD, yard } from './yard.js';

const twins = await openTwins();

/** What the library has made on a device from now on, and not destroyed. */
function watchMemory(device: GPUDevice) {
  const { live } = watchDevice(device);
  const textures = new Set<GPUTexture>();
  afterCall(device, 'createTexture', (texture) => {
    textures.add(texture);
    afterCall(texture, 'destroy', () => textures.delete(texture));
  });
  const isOurs = ({ label }) => label.startsWith('webgpu-cull');
  return () =>
    [...live].filter(isOurs).reduce((sum, { size }) => sum + size, 0) +
    [...textures].filter(isOurs).reduce((sum, { width, height }) => sum + 16 * width * height, 0);
}

/** Frames, with time between them, on the culled side alone. */
async function renderUntil({ culled }, isDone: () => boolean) {
  await expect
    .poll(
      () => {
        culled.renderer.setRenderTarget(culled.target);
        culled.draw();
        culled.renderer.setRenderTarget(null);
        return isDone();
      },
      { timeout: 60_000, interval: 10 },
    )
    .toBe(true);
}

/** A slice is then so many steps, and runs only when the result is called. */
function holdSlices(steps = 25) {
  let clock = 0;
  const held: (() => void)[] = [];
  vi.spyOn(performance, 'now').mockImplementation(() => (clock += 3 / steps));
  vi.stubGlobal('MessageChannel', function () {
    const port1 = { close() {}, onmessage() {} };
    return { port1, port2: { postMessage: () => held.push(() => port1.onmessage()) } };
  });
  onTestFinished(() => void vi.restoreAllMocks().unstubAllGlobals());
  return async () => {
    await setImmediate();
    for (const run of held.splice(0)) run();
    await setImmediate();
  };
}

test('with no call of ready, three.js draws the meshes until they are merged, and again after an edit', async () => {
  const rig = await twins((side) => yard(side));
  const isTaken = () => rig.culling.explain().length === 0;
  expect(reasonsOf(rig.culling)).toEqual([
    expect.stringMatching(`^${YARD}: .*has not been merged yet`),
  ]);
  await rig.shows(undefined, LEFT);
  await renderUntil(rig, isTaken);
  await rig.same();
  await rig.shows((all) => all[CENTRE].geometry.scale(2, 2, 2));
  expect(isTaken()).toBe(false);
  await renderUntil(rig, isTaken);
  await rig.same();
});

test('a frame is right at any point of the work between frames', async () => {
  // The first batch goes whole, which moves the draws of the second.
  const make = (id: number) => Object.assign(litMesh(id), { receiveShadow: id < 80 });
  const rig = await twins((side) => yard(side, make), READY);
  const nextSlice = holdSlices();
  await rig.shows((all) => {
    for (const mesh of all.slice(0, 50)) mesh.removeFromParent();
    for (const mesh of all.slice(50, 80)) mesh.geometry.scale(0.5, 1, 1);
    all[80].parent!.add(
      ...sequence(30).map((id) =>
        litMesh(id)
          .translateX(id - 15)
          .translateY(1.5),
      ),
    );
  });
  let isReady = false;
  void rig.culling.ready().then(() => (isReady = true));
  let frames = 0;
  for (; !isReady; frames++) {
    await nextSlice();
    for (const { camera } of [rig.culled, rig.stock]) camera.rotateY(frames % 2 ? 0.3 : -0.3);
    for (const all of [rig.made, rig.stockMade]) all[50 + (frames % 90)].rotateX(0.5);
    await rig.same();
  }
  expect(frames).toBeGreaterThan(10);
  expectAllTaken(rig);
});

/** Makes an edit between two slices, while the first mesh waits for its buffer. */
function whileMerging(device: GPUDevice, edit: () => unknown) {
  let isArmed = true;
  afterCall(device, 'createBuffer', ({ label }) => {
    if (isArmed && label.includes('pooled indices')) queueMicrotask(edit);
    isArmed &&= !label.includes('pooled indices');
  });
}

const RACES: Record<string, (mesh: ReturnType<typeof litMesh>, side: Side) => unknown> = {
  'turns into a wireframe': ({ material }) => (material.wireframe = true),
  'is mirrored': (mesh) => {
    mesh.scale.x = -1;
    mesh.updateMatrixWorld();
  },
  'is switched off': (mesh, { renderer, scene, isCulled }) =>
    isCulled && cullScene(renderer, scene).configure(mesh, { enabled: false }),
};
test.each(Object.keys(RACES))('a mesh %s while it is being merged', async (name) => {
  const rig = await twins((side) => {
    const heavy = new THREE.SphereGeometry(0.3, 32, 16);
    const all = yard(side, (id) => Object.assign(litMesh(id), { geometry: heavy }));
    all[0].position.set(0, 2, 7);
    return [all[0], all[CENTRE]];
  });
  whileMerging(rig.device, () => {
    for (const mesh of rig.made) RACES[name](mesh, rig.culled);
    for (const mesh of rig.stockMade) RACES[name](mesh, rig.stock);
  });
  await rig.culling.ready();
  await rig.same();
  expect(rig.made.map((mesh) => rig.culling.isCulled(mesh))).toEqual([
    false,
    name === 'is mirrored',
  ]);
});

test('static meshes that are merged after a frame have their colours and places', async () => {
  const unmoving = (id: number) => Object.assign(litMesh(id), { static: true });
  const rig = await twins((side) => yard(side, unmoving));
  rig.culled.draw();
  for (const { scene } of [rig.culled, rig.stock]) scene.add(unmoving(0).translateY(2));
  await expect.poll(() => reasonsOf(rig.culling), { timeout: 60_000 }).toEqual([]);
  await rig.shows();
});

test('meshes that get another parent during a survey are merged once', async () => {
  const rig = await twins((side) => [yard(side)[0].parent!, side.add(new THREE.Group() as never)]);
  const add = vi.spyOn(Members.prototype, 'add');
  const nextSlice = holdSlices(2);
  const ready = rig.culling.ready();
  await nextSlice();
  vi.unstubAllGlobals();
  for (const [row, last] of [rig.made, rig.stockMade]) last.add(row);
  await nextSlice();
  await ready;
  await rig.culling.ready();
  await rig.same();
  expect(add).toHaveBeenCalledTimes(YARD);
});

test('a mesh that never stays as it was merged is merged ever more seldom', SLOW, async () => {
  const rig = await twins((side) => yard(side)[CENTRE], READY);
  let clock = performance.now();
  vi.spyOn(performance, 'now').mockImplementation(() => clock);
  onTestFinished(() => void vi.restoreAllMocks());
  let merges = 0;
  vi.spyOn(rig.made.geometry, 'addEventListener').mockImplementation(() => {
    merges++;
  });
  for (const _ of sequence(60)) {
    clock += 500;
    rig.made.geometry.index!.needsUpdate = true;
    await renderUntil(rig, () => true);
    await setTimeout(10);
  }
  expect(merges).toBeGreaterThan(1);
  expect(merges).toBeLessThan(9);
  expect(reasonsOf(rig.culling)).toEqual([expect.stringMatching(/^1: it is edited again/)]);
});

test('memory is within 2.5 times the geometry, is flat as models come and go, and ends with them', async () => {
  const rig = await twins(sunlit);
  const bytes = watchMemory(rig.device);
  const used: number[] = [];
  const { scene } = rig.culled;
  const resident = town(15, { seed: 1 });
  scene.add(resident);
  for (const seed of sequence(5)) {
    const model = town(5, { seed: 2 + (seed % 2) });
    scene.add(model);
    await rig.culling.ready();
    await renderUntil(rig, () => true);
    used.push(bytes());
    if (seed === 0) {
      const geometries = new Set(meshesOf(scene).map(({ geometry }) => geometry));
      const arrays = [...geometries].flatMap(({ attributes, index }) => [
        ...Object.values(attributes),
        index!,
      ]);
      expect(bytes()).toBeLessThan(
        2.5 * arrays.reduce((sum, { array }) => sum + array.byteLength, 0),
      );
    }
    model.removeFromParent();
  }
  expect(used[4]).toBeLessThan(1.05 * used[2]);
  expect(used[4]).toBeLessThan(1.5 * used[0]);
  scene.clear();
  await renderUntil(rig, () => bytes() === 0);
});

test.each(['culling', 'scene'])(
  'disposing of the %s frees everything, at any point of the merging',
  async (name) => {
    const rig = await twins((side) => void side.scene.add(town(10)));
    const bytes = watchMemory(rig.device);
    const { renderer, scene } = rig.culled;
    for (const share of [0, 0.5, 1]) {
      const culling = cullScene(renderer, scene);
      const outcome = culling.ready().catch(({ code }) => code);
      if (share === 1) await outcome;
      else await expect.poll(() => bytes() >= share * 1e6, { interval: 1 }).toBe(true);
      (name === 'scene' ? scene : culling).dispose();
      await outcome;
      culling.dispose();
      await expect.poll(bytes).toBe(0);
      if (share === 0) expect(await outcome).toBe(name === 'scene' ? undefined : 'destroyed');
    }
    const listeners = meshesOf(scene).flatMap(
      ({ geometry }) => geometry['_listeners']?.dispose ?? [],
    );
    expect(listeners).toEqual([]);
  },
);

test.each(['pooled vertices', 'merged indices'])(
  'with no memory for its %s, no frame is lost, and it is tried again',
  async (label) => {
    const warnings = gatherWarnings();
    const rig = await twins((side) => yard(side));
    const { device } = rig;
    const create = device.createBuffer.bind(device);
    let isFull = true;
    const createBuffer = (own) =>
      create(isFull && own.label?.includes(label) ? { ...own, size: 2 ** 40 } : own);
    Object.defineProperty(device, 'createBuffer', { value: createBuffer, configurable: true });
    onTestFinished(() => void (isFull = false));
    await rig.culling.ready();
    await rig.shows(undefined, LEFT);
    expect(reasonsOf(rig.culling)).toEqual([`${YARD}: the device had no memory for it`]);
    expect(warnings).toEqual([expect.stringContaining('without merging')]);
    isFull = false;
    await rig.culling.ready();
    await rig.same();
    expectAllTaken(rig);
  },
);

test("the user's objects gain nothing", async () => {
  const rig = await twins((side) => yard(side)[CENTRE], READY);
  await rig.shows();
  const membersOf = (mesh) =>
    [mesh, mesh.material, mesh.parent].map((owner) => [
      Object.getPrototypeOf(owner),
      Reflect.ownKeys(owner).filter((name) => name !== '_listeners'),
    ]);
  expect(membersOf(rig.made)).toEqual(membersOf(rig.stockMade));
});

test('ready starts a renderer that has not been started', SLOW, async () => {
  const device = await ownDevice();
  installGlobals();
  const renderer = new THREE.WebGPURenderer({ device, canvas: headlessCanvas(device, 8, 8) });
  const culling = cullScene(renderer, new THREE.Scene().add(town(1)));
  onTestFinished(() => culling.dispose());
  await culling.ready();
  expectAllTaken({ culling });
});

test('ready rejects on a lost device', async () => {
  const device = await ownDevice();
  const renderer = await createRenderer(device);
  const culling = cullScene(renderer, new THREE.Scene().add(town(1)));
  onTestFinished(() => culling.dispose());
  device.destroy();
  await expect(culling.ready()).rejects.toMatchObject({ code: 'device-lost' });
});
