// The rules of `cullScene`, which are the same in every engine.

import { describe, expect, test } from 'vitest';
import { sequence } from '../support/culler-scenes.js';
import { field, placed } from '../support/engines/rig.js';
import { gatherWarnings } from '../support/warnings.js';
import { watchDevice } from '../support/watch-device.js';
import { type Engine, ENGINES, useEngine } from './engines.js';

type Scene = ReturnType<ReturnType<typeof useEngine>>;

const CULLED = { isCulled: true };
const LEFT = { isCulled: false };
const failure = (code, text) =>
  expect.objectContaining({ code, message: expect.stringContaining(text) });

/** A mesh that the engine draws by default, and what makes it culled, if anything does. */
const LEFT_BY_DEFAULT = {
  'a mesh of 100 instances': { matrices: field(100), remedy: { enabled: true } },
  'a mesh whose shader moves vertices': { looks: ['swaying'], remedy: { margin: 2 } },
};

function addWalledField({ stage }: Scene) {
  const [mesh] = stage.add({ matrices: field(3600) }).meshes;
  const removeWall = stage.addBlock([0, 1.1, -5], [40, 4.2, 0.2]);
  stage.eye.look([0.3, 2.5, -11.1], [0, 2, 0]);
  return { mesh, removeWall };
}

async function expectWallToHide(scene: Scene) {
  const { removeWall } = addWalledField(scene);
  const walled = await scene.stockPicture();
  const culling = await scene.cull({ occlusion: true });
  for (const _ of sequence(2)) await scene.expectPicture(walled, CULLED);
  const { rejected, visible } = await culling.readStats();
  expect(rejected.occlusion).toBeGreaterThan(2 * visible);
  removeWall();
  const { pixels } = await scene.shoot();
  expect((await culling.readStats()).late).toBeGreaterThan(100);
  culling.dispose();
  await scene.expectPicture(pixels, LEFT);
}

const methodsOf = ({ rig }: Scene) =>
  rig.hosts().map((host) =>
    Object.entries(Object.getOwnPropertyDescriptors(host))
      .filter(([, { value }]) => typeof value === 'function')
      .map(([name, { value }]) => [name, value]),
  );

