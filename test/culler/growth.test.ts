import { describe, expect, test } from 'vitest';
import { createBoundsService, type Culler, type View } from 'webgpu-cull';
import { readBuffer } from '../support/buffers.js';
import { anyCamera, camera } from '../support/cameras.js';
import { checkedCuller } from '../support/checked-culler.js';
import {
  facing,
  idsByDraw,
  mesh,
  MIXED_MESHES,
  sequence,
  submitCull,
} from '../support/culler-scenes.js';
import { depthTextureOf } from '../support/depth-textures.js';
import { allowErrors, borrowedDevice, ownDevice, testDevice } from '../support/device.js';
import { exhaustMemory } from '../support/exhaust-memory.js';
import { cullAgainst, testCuller } from '../support/occlusion-frames.js';
import { storedDepth } from '../support/occlusion-reference.js';
import { createRandom } from '../support/random.js';
import { placement, randomMatrices64 } from '../support/scenes.js';
import { outcomeOf, thrownBy } from '../support/service-checks.js';
import { SLOW } from '../support/slow.js';
import { gatherWarnings } from '../support/warnings.js';
import { watchDevice } from '../support/watch-device.js';

const TWO_LODS = mesh([{ indexCount: 6, maxDistance: 20 }, { indexCount: 3 }]);
const viewport = { width: 16, height: 16 };
const FROM = camera({ viewport });
const wallAt = (device: GPUDevice, distance: number) =>
  depthTextureOf(device, {
    ...viewport,
    samples: [new Float32Array(256).fill(storedDepth(FROM, distance))],
  });

const CHANGES: Record<string, (culler: Culler) => unknown> = {
  'a larger capacity': (culler) => culler.reserve(5000),
  'many more meshes': (culler) => culler.addMeshes(Array(100).fill(mesh())),
  'a mesh with more LODs': (culler) => culler.addMeshes([MIXED_MESHES[0]]),
  'new bounds and LODs': (culler) => culler.updateMesh(0, { ...TWO_LODS }),
};

describe.each(Object.keys(CHANGES))('with %s', (name) => {
  async function scene() {
    const device = await testDevice();
    const culler = await testCuller(device, 2, [TWO_LODS]);
    culler.setInstances({ matrices: [...placement(0, 0, -19), ...placement(0, 0, -60)] });
    const view = culler.createView({ occlusion: true, hysteresis: 0.2 });
    const wall = wallAt(device, 40);
    await cullAgainst(device, culler, view, FROM, wall);
    return { device, culler, view, wall };
  }

  test('the histories of LODs and occlusion survive, and drawsVersion rises', async () => {
    const { device, culler, view, wall } = await scene();
    const version = view.drawsVersion;
    culler.updateInstances({ ids: [0], matrices: placement(0, 0, -24) });
    CHANGES[name](culler);
    expect(view.drawsVersion).toBeGreaterThan(version);
    expect([...(await view.readVisible())], 'the last cull can still be read').toEqual([0, 1]);
    expect(await cullAgainst(device, culler, view, FROM, wall)).toEqual([0]);
    expect((await idsByDraw(device, view)).slice(0, 2)).toEqual([[0], []]);
    expect(await view.readStats()).toMatchObject({ frame: 2, late: 0, rejected: { occlusion: 1 } });
  });

  test('an encoder that is held across the change, between its phases, is right', async () => {
    const { device, culler, view } = await scene();
    const encoder = device.createCommandEncoder();
    culler.cull(encoder, [facing(view, FROM)]);
    await CHANGES[name](culler);
    await device.queue.onSubmittedWorkDone();
    const depthTexture = wallAt(device, 90);
    culler.cullLate(encoder, [{ view, depthTexture }]);
    device.queue.submit([encoder.finish()]);
    expect(await idsByDraw(device, { draws: view.lateDraws } as View)).toEqual([[], [1]]);
    expect(await cullAgainst(device, culler, view, FROM, depthTexture)).toEqual([0, 1]);
  });
});

