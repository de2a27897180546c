// A cull that is recorded and not yet submitted outlasts edits and growth.
import { describe, expect, onTestFinished, test } from 'vitest';
import { createBoundsService, type Culler, type View, type ViewOptions } from 'webgpu-cull';
import { readBuffer, storageBuffer } from '../support/buffers.js';
import { camera } from '../support/cameras.js';
import { facing, mesh, readDraws, sequence, submitCull } from '../support/culler-scenes.js';
import { depthTextureOf } from '../support/depth-textures.js';
import { allowErrors, borrowedDevice, testDevice } from '../support/device.js';
import { exhaustMemory } from '../support/exhaust-memory.js';
import { testCuller } from '../support/occlusion-frames.js';
import { storedDepth } from '../support/occlusion-reference.js';
import { placement } from '../support/scenes.js';
import { watchDevice } from '../support/watch-device.js';

const CAPACITY = 20_000;
const OLD = sequence(100);
const SEEN = placement(0, 0, -10);
const HIDDEN = placement(0, 0, 10);
const viewport = { width: 16, height: 16 };
const FROM = camera({ viewport });
const PACKING = { requiredFeatures: ['indirect-first-instance' as const] };

/** All in sight. The first hundred are scattered among the others, in space and in depth. */
const matricesOf = (ids: number[]) =>
  Float32Array.from(ids.flatMap((id) => placement(((id * 37) % 100) / 20, 0, -20 - (id % 50))));
const crowd = (culler: Culler) => culler.setInstances({ matrices: matricesOf(sequence(15_000)) });
const visibleIn = async (view: View) => [...(await view.readVisible())];

/** The draws as a pass that is recorded now would have them. */
const recorded = ({ draws }: View) =>
  ({
    draws: draws.map((draw) => ({
      ...draw,
      ids: { ...draw.ids },
      instances: { ...draw.instances },
      gathered: draw.gathered.map((range) => ({ ...range })),
    })),
  }) as unknown as View;

async function scene(given?: GPUDevice) {
  const device = given ?? (await testDevice(PACKING));
  const culler = await testCuller(device, CAPACITY, Array(8).fill(mesh()));
  culler.setInstances({ matrices: matricesOf(OLD), meshIds: OLD.map((id) => id % 7) });
  const encoder = device.createCommandEncoder();
  const submit = (...more: GPUCommandEncoder[]) =>
    device.queue.submit([encoder, ...more].map((one) => one.finish()));
  return { device, culler, encoder, submit, first: culler.createView(), next: culler.createView() };
}

const EDITS: Record<string, (culler: Culler, device: GPUDevice) => void> = {
  setInstances: crowd,
  'added instances': (culler) => {
    const ids = sequence(15_000, 100);
    culler.updateInstances({ ids, matrices: matricesOf(ids) });
  },
  'a move to a new mesh': (culler) => {
    const [added] = culler.addMeshes([mesh()]);
    culler.updateInstances({ ids: OLD, meshIds: OLD.map(() => added) });
  },
  'a move to a mesh with a freed id': (culler) => {
    culler.removeMeshes([7]);
    const [added] = culler.addMeshes([mesh([{ vertexCount: 3 }])]);
    culler.updateInstances({ ids: OLD, meshIds: OLD.map(() => added) });
  },
  'a further LOD': (culler) =>
    culler.updateMesh(0, { lods: [{ indexCount: 36, maxDistance: 1 }, { indexCount: 3 }] }),
  "a change to the caller's buffer": (culler, device) => {
    const buffer = storageBuffer(device, matricesOf(sequence(300)));
    culler.setInstances({ matrices: { buffer, count: 300 } });
  },
};

const OPTIONS: Record<string, (device: GPUDevice) => ViewOptions> = {
  plain: () => ({}),
  packed: () => ({ packed: true }),
  sorted: () => ({ sort: 'back-to-front', maxDistance: 1000 }),
  'id-ordered': () => ({ sort: 'id' }),
  gathering: (device) => ({
    output: 'matrices',
    gather: [{ buffer: storageBuffer(device, Uint32Array.from(sequence(CAPACITY))), stride: 4 }],
  }),
  occlusion: () => ({ occlusion: true }),
};

describe.each(Object.keys(OPTIONS))('a cull of a %s view', (kind) => {
  test.each(Object.keys(EDITS))('draws what stays in sight across %s', async (edit) => {
    const { device, culler, encoder, submit, next } = await scene();
    const options = OPTIONS[kind](device);
    const view = culler.createView(options);
    culler.cull(encoder, [facing(view, FROM)]);
    if (options.occlusion) {
      const samples = [new Float32Array(256).fill(storedDepth(FROM, 90))];
      const depthTexture = depthTextureOf(device, { ...viewport, samples });
      culler.cullLate(encoder, [{ view, depthTexture }]);
    }
    const pass = recorded(view);
    EDITS[edit](culler, device);
    culler.cull(encoder, [facing(next)]);
    submit();

    const draws = await readDraws(device, pass);
    expect(draws.flatMap(({ ids }) => [...ids]).sort((a, b) => a - b)).toEqual(OLD);
    for (const { draw, ids, instances, gathered } of draws) {
      expect(ids.every((id) => id % 7 === draw.mesh)).toBe(true);
      if (options.gather) expect([instances, gathered[0]]).toEqual([matricesOf([...ids]), ids]);
    }
    expect(await view.readStats()).toMatchObject({ visible: 100, overflow: 0 });
    expect((await next.readStats()).visible).toBe(culler.count);
  });
});