const RULES: Record<string, (scene: Scene, engine: Engine) => Promise<void>> = {
  // It comes first, while the engine has drawn nothing.
  async "an engine's very first frame is culled"(scene) {
    scene.stage.add({ matrices: field(400) });
    const culling = await scene.cull({ occlusion: true });
    const { pixels, hasCulledDraws } = await scene.shoot();
    expect(hasCulledDraws).toBe(true);
    culling.dispose();
    await scene.expectPicture(pixels, LEFT);
  },

  async '`explain` says why each mesh is left, the most first, and `ready` resolves'({
    stage,
    cull,
    shoot,
  }) {
    const add = (count: number, more = {}) =>
      stage.add({ matrices: field(count), ...more }).meshes[0];
    const few = [add(100), add(25), add(36)];
    const swaying = [add(400, { looks: ['swaying'] }), add(400, { looks: ['swaying'] })];
    const off = add(400);
    add(400);
    const culling = await cull();
    culling.configure(off, { enabled: false });
    await culling.ready();
    await shoot();
    const summary = () =>
      culling
        .explain()
        .map(({ reason, remedy, objects }) => [
          `${reason}; ${remedy}`,
          objects.map((one) => [...few, ...swaying, off].indexOf(one)),
        ]);
    expect(summary()).toEqual([
      [expect.stringMatching(/too few instances.*minInstances/), [0, 1, 2]],
      [expect.stringMatching(/may move vertices.*margin/), [3, 4]],
      [expect.stringMatching(/switched off.*enabled: true/), [5]],
    ]);
    for (const mesh of [...few, ...swaying, off])
      culling.configure(mesh, { enabled: true, margin: 2 });
    stage.addBlock([0, 1, 0], [1, 1, 1]);
    await culling.ready();
    await shoot();
    expect(summary()).toEqual([
      [expect.stringMatching(/has no \w+ instances|too small to gain/), [-1]],
    ]);
    culling.dispose();
    await expect(culling.ready()).rejects.toEqual(failure('destroyed', 'disposed of'));
    expect(() => culling.explain()).toThrow('disposed of');
  },

  ...Object.fromEntries(
    Object.entries(LEFT_BY_DEFAULT).map(([name, { remedy, ...spec }]) => [
      `${name} is left to the engine, but for ${JSON.stringify(remedy)}`,
      async ({ stage, stockPicture, cull, expectPicture }: Scene) => {
        const [mesh] = stage.add({ matrices: field(400, 3), ...spec }).meshes;
        stage.addBlock([0, 3, 0], [1, 1, 1]);
        const stock = await stockPicture();
        const culling = await cull();
        await expectPicture(stock, LEFT);
        expect([culling.isCulled(mesh), (await culling.readStats()).tested]).toEqual([false, 0]);
        culling.configure(mesh, remedy);
        await expectPicture(stock, CULLED);
        expect(culling.isCulled(mesh)).toBe(true);
        culling.configure(mesh, { enabled: false });
        await expectPicture(stock, LEFT);
        expect(culling.isCulled(mesh)).toBe(false);
      },
    ]),
  ),

  async "a shader that reads the instance's index is culled only where it keeps it"(scene, engine) {
    const [mesh] = scene.stage.add({ matrices: field(400), looks: ['striped'] }).meshes;
    const stock = await scene.stockPicture();
    (await scene.cull()).configure(mesh, { margin: 2 });
    await scene.expectPicture(stock, { isCulled: engine.name === 'three.js' });
  },

  async 'a mesh stays culled when its count falls under minInstances'(scene) {
    const crowd = scene.stage.add({ matrices: field(400) });
    crowd.setCount(230);
    const stock = await scene.stockPicture();
    const culling = await scene.cull();
    await scene.expectPicture(stock, LEFT);
    crowd.setCount(400);
    await scene.shoot();
    crowd.setCount(230);
    await scene.expectPicture(stock, CULLED);
    expect((await culling.readStats()).tested).toBe(230);
  },

  async 'a mesh that is switched off is not culled, and not counted'(scene) {
    const [first, second] = [0, 1].map((seed) =>
      scene.stage.add({ matrices: field(400, 2, seed) }),
    );
    const culling = await scene.cull();
    await scene.shoot();
    second.setEnabled(false);
    expect((await scene.shoot()).hasCulledDraws).toBe(true);
    expect([first, second].map(({ meshes }) => culling.isCulled(meshes[0]))).toEqual([true, false]);
    expect((await culling.readStats()).tested).toBe(400);
  },

  async 'an option that is undefined stays as it is, and null removes the LODs'(scene) {
    const [mesh] = scene.stage.add({ matrices: field(400) }).meshes;
    const culling = await scene.cull();
    async function statsWith(options) {
      culling.configure(mesh, options);
      await scene.shoot();
      return culling.readStats();
    }
    const { visibleByLod } = await statsWith({ lods: [scene.lod('ball', 12), scene.lod('box')] });
    expect(Math.min(...visibleByLod)).toBeGreaterThan(5);
    expect(await statsWith({ lods: undefined, minPixels: 2 })).toMatchObject({ visibleByLod });
    const { rejected } = await statsWith({ lods: null, minPixels: 15 });
    expect(rejected.size).toBeGreaterThan(5);
    expect(await statsWith({ minPixels: undefined, enabled: undefined })).toMatchObject({
      rejected,
      visibleByLod: [expect.any(Number)],
    });
  },

  async 'meshes may have any number of different options'(scene) {
    const meshes = sequence(40).map(
      (index) =>
        scene.stage.add({ matrices: placed([[index / 2 - 10, index % 2, index % 3]]) }).meshes[0],
    );
    const culling = await scene.cull();
    meshes.forEach((mesh, index) => culling.configure(mesh, { minPixels: (index + 1) / 100 }));
    await scene.shoot();
    expect([scene.draws.count(), (await culling.readStats()).tested]).toEqual([40, 40]);
  },

  async 'options that cannot apply bring one warning'(scene) {
    const warnings = gatherWarnings();
    const [mesh] = scene.stage.add({ matrices: field(400), looks: ['swaying'] }).meshes;
    const stock = await scene.stockPicture();
    (await scene.cull()).configure(mesh, { minPixels: 2 });
    for (const _ of sequence(3)) await scene.expectPicture(stock, LEFT);
    expect(warnings).toEqual([expect.stringContaining('give it a margin')]);
  },

  async "a second call, as React's StrictMode makes, gives the same culling"(scene) {
    const [mesh] = scene.stage.add({ matrices: field(400) }).meshes;
    const stock = await scene.stockPicture();
    const [first, second] = await Promise.all([scene.cull(), scene.cull()]);
    expect(second).toBe(first);
    await scene.expectPicture(stock, CULLED);
    first.dispose();
    await scene.expectPicture(stock, LEFT);
    const third = await scene.cull();
    first.dispose();
    await scene.expectPicture(stock, CULLED);
    expect([first.isCulled(mesh), third.isCulled(mesh)]).toEqual([false, true]);
  },

  async "a second call replaces the scene's options, and keeps those of its meshes"(scene) {
    const { mesh } = addWalledField(scene);
    const stock = await scene.stockPicture();
    const culling = await scene.cull();
    async function hiddenWith(options) {
      await scene.cull(options);
      for (const _ of sequence(2)) await scene.expectPicture(stock, CULLED);
      return (await culling.readStats()).rejected.occlusion;
    }
    expect(await hiddenWith({ occlusion: true })).toBeGreaterThan(100);
    expect(await hiddenWith({})).toBe(0);
    await scene.cull({ minInstances: 5000 });
    await scene.expectPicture(stock, LEFT);
    culling.configure(mesh, { enabled: true });
    expect(await hiddenWith({ minInstances: 6000, occlusion: true })).toBeGreaterThan(100);
  },

  'a wall hides instances on the canvas, which show at once when it goes': expectWallToHide,

  async 'the same in a post-process'(scene) {
    scene.stage.addPostProcess();
    await expectWallToHide(scene);
  },

  async 'each of 25 cameras keeps its history'({ stage, cull, lod, shoot, draws }) {
    const [mesh] = stage.add({ matrices: placed([[0, 0, 0]]) }).meshes;
    const eyes = [stage.eye, ...sequence(24).map(() => stage.addEye())];
    eyes.forEach((eye, index) => eye.frame(index / 32, 1 / 32));
    (await cull()).configure(mesh, { lods: [lod('ball', 10), lod('box')], hysteresis: 0.3 });
    async function lodsFrom(distanceOf: (index: number) => number) {
      eyes.forEach((eye, index) => eye.look([0, 0, distanceOf(index)], [0, 0, 0]));
      await shoot();
      const counts = await draws.instanceCounts();
      return eyes.map((_, index) => counts.slice(2 * index, 2 * index + 2).indexOf(1));
    }
    const lods = eyes.map((_, index) => index % 2);
    expect(await lodsFrom((index) => (lods[index] ? 20 : 5))).toEqual(lods);
    // Each is now past the threshold, but within the band.
    for (const _ of sequence(3))
      expect(await lodsFrom((index) => (lods[index] ? 9 : 12))).toEqual(lods);
  },

  async 'dispose undoes every patch, however often it is repeated'(scene) {
    const { mesh } = addWalledField(scene);
    const lods = [scene.lod('box', 12), scene.lod('box')];
    const stock = await scene.stockPicture();
    const before = methodsOf(scene);
    for (const _ of sequence(3)) {
      const culling = await scene.cull({ occlusion: true });
      culling.configure(mesh, { lods });
      await scene.expectPicture(stock, CULLED);
      expect(methodsOf(scene)).not.toEqual(before);
      culling.dispose();
      expect(methodsOf(scene)).toEqual(before);
    }
    await scene.expectPicture(stock, LEFT);
  },

  async 'a mesh that is disposed of frees its memory'(scene) {
    const { live } = watchDevice(scene.device);
    const ours = () => [...live].filter(({ label }) => label.startsWith('webgpu-cull'));
    const crowd = scene.stage.add({ matrices: field(400) });
    await scene.cull();
    expect((await scene.shoot()).hasCulledDraws).toBe(true);
    expect(ours().length).toBeGreaterThan(5);
    crowd.remove();
    await scene.shoot();
    expect(ours()).toEqual([]);
  },

  async 'bad calls are refused, and harm nothing'(scene, { folder, lodField }) {
    const { cullScene } = await import(`../../src/adapters/${folder}/index.ts`);
    const [mesh] = scene.stage.add({ matrices: field(400) }).meshes;
    const stock = await scene.stockPicture();
    const culling = await scene.cull();
    const refusals = [
      [() => cullScene({}), '; pass'],
      [() => scene.cull({ occlude: true }), 'occlude'],
      [() => scene.cull({ occlusion: 1, minInstances: 900 }), 'options.occlusion'],
      [() => scene.cull({ minInstances: -1 }), 'options.minInstances'],
      [() => culling.configure({}, {}), 'pass a Mesh'],
      [() => culling.configure(mesh, { lods: [{ [lodField]: 1 }] }), 'is 1; pass a'],
      [() => culling.configure(mesh, { enabled: false, margin: -1 }), 'options.margin is -1'],
    ];
    // three.js draws a LOD with a shader of its own.
    if (lodField === 'mesh')
      refusals.push([() => culling.configure(mesh, { lods: [scene.lod('bare')] }), 'has no']);
    for (const [call, text] of refusals)
      await expect(async () => call()).rejects.toEqual(failure('invalid-argument', text));
    await scene.expectPicture(stock, CULLED);
    culling.dispose();
    expect(() => culling.configure(mesh, {})).toThrow(failure('destroyed', 'cullScene again'));
    await expect(culling.readStats()).rejects.toEqual(failure('destroyed', 'cullScene again'));
  },
};

describe.each(ENGINES)('$name', (engine) => {
  const openScene = useEngine(engine);
  test.each(Object.keys(RULES))('%s', (name) => RULES[name](openScene(), engine));
});
