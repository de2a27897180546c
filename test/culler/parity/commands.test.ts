// What a frame asks of the device, counted rather than timed.
import { describe, expect, onTestFinished, test } from 'vitest';
import { camera } from '../../support/cameras.js';
import { facing, mesh, sequence, submitCull } from '../../support/culler-scenes.js';
import { borrowedDevice, ownDevice } from '../../support/device.js';
import { testCuller } from '../../support/occlusion-frames.js';
import { underOtherTuning } from '../../support/other-tuning.js';
import { createRandom } from '../../support/random.js';
import { placement, randomMatrices } from '../../support/scenes.js';
import { SLOW } from '../../support/slow.js';
import { afterCall, watchDevice } from '../../support/watch-device.js';

const MESHES = sequence(16).map(() => mesh());

async function watchedCuller(
  capacity: number,
  { forHardware = false, open = borrowedDevice } = {},
) {
  const device = await open();
  const watch = watchDevice(device);
  const made = { commands: 0, objects: 0, pipelines: 0 };
  afterCall(device, 'createBuffer', () => made.objects++);
  afterCall(device, 'createBindGroup', () => made.objects++);
  afterCall(device, 'createComputePipeline', () => made.pipelines++);
  afterCall(device, 'createCommandEncoder', (encoder) => {
    afterCall(encoder, 'clearBuffer', () => made.commands++);
    afterCall(encoder, 'copyBufferToBuffer', () => made.commands++);
    afterCall(encoder, 'beginComputePass', (pass) =>
      afterCall(pass, 'dispatchWorkgroups', () => made.commands++),
    );
  });
  const create = () => testCuller(device, capacity, MESHES);
  const swaps = forHardware && device.adapterInfo.isFallbackAdapter;
  const culler = await (swaps ? underOtherTuning(device, create) : create());
  onTestFinished(async () => {
    await device.queue.onSubmittedWorkDone();
    expect(watch.uncaptured).toEqual([]);
  });
  const during = (work: () => void) => {
    Object.assign(made, { commands: 0, objects: 0, pipelines: 0 });
    work();
    return { ...made };
  };
  const fill = () =>
    culler.setInstances({
      matrices: randomMatrices(createRandom(1), capacity),
      meshIds: sequence(capacity).map((id) => id % 16),
    });
  return { device, culler, watch, during, fill };
}

const depthOf = (device: GPUDevice, width: number, height: number) =>
  device.createTexture({
    size: [width, height],
    format: 'depth32float',
    usage: GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.RENDER_ATTACHMENT,
  });

/** One frame of some views, with a late phase if there is a depth texture. */
function frameOf(
  { device, culler }: Awaited<ReturnType<typeof watchedCuller>>,
  count: number,
  depthTexture?: GPUTexture,
) {
  const views = sequence(count).map(() => culler.createView({ occlusion: !!depthTexture }));
  const lens = camera(
    depthTexture && { viewport: { width: depthTexture.width, height: depthTexture.height } },
  );
  return () => {
    const encoder = device.createCommandEncoder();
    culler.cull(
      encoder,
      views.map((view) => facing(view, lens)),
    );
    if (depthTexture)
      culler.cullLate(
        encoder,
        views.map((view) => ({ view, depthTexture })),
      );
    device.queue.submit([encoder.finish()]);
  };
}

test('in the form for hardware, a view takes 3 commands, and 9 with occlusion at 1080p', async () => {
  const rig = await watchedCuller(2000, { forHardware: true });
  rig.fill();
  const frames = [
    frameOf(rig, 1),
    frameOf(rig, 4),
    frameOf(rig, 1, depthOf(rig.device, 1920, 1080)),
  ];
  frames[0]();
  expect(frames.map((frame) => rig.during(frame).commands)).toEqual([3, 12, 9]);
});