describe('when growing finds no memory', () => {
  async function scene(failing: RegExp, open = borrowedDevice) {
    const device = await open();
    const watch = watchDevice(device);
    const memory = { isShort: false };
    exhaustMemory(device, ({ label }) => memory.isShort && failing.test(label!));
    const random = createRandom(140);
    const rig = await checkedCuller('f64', { capacity: 500, meshes: MIXED_MESHES }, device);
    const put = (ids: number[], meshId = 1) =>
      rig.update({
        ids,
        matrices: randomMatrices64(random, ids.length),
        meshIds: ids.map(() => meshId),
        layers: ids.map((id) => id % 3),
        bounds: ids.flatMap(() => [-2, -2, -2, 2, 2, 2]),
      });
    const view = rig.createView({ output: 'matrices', hysteresis: 0.1, layers: 1 });
    const look = () => rig.cull({ view, camera: camera({ eye: [0, 0, 90], far: 300 }) });
    const idler = rig.culler.createView();
    const idle = () => rig.culler.cull(device.createCommandEncoder(), [facing(idler)]);
    /** Says whether a cull was accepted, once the device has answered. */
    async function tryFrame() {
      const outcome = await outcomeOf(Promise.resolve().then(idle));
      await device.queue.onSubmittedWorkDone();
      await new Promise((resolve) => setTimeout(resolve, 5));
      return outcome === 'resolved';
    }
    /** A cull that throws also tries again, so a few are enough once there is memory. */
    const settle = async () => {
      for (const _ of sequence(4)) await tryFrame();
    };
    put(sequence(400));
    await look();
    return { ...rig, watch, memory, put, look, idle, tryFrame, settle, warnings: gatherWarnings() };
  }
  /** A cull binds the larger buffers before it is known that they failed. wgpu reports that at once, and Dawn at a submit. */
  const allowFailedBuffers = () =>
    allowErrors(/^Buffer with 'webgpu-cull .*meshes' label has been destroyed/);
  const PARTS = [
    / (directory|matrices|visible \w+|meshes|own bounds)$/,
    / matrices$/,
    /visible matrices/,
    /slots of/,
  ];

  test.each(PARTS)('reserve rejects, and the culler goes on as it was: %s', async (failing) => {
    const { culler, memory, put, look, watch, warnings } = await scene(failing);
    const bytes = () => [...watch.live].reduce((sum, { size }) => sum + size, 0);
    const before = bytes();
    put(sequence(50, 380));
    memory.isShort = true;
    expect(await outcomeOf(culler.reserve(100_000))).toBe('out-of-memory');
    expect([culler.capacity, warnings.length]).toEqual([500, 1]);
    await look();
    expect(bytes()).toBeLessThan(2 * before);

    memory.isShort = false;
    await culler.reserve(600);
    put(sequence(100, 500));
    await look();
    expect(watch.uncaptured).toEqual([]);
  });

  test.each(PARTS)('edits that culls have applied meanwhile are kept: %s', async (failing) => {
    allowFailedBuffers();
    const rig = await scene(failing);
    rig.memory.isShort = true;
    const grown = outcomeOf(rig.culler.reserve(1000));
    for (const first of [0, 100, 350]) {
      rig.put(sequence(150, first), first % 3);
      rig.put([900]);
      rig.remove([first + 1, 900]);
      rig.idle();
    }
    rig.put([5]);
    expect(await grown).toBe('out-of-memory');
    await rig.look();
    await rig.checkMatrixBuffer();
    rig.expectDecisive();
  });

  test('it recovers though every allocation fails for some frames', SLOW, async () => {
    const rig = await scene(/^webgpu-cull (?!edits)/, ownDevice);
    rig.memory.isShort = true;
    const grown = outcomeOf(rig.culler.reserve(1000));
    rig.put(sequence(100, 350));
    rig.idle();
    expect(await grown).toBe('out-of-memory');
    for (const _ of sequence(3)) await rig.tryFrame();
    rig.memory.isShort = false;
    await rig.settle();
    await rig.look();
    await rig.checkMatrixBuffer();
  });

  test('a sort that finds none while the scene grows is run again', async () => {
    const rig = await scene(/sorting space/);
    rig.memory.isShort = true;
    const grown = rig.culler.reserve(1000);
    rig.set({ matrices: randomMatrices64(createRandom(1), 900) });
    rig.idle();
    await grown;
    rig.memory.isShort = false;
    await rig.settle();
    await rig.look();
    rig.expectDecisive();
  });

  test('a view that was made meanwhile goes back too', async () => {
    const rig = await scene(/directory/);
    rig.memory.isShort = true;
    const grown = outcomeOf(rig.culler.reserve(1000));
    const view = rig.createView();
    expect(await grown).toBe('out-of-memory');
    await rig.cull({ view, camera: camera({ eye: [0, 0, 90], far: 300 }) });
    rig.expectDecisive();
  });

  test('ids that came and went meanwhile do no harm', async () => {
    const rig = await scene(PARTS[0]);
    rig.memory.isShort = true;
    const grown = outcomeOf(rig.culler.reserve(5000));
    rig.put(sequence(1000, 500));
    rig.remove(sequence(1000, 500));
    expect(await grown).toBe('out-of-memory');
    await rig.look();
    rig.expectDecisive();
  });

  test.each(['memory is freed', 'they are removed'])(
    'instances and meshes that need the larger buffers wait until %s',
    async (remedy) => {
      allowFailedBuffers();
      const rig = await scene(PARTS[0]);
      const { culler, memory } = rig;
      const settled = () => outcomeOf(culler.reserve(culler.capacity));
      memory.isShort = true;
      void culler.reserve(1000);
      const [added] = culler.addMeshes([TWO_LODS]);
      rig.scene.putMesh(added, TWO_LODS);
      rig.put(sequence(500, 300), added);
      rig.idle();
      for (const _ of sequence(2)) {
        await settled();
        expect(thrownBy(rig.idle).code).toBe('out-of-memory');
      }
      await settled();
      if (remedy === 'memory is freed') {
        memory.isShort = false;
        await culler.reserve(1000);
      } else {
        rig.remove(sequence(500, 300));
        culler.removeMeshes([added]);
      }
      await rig.look();
      await rig.checkMatrixBuffer();
      expect([culler.count, culler.capacity]).toEqual(
        remedy === 'memory is freed' ? [800, 1000] : [300, 500],
      );
    },
  );

  test('a createBuffer that throws is an error at the call', async () => {
    const rig = await scene(/never/);
    const create = rig.device.createBuffer.bind(rig.device);
    const live = rig.watch.live.size;
    Object.defineProperty(rig.device, 'createBuffer', {
      value(descriptor: GPUBufferDescriptor) {
        if (descriptor.label?.endsWith('visible matrices')) throw new RangeError('no memory');
        return create(descriptor);
      },
    });
    expect(thrownBy(() => rig.culler.reserve(1000)).code).toBe('out-of-memory');
    expect(thrownBy(() => rig.culler.addMeshes([mesh()])).code).toBe('out-of-memory');
    expect([rig.culler.capacity, rig.watch.live.size]).toEqual([500, live]);
    await rig.look();
  });
});

