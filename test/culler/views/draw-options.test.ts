// What the options of draws refuse, and what they ask of the device.
import { describe, expect, onTestFinished, test } from 'vitest';
import { createCuller, type Lod, type ViewOptions } from 'webgpu-cull';
import { storageBuffer } from '../../support/buffers.js';
import { facing, mesh, readDraws, sequence, submitCull } from '../../support/culler-scenes.js';
import { borrowedDevice, testDevice } from '../../support/device.js';
import { testCuller } from '../../support/occlusion-frames.js';
import { placement } from '../../support/scenes.js';
import { SLOW } from '../../support/slow.js';
import { watchDevice } from '../../support/watch-device.js';

const errorOf = (code: string, message: string) =>
  expect.objectContaining({ code, message: expect.stringContaining(message) });
const meshletLod = (count: number): Lod => ({
  vertexCount: 3,
  meshlets: { bounds: new Float32Array(8 * count).fill(1) },
});

async function watched() {
  const device = await borrowedDevice({ requiredFeatures: ['indirect-first-instance'] });
  const watch = watchDevice(device);
  onTestFinished(async () => {
    await device.queue.onSubmittedWorkDone();
    expect(watch.uncaptured).toEqual([]);
  });
  const liveBytes = () => [...watch.live].reduce((sum, { size }) => sum + size, 0);
  return { device, watch, liveBytes };
}

describe('what makes no sense is refused', () => {
  test('in a view', async () => {
    const device = await testDevice();
    const culler = await testCuller(device, 10, [mesh([meshletLod(1)])]);
    const buffer = storageBuffer(device, new Uint32Array(40));
    const uniform = device.createBuffer({ size: 64, usage: GPUBufferUsage.UNIFORM });
    const meshlets = { output: 'meshlets', maxVisible: 10 };
    const cases: [unknown, string][] = [
      [{ sort: true }, "use 'back-to-front' or 'front-to-back'"],
      [{ packed: 1 }, 'options.packed is 1'],
      [{ coneCulling: true }, "add output: 'meshlets'"],
      [{ output: 'meshlets' }, 'needs options.maxVisible'],
      [{ ...meshlets, sort: 'front-to-back' }, 'orders instances, not meshlets'],
      [{ ...meshlets, gather: [{ buffer, stride: 4 }] }, 'read your data by their ids'],
      [{ ...meshlets, cameraRelative: true }, "add output: 'matrices'"],
      [{ gather: { buffer, stride: 4 } }, 'pass an array of { buffer, stride }'],
      [{ gather: [buffer] }, 'options.gather[0]'],
      [{ gather: [{ buffer }] }, 'options.gather[0].stride is undefined'],
      [{ gather: [{ buffer, stride: 6 }] }, 'use a multiple of 4'],
      [{ gather: [{ buffer, stride: 4096 }] }, 'from 4 to 2048'],
      [{ gather: [{ buffer, stride: 4, offset: 160 }] }, 'has 160 bytes; this needs 164'],
      [{ gather: [{ buffer: uniform, stride: 4 }] }, 'lacks STORAGE usage'],
    ];
    for (const [options, message] of cases)
      expect(() => culler.createView(options as ViewOptions)).toThrow(
        errorOf('invalid-argument', message),
      );
    expect(() => culler.createView({ packed: true })).toThrow(
      errorOf('unsupported', "'indirect-first-instance'"),
    );
    expect(() => culler.createView({ output: 'meshlets', maxVisible: 2 ** 24 })).toThrow(
      errorOf('limit-exceeded', 'set maxVisible to 16777152 or less'),
    );
  });

  test('in a mesh, which then changes nothing', async () => {
    const culler = await testCuller(await testDevice(), 10);
    const view = culler.createView();
    const { draws } = view;
    const cases: [unknown[], string][] = [
      [[{ parts: [] }], 'pass one or more'],
      [[{ parts: [null] }], 'parts[0] is null'],
      [[{ parts: [{ indexCount: -1 }] }], 'parts[0].indexCount is -1'],
      [[{ parts: [{ indexCount: 3, maxDistance: 5 }] }], "unknown option 'maxDistance'"],
      [[{ parts: [{ indexCount: 3 }], indexCount: 3 }], "unknown option 'indexCount'"],
      [[{ ...meshletLod(1), parts: [{ indexCount: 3 }] }], "unknown option 'vertexCount'"],
      [[{ ...meshletLod(1), indexCount: 3 }], "unknown option 'indexCount'"],
      [[{ meshlets: meshletLod(1).meshlets }], 'vertexCount is undefined'],
      [[{ vertexCount: 3, meshlets: { bounds: [1, 2, 3, 4] } }], 'pass 8 for each meshlet'],
      [[{ vertexCount: 3, meshlets: { bounds: [{}] } }], 'flat array of numbers'],
      [[{ vertexCount: 3, meshlets: { bounds: [], first: -1 } }], 'meshlets.first is -1'],
      [[{ ...meshletLod(1), maxDistance: 5 }, { indexCount: 3 }], 'to all or to none'],
    ];
    for (const [lods, message] of cases)
      expect(() => culler.addMeshes([mesh(lods as Lod[])])).toThrow(
        errorOf('invalid-argument', message),
      );
    expect(() => culler.updateMesh(0, { batch: 256 })).toThrow('from 0 to 255');
    const parts = sequence(1024).map(() => ({ indexCount: 3 }));
    const tooMany = [
      [[mesh([{ parts: [...parts, parts[0]] }])], 'the limit is 1024'],
      [sequence(2048).map(() => mesh([{ parts }])), '2097153 draws'],
      [sequence(4).map(() => mesh([meshletLod(1_000_000)])), '4000000 meshlets'],
    ] as const;
    for (const [meshes, message] of tooMany)
      expect(() => culler.addMeshes(meshes)).toThrow(errorOf('limit-exceeded', message));
    expect(view.draws).toBe(draws);
  });

  test('an id with no record to gather', async () => {
    const device = await testDevice();
    const culler = await testCuller(device, 10);
    const gather = [{ buffer: storageBuffer(device, Uint32Array.of(7, 8)), stride: 4 }];
    const view = culler.createView({ gather });
    culler.setInstances({ matrices: sequence(3).flatMap((id) => placement(0, 0, id ? -9 : 9)) });
    const error = errorOf(
      'invalid-argument',
      'id 2 is in use; create the view with a buffer of 40',
    );
    expect(() => submitCull(device, culler, facing(view))).toThrow(error);
    expect(() => culler.createView({ gather })).toThrow(error);
    culler.removeInstances([2]);
    submitCull(device, culler, facing(view));
    expect([...(await readDraws(device, view))[0].gathered[0]]).toEqual([8]);
  });

  test('meshlets with more matrices than one binding holds', async () => {
    const culler = await testCuller(await testDevice(), 10, [mesh([meshletLod(1)])]);
    culler.createView({ output: 'meshlets', maxVisible: 10 });
    expect(() => culler.reserve(2 ** 21)).toThrow(
      errorOf('limit-exceeded', 'maxStorageBufferBindingSize and a maxBufferSize of 134217984'),
    );
    expect(culler.capacity).toBe(10);
  });
});