test.each([
  [2000, false],
  [2000, true],
  [1_000_000, false],
  [1_000_000, true],
])(
  'a sorted view of capacity %d takes 16 commands, for hardware: %s',
  async (capacity, forHardware) => {
    const { device, culler, during } = await watchedCuller(capacity, { forHardware });
    const view = culler.createView({ sort: 'back-to-front' });
    const frame = () => submitCull(device, culler, facing(view));
    frame();
    expect(during(frame).commands).toBe(16);
  },
);

test('loading, editing and culling compile nothing that createCuller has not', async () => {
  const rig = await watchedCuller(2000, { open: ownDevice });
  const frame = frameOf(rig, 1);
  const { pipelines } = rig.during(() => {
    rig.fill();
    frame();
    rig.culler.removeInstances([5]);
    rig.culler.updateInstances({ ids: [5], matrices: placement(0, 0, 0) });
    frame();
  });
  expect(pipelines).toBe(0);
});

test.each([
  ['one view', 1, false, 0],
  ['four views', 4, false, 0],
  ['occlusion', 1, true, 0],
  ['moving instances', 1, false, 20],
])(
  'steady frames of %s make under one buffer or bind group in ten',
  async (_, views, late, moved) => {
    const rig = await watchedCuller(2000);
    const random = createRandom(2);
    rig.fill();
    const cull = frameOf(rig, views, late ? depthOf(rig.device, 8, 8) : undefined);
    const frames = (count: number) => {
      for (const _ of sequence(count)) {
        const ids = sequence(moved).map(() => random.index(2000));
        rig.culler.updateInstances({ ids, matrices: randomMatrices(random, moved) });
        cull();
      }
    };
    frames(3);
    expect(rig.during(() => frames(300)).objects).toBeLessThanOrEqual(30);
  },
);

test('5,000 frames of 4 views run without yielding', SLOW, async () => {
  const { device, culler, watch, during } = await watchedCuller(4);
  culler.setInstances({ matrices: placement(0, 0, -10) });
  const views = sequence(4).map(() => culler.createView());
  const requests = views.map((view) => facing(view));
  const { objects } = during(() =>
    sequence(5000).forEach(() => submitCull(device, culler, ...requests)),
  );
  expect(objects).toBeLessThan(500);
  for (const view of views) expect([...(await view.readVisible())]).toEqual([0]);
  submitCull(device, culler, ...requests);
  expect(watch.live.size).toBeLessThan(50);
});

describe('an encoder can be held', SLOW, () => {
  test('while 20 more frames of 32 views are recorded, in later tasks', async () => {
    const { device, culler } = await watchedCuller(4);
    culler.setInstances({ matrices: placement(0, 0, -10) });
    const views = sequence(32).map(() => culler.createView());
    const held = device.createCommandEncoder();
    culler.cull(
      held,
      views.map((view) => facing(view)),
    );
    for (const _ of sequence(20)) {
      submitCull(
        device,
        culler,
        ...views.map((view) => facing(view, camera({ eye: [500, 0, 0] }))),
      );
      expect(await views[0].readVisible()).toHaveLength(0);
    }
    device.queue.submit([held.finish()]);
    for (const view of views) expect([...(await view.readVisible())]).toEqual([0]);
  });

  test('through 60 edits that outgrow their room, each with a cull', async () => {
    const { device, culler } = await watchedCuller(8192);
    const ids = sequence(8192);
    culler.setInstances({ matrices: ids.flatMap((id) => placement(0, 0, id ? 10 : -10)) });
    const view = culler.createView();
    const held = device.createCommandEncoder();
    culler.cull(held, [facing(view)]);
    const before = view.drawsVersion;
    for (const edit of sequence(60, 1)) {
      culler.updateInstances({ ids, meshIds: ids.map(() => edit % 16) });
      submitCull(device, culler, facing(view));
      await view.readStats();
    }
    expect(view.drawsVersion).toBe(before + 60);
    device.queue.submit([held.finish()]);
    expect([[...(await view.readVisible())], (await view.readStats()).frame]).toEqual([[0], 1]);
  });
});