test('a cull that is held while the meshes outgrow their tables draws all that it knows', async () => {
  const device = await testDevice();
  const culler = await testCuller(device, 1100, [mesh(), mesh()]);
  const at = (count: number, z: number) => sequence(count).flatMap(() => placement(0, 0, z));
  culler.setInstances({ matrices: at(600, -10), meshIds: sequence(600).map((id) => id % 2) });
  const held = culler.createView();
  const later = culler.createView();
  const encoder = device.createCommandEncoder();
  culler.cull(encoder, [facing(held)]);
  const { draws } = held;
  const [added] = culler.addMeshes([mesh()]);
  culler.updateInstances({ ids: sequence(400, 600), matrices: at(400, 10) });
  culler.updateInstances({
    ids: sequence(70, 1000),
    matrices: at(70, -10),
    meshIds: Array(70).fill(added),
  });
  culler.cull(encoder, [facing(later)]);
  device.queue.submit([encoder.finish()]);
  const halves = [0, 1].map((rest) => sequence(600).filter((id) => id % 2 === rest));
  expect(await idsByDraw(device, { draws } as View)).toEqual(halves);
  expect(await idsByDraw(device, later)).toEqual([...halves, sequence(70, 1000)]);
});

test('the first read of matrixBuffer has what was set during growth', async () => {
  const device = await testDevice();
  const culler = await testCuller(device, 1, []);
  culler.addMeshes([mesh(), mesh()]);
  culler.setInstances({ matrices: placement(1, 2, 3) });
  expect([...new Float32Array(await readBuffer(device, culler.matrixBuffer))]).toEqual(
    placement(1, 2, 3),
  );
});