describe('memory', () => {
  test.each([
    { output: 'matrices', capacity: 8000, lods: 3, each: 64 },
    { output: 'ids', capacity: 100_000, lods: 3, each: 4 },
  ] as const)(
    'a packed view of 2,000 meshes takes under twice the $output of $capacity instances',
    async ({ output, capacity, lods, each }) => {
      const { device, liveBytes } = await watched();
      const levels = sequence(lods, 1).map((lod) => ({ indexCount: 3, maxDistance: 50 * lod }));
      const culler = await testCuller(
        device,
        capacity,
        sequence(2000).map(() => mesh(levels)),
      );
      const before = liveBytes();
      expect(culler.createView({ output, packed: true }).draws).toHaveLength(2000 * lods);
      expect(liveBytes() - before).toBeLessThan(2 * each * capacity);
    },
  );

  test('meshlets take what maxVisible asks, however many each instance has', async () => {
    const bytes: number[] = [];
    for (const count of [1000, 50_000]) {
      const { device, liveBytes } = await watched();
      const culler = await testCuller(device, 10_000, [mesh([meshletLod(count)])]);
      culler.setInstances({ matrices: placement(0, 0, -9) });
      const view = culler.createView({ output: 'meshlets', maxVisible: 20_000, occlusion: true });
      submitCull(device, culler, facing(view));
      bytes.push(liveBytes() - 32 * count);
    }
    expect(bytes[1]).toBe(bytes[0]);
    expect(bytes[0]).toBeLessThan(3e6);
  });

  test('stays flat as meshes come and go, and is all freed', SLOW, async () => {
    const { device, watch, liveBytes } = await watched();
    const culler = await createCuller(device, { capacity: 10, meshes: [mesh([meshletLod(9)])] });
    culler.setInstances({ matrices: placement(0, 0, -9) });
    const views = [{ packed: true }, { output: 'meshlets', maxVisible: 9 } as const].map(
      (options) => culler.createView(options),
    );
    const peaks = [0, 0];
    for (const round of sequence(600)) {
      const ids = culler.addMeshes([mesh([meshletLod(100)])]);
      submitCull(device, culler, ...views.map((view) => facing(view)));
      culler.removeMeshes(ids);
      for (const view of views) expect(view.draws).toHaveLength(1);
      peaks[Math.floor(round / 300)] = Math.max(peaks[Math.floor(round / 300)], liveBytes());
      await Promise.resolve();
    }
    expect(peaks[1]).toBeLessThan(1.1 * peaks[0]);
    culler.addMeshes([mesh()]);
    culler.destroy();
    expect([views[0].draws.length, watch.live.size]).toEqual([2, 0]);
  });
});

test('the dispatches that each option adds', async () => {
  const { device, watch } = await watched();
  const culler = await testCuller(
    device,
    2000,
    sequence(16).map(() => mesh([meshletLod(3)])),
  );
  const gather = [{ buffer: storageBuffer(device, new Uint32Array(2000)), stride: 4 }];
  const dispatches = (options: ViewOptions) => {
    const view = culler.createView(options);
    submitCull(device, culler, facing(view));
    const before = { ...watch.calls };
    submitCull(device, culler, facing(view));
    expect(watch.calls.buffers).toBe(before.buffers);
    return watch.calls.dispatches - before.dispatches;
  };
  const options: ViewOptions[] = [
    {},
    { gather },
    { packed: true },
    { sort: 'id' },
    { sort: 'back-to-front' },
    { output: 'meshlets', maxVisible: 9 },
  ];
  expect(options.map(dispatches)).toEqual([3, 4, 4, 3, 16, 10]);
  culler.updateMesh(0, { lods: [{ parts: [{ indexCount: 3 }, { indexCount: 6 }] }] });
  expect(dispatches({})).toBe(4);
});