describe('an edit that moves the draws', () => {
  const reshape = (culler: Culler, round: number) =>
    culler.updateMesh(0, { lods: [{ indexCount: 3 + 3 * round }] });

  test('spoils no encoder when each of many has one', async () => {
    const device = await testDevice();
    const culler = await testCuller(device, 250_000, [mesh()]);
    culler.setInstances({ matrices: matricesOf(OLD) });
    const views = sequence(9).map(() => culler.createView());
    const encoders = views.map((view, round) => {
      const encoder = device.createCommandEncoder();
      reshape(culler, round);
      culler.cull(encoder, [facing(view)]);
      return encoder;
    });
    device.queue.submit(encoders.map((encoder) => encoder.finish()));
    for (const view of views) expect(await visibleIn(view)).toEqual(OLD);
  });

  test('is made in place once a copy has found no memory', async () => {
    allowErrors(/destroyed|invalid/i);
    const { device, culler, first, next } = await scene(await borrowedDevice());
    let copies = 0;
    exhaustMemory(device, ({ label }) => label!.endsWith('slot boxes') && ++copies > 0);
    for (const round of sequence(5)) {
      submitCull(device, culler, facing(first));
      reshape(culler, round);
      submitCull(device, culler, facing(next));
      await Promise.allSettled([next.readStats(), culler.reserve(CAPACITY)]);
    }
    expect([copies, await visibleIn(first), await visibleIn(next)]).toEqual([1, OLD, OLD]);
  });

  test('gives an earlier cull the whole of an f64 position', async () => {
    const device = await testDevice();
    const culler = await testCuller(device, 10, [mesh()]);
    const far = 2 ** 26;
    const at = (x: number) => Float64Array.from(placement(far + x, 0, -30));
    culler.setInstances({ matrices: at(3.9) });
    const views = sequence(2).map(() =>
      culler.createView({ output: 'matrices', cameraRelative: true }),
    );
    const encoder = device.createCommandEncoder();
    const cull = (view: View) =>
      culler.cull(encoder, [{ ...facing(view), viewMatrix: placement(-far, 0, 0) }]);
    cull(views[0]);
    culler.updateInstances({ ids: [0], matrices: at(4.1) });
    reshape(culler, 1);
    cull(views[1]);
    device.queue.submit([encoder.finish()]);
    for (const view of views)
      expect((await readDraws(device, view))[0].instances[12]).toBeCloseTo(4.1, 4);
  });

  test.each(['another encoder', 'a live query', 'a later task', 'a later task and encoder'])(
    'spares an earlier cull when it is applied by %s',
    async (by) => {
      const { device, culler, encoder, submit, first, next } = await scene();
      const service = await createBoundsService(device);
      onTestFinished(() => service.destroy());
      const live = service.createBoxes(culler);
      const other = device.createCommandEncoder();
      culler.cull(encoder, [facing(first)]);
      if (by.startsWith('a later task')) await device.queue.onSubmittedWorkDone();
      crowd(culler);
      if (by === 'a live query')
        expect(await service.withinRadius(live, [0, 0, 0], 1000)).toHaveLength(15_000);
      culler.cull(by === 'a later task' ? encoder : other, [facing(next)]);
      submit(other);
      expect(await visibleIn(first)).toEqual(OLD);
      expect(await visibleIn(next)).toHaveLength(15_000);
    },
  );

  test("keeps the caller's bindings, and its copy of the scene is freed in time", async () => {
    const device = await borrowedDevice();
    const watch = watchDevice(device);
    const { culler, encoder, submit, first, next } = await scene(device);
    const copies = () => [...watch.live].filter(({ label }) => label.endsWith('slot boxes')).length;
    const { matrixBuffer } = culler;
    culler.cull(encoder, [facing(first)]);
    crowd(culler);
    const { draws, drawsVersion } = next;
    culler.cull(encoder, [facing(next)]);
    submit();
    expect([next.draws === draws, next.drawsVersion, copies()]).toEqual([true, drawsVersion, 2]);
    for (const _ of sequence(131)) {
      await device.queue.onSubmittedWorkDone();
      submitCull(device, culler, facing(next));
    }
    expect([culler.matrixBuffer === matrixBuffer, copies()]).toEqual([true, 1]);
    expect(watch.live.has(matrixBuffer)).toBe(true);

    // Between frames, nothing is copied.
    await device.queue.onSubmittedWorkDone();
    EDITS['a move to a mesh with a freed id'](culler, device);
    submitCull(device, culler, facing(next));
    expect(copies()).toBe(1);
    culler.destroy();
    expect(watch.live.size).toBe(0);
  });

  test('is not lost if the copy finds no memory', async () => {
    allowErrors(/webgpu-cull/);
    const device = await borrowedDevice();
    const { culler, encoder, submit, first, next } = await scene(device);
    const { matrixBuffer } = culler;
    culler.cull(encoder, [facing(first)]);
    exhaustMemory(device, ({ label }) => label === 'webgpu-cull slot boxes');
    crowd(culler);
    culler.cull(encoder, [facing(next)]);
    submit();
    await expect(culler.reserve(CAPACITY)).rejects.toMatchObject({ code: 'out-of-memory' });
    submitCull(device, culler, facing(next));
    expect(await visibleIn(next)).toHaveLength(15_000);
    const kept = new Float32Array(await readBuffer(device, matrixBuffer), 16 * 4 * 14_999, 16);
    expect(kept).toEqual(matricesOf([14_999]));
  });

  test('does not let the earlier cull write to ids that are released later', async () => {
    const { device, culler, encoder, submit, first, next } = await scene();
    const buffer = storageBuffer(device, Float32Array.from(HIDDEN));
    const driven = culler.drive({ firstId: 0, count: 1, matrices: { buffer } });
    culler.cull(encoder, [facing(first)]);
    EDITS['added instances'](culler, device);
    culler.cull(encoder, [facing(next)]);
    driven.release();
    culler.updateInstances({ ids: [0], matrices: SEEN });
    culler.cull(encoder, [facing(next)]);
    submit();
    const kept = new Float32Array(await readBuffer(device, culler.matrixBuffer), 0, 16);
    expect([...kept]).toEqual(SEEN);
  });
});