test('a culler that is never culled frees what it has outgrown', async () => {
  const device = await borrowedDevice();
  const watch = watchDevice(device);
  const culler = await testCuller(device, 1);
  for (const capacity of sequence(20, 2)) await culler.reserve(capacity);
  expect([...watch.live].filter(({ label }) => label.endsWith('slot boxes')).length).toBeLessThan(
    4,
  );
});

test(
  'growth past the size at which groups are larger keeps every instance, seed 141',
  SLOW,
  async () => {
    const random = createRandom(141);
    const rig = await checkedCuller('f32', { capacity: 3000, meshes: MIXED_MESHES });
    rig.set({
      matrices: randomMatrices64(random, 3000),
      meshIds: sequence(3000).map((id) => id % 4),
    });
    const view = rig.createView({ maxVisible: 3000 });
    await rig.cull({ view, camera: anyCamera(random) });
    await rig.culler.reserve(2_000_000);
    rig.update({ ids: sequence(100, 1_999_900), matrices: randomMatrices64(random, 100) });
    for (const _ of sequence(2)) await rig.cull({ view, camera: anyCamera(random) });
    rig.expectDecisive();
  },
);

test('tiles come and go in flat memory, and outgrown buffers are freed', SLOW, async () => {
  const device = await borrowedDevice();
  const watch = watchDevice(device);
  const culler = await testCuller(device, 0, []);
  const service = await createBoundsService(device);
  const live = service.createBoxes(culler);
  const view = culler.createView({ hysteresis: 0.1 });
  const random = createRandom(142);
  const tiles: number[][] = [];
  const bytesAfter = async (swaps: number) => {
    for (const swap of sequence(swaps)) {
      const tile = swap % 10;
      const ids = sequence(200, 200 * tile);
      if (tiles[tile]) {
        culler.removeInstances(ids);
        culler.removeMeshes(tiles[tile]);
      } else void culler.reserve(200 * (tile + 1));
      const meshes = (tiles[tile] = culler.addMeshes(Array(1 + random.index(6)).fill(TWO_LODS)));
      const meshIds = ids.map(() => meshes[random.index(meshes.length)]);
      culler.updateInstances({
        ids,
        meshIds,
        matrices: ids.flatMap(() => placement(tile, 0, -30)),
      });
      submitCull(device, culler, facing(view));
      expect((await view.readStats()).visible).toBe(culler.count);
      if (swap % 50 === 0) await service.nearest(live, [0, 0, 0]);
    }
    return [watch.live.size, [...watch.live].reduce((sum, { size }) => sum + size, 0)];
  };
  const early = await bytesAfter(300);
  const late = await bytesAfter(300);
  expect(late[0]).toBeLessThan(1.2 * early[0]);
  expect(late[1]).toBeLessThan(1.2 * early[1]);
  expect([...watch.live].filter(({ label }) => label.endsWith('slot boxes'))).toHaveLength(1);
  service.destroy();
  culler.destroy();
  expect([watch.live.size, watch.uncaptured]).toEqual([0, []]);
});