describe('growth before a submit', () => {
  const GROWTHS: Record<string, (culler: Culler, round: number) => Promise<void>> = {
    capacity: (culler) => culler.reserve(culler.capacity + 50_000),
    meshes: (culler, round) => {
      culler.addMeshes(Array(20 * 2 ** round).fill(mesh()));
      return culler.reserve(culler.capacity);
    },
  };

  describe.each(Object.keys(GROWTHS))('of %s', (kind) => {
    test.each([false, true])('leaves a cull its buffers; with a later cull: %s', async (again) => {
      const { device, culler, encoder, submit, first } = await scene();
      culler.cull(encoder, [facing(first)]);
      const pass = recorded(first);
      for (const round of sequence(6)) await GROWTHS[kind](culler, round);
      for (const _ of sequence(again ? 2 : 0)) submitCull(device, culler, facing(first));
      submit();
      expect((await readDraws(device, pass)).flatMap(({ ids }) => [...ids])).toHaveLength(100);
    });
  });

  test('leaves a recorded live query its buffers', async () => {
    const { device, culler, encoder, submit } = await scene();
    const service = await createBoundsService(device);
    onTestFinished(() => service.destroy());
    const buffer = storageBuffer(device, new Uint32Array(CAPACITY + 1));
    service.record.withinRadius(encoder, service.createBoxes(culler), [0, 0, 0], 1000, { buffer });
    for (const round of sequence(6)) await culler.reserve(CAPACITY + round + 1);
    submit();
    expect(new Uint32Array(await readBuffer(device, buffer))[0]).toBe(100);
  });

  test.each([
    { growths: 1, early: false, Numbers: Float32Array },
    { growths: 4, early: false, Numbers: Float64Array },
    { growths: 1, early: true, Numbers: Float32Array },
  ])('keeps driven ids as they were last read (%#)', async ({ growths, early, Numbers }) => {
    const device = await testDevice();
    const culler = await testCuller(device, 8);
    culler.setInstances({ matrices: Numbers.from([HIDDEN, HIDDEN, SEEN, SEEN, HIDDEN].flat()) });
    const view = culler.createView({ layers: 1 });
    const cube = [-1, -1, -1, 1, 1, 1];
    const bufferOf = (data: ArrayBufferView) => ({ buffer: storageBuffer(device, data) });
    // Id 1 comes into sight. Id 2 leaves it by its bounds, and id 3 by its layers.
    const driven = culler.drive({
      firstId: 1,
      count: 3,
      matrices: bufferOf(Float32Array.from([SEEN, SEEN, SEEN].flat())),
      bounds: bufferOf(Float32Array.from([cube, cube.map((side) => side + 500), cube].flat())),
      layers: bufferOf(Uint32Array.of(1, 1, 2)),
    });
    const encoder = device.createCommandEncoder();
    culler.cull(encoder, [facing(view)]);
    for (const _ of sequence(growths)) await culler.reserve(2 * culler.capacity);
    if (early) driven.release();
    device.queue.submit([encoder.finish()]);
    driven.release();
    submitCull(device, culler, facing(view));
    expect(await visibleIn(view)).toEqual([1]);
    const kept = new Float32Array(await readBuffer(device, culler.matrixBuffer), 64, 16);
    expect([...kept]).toEqual(SEEN);
  });
});
