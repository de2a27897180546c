// What users meet on the device: the bytes in buffers, and the labels in their tools.

import { expect, onTestFinished, test } from 'vitest';
import { createBoundsService, frustum, mat4, vec3, type OutputBuffer } from 'webgpu-cull';
import { requestDevice } from 'webgpu-cull/node';
import { FILLER, readBuffer, storageBuffer } from '../support/buffers.js';
import { mesh, readDraws, submitCull } from '../support/culler-scenes.js';
import { testDevice } from '../support/device.js';
import { boxMatrix, testCuller } from '../support/occlusion-frames.js';
import { afterCall } from '../support/watch-device.js';

const lens = {
  viewMatrix: mat4.identity(),
  projectionMatrix: mat4.perspective({ fovY: 1, aspect: 1, near: 1, far: 100 }),
};
const seen = frustum.fromMatrix(lens.projectionMatrix);
const origin = vec3.create(0, 0, 0);
// Behind the camera, in view, and across the far plane.
const BOXES = [-1, -1, 4, 1, 1, 6, -1, -1, -10, 1, 1, -8, -1, -1, -101, 1, 1, -99];
const RAY = [0, 0, 0, 0, 0, -1];

test('recorded queries write these layouts', async () => {
  const device = await testDevice();
  const service = await createBoundsService(device);
  onTestFinished(() => service.destroy());
  const { record } = service;
  const boxes = service.createBoxes(BOXES);

  /** The output, where `kinds` has an `f` for each f32 and a `u` for each u32. */
  async function written(kinds: string, work: (e: GPUCommandEncoder, to: OutputBuffer) => void) {
    const buffer = storageBuffer(device, new Uint32Array(32).fill(FILLER));
    const encoder = device.createCommandEncoder();
    work(encoder, { buffer, offset: 4 });
    device.queue.submit([encoder.finish()]);
    const bytes = await readBuffer(device, buffer);
    const [words, floats] = [new Uint32Array(bytes, 4), new Float32Array(bytes, 4)];
    // Bounds and distances are padded for rounding.
    return kinds.split('').map((kind, at) => (kind === 'u' ? words[at] : +floats[at].toFixed(1)));
  }

  const far = { min: vec3.create(0, 0, -100), max: vec3.create(1, 1, -9) };
  const inFirst = vec3.create(0, 0, 5);
  expect({
    classify: await written('u', (e, to) => record.classify(e, boxes, seen, to)),
    planes: await written('u', (e, to) => record.countPlanesOutside(e, boxes, seen, to)),
    cull: await written('uuu', (e, to) => record.cull(e, boxes, seen, to)),
    withinRadius: await written('uuu', (e, to) => record.withinRadius(e, boxes, origin, 9, to)),
    containing: await written('uu', (e, to) => record.containing(e, boxes, inFirst, to)),
    overlapping: await written('uuu', (e, to) => record.overlapping(e, boxes, far, to)),
    nearest: await written('fufu', (e, to) => record.nearest(e, boxes, [0, 0, 0], to, { k: 2 })),
    raycast: await written('fu', (e, to) => record.raycast(e, boxes, RAY, to)),
    distanceSq: await written('fff', (e, to) => record.distanceSq(e, boxes, origin, to)),
    union: await written('ffffff', (e, to) => record.union(e, boxes, to)),
    transform: await written('f'.repeat(18), (e, to) =>
      record.transform(e, boxes, mat4.identity(), to),
    ),
  }).toEqual({
    classify: [0x00_01_02_00],
    planes: [0x00_00_00_05],
    cull: [2, 1, 2],
    withinRadius: [2, 0, 1],
    containing: [1, 0],
    overlapping: [2, 1, 2],
    nearest: [16, 0, 64, 1],
    raycast: [8, 1],
    distanceSq: [16, 64, 9801],
    union: [-1, -1, -101, 1, 1, 6],
    transform: BOXES,
  });
});

test('a cull writes these layouts', async () => {
  const device = await testDevice();
  const culler = await testCuller(device, 3, [
    mesh([{ indexCount: 36, firstIndex: 6, baseVertex: 7 }]),
    mesh([{ vertexCount: 9, firstVertex: 3 }]),
  ]);
  const matrices = [5, -5, -9].map((z) => boxMatrix([1, 2, z]));
  culler.setInstances({ matrices: matrices.flat(), meshIds: [0, 0, 1] });
  const views = [culler.createView(), culler.createView({ output: 'matrices' })];
  const { matrixBuffer } = culler;
  submitCull(device, culler, ...views.map((view) => ({ view, ...lens })));

  for (const view of views) {
    const draws = await readDraws(device, view);
    expect(draws.map(({ args, ids }) => ({ args: [...args], ids: [...ids] }))).toEqual([
      { args: [36, 1, 6, 7, 0], ids: [1] },
      { args: [9, 1, 3, 0], ids: [2] },
    ]);
  }
  expect(views[0].draws[1].instances).toEqual(views[0].draws[1].ids);
  const drawn = await readDraws(device, views[1]);
  expect(drawn.map(({ instances }) => [...instances])).toEqual(matrices.slice(1));
  const stored = new Float32Array(await readBuffer(device, matrixBuffer), 0, 48);
  expect([...stored]).toEqual(matrices.flat());
});

test('every GPU object of a full frame has a label', async () => {
  const device = await requestDevice({ requiredFeatures: ['timestamp-query'] });
  onTestFinished(() => device.destroy());
  const depthTexture = device.createTexture({
    size: [16, 16],
    format: 'depth32float',
    usage: GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.TEXTURE_BINDING,
  });
  const encoder = device.createCommandEncoder();

  const made: { method: string; label: string }[] = [];
  function watch(target: object): void {
    for (const method in target) {
      if (!/^(create|begin|finish)/.test(method)) continue;
      afterCall(target as Record<string, () => { label: string }>, method, (result) => {
        const note = ({ label }: { label: string }) => made.push({ method, label });
        if (result instanceof Promise) void result.then(note);
        else note(result);
        watch(result);
      });
    }
  }
  [device, depthTexture, encoder].forEach(watch);

  const service = await createBoundsService(device);
  const boxes = service.transform(service.createBoxes(BOXES), mat4.identity());
  await service.prepare(boxes);
  await Promise.all([service.cull(boxes, seen), service.union(boxes), service.raycast(boxes, RAY)]);
  service.destroy();

  const culler = await testCuller(device, 2);
  culler.setInstances({ matrices: boxMatrix([0, 0, -5]) });
  culler.updateInstances({ ids: [1], matrices: boxMatrix([0, 0, -9]) });
  const view = culler.createView({ occlusion: true, output: 'matrices' });
  culler.cull(encoder, [{ view, ...lens }]);
  culler.cullLate(encoder, [{ view, depthTexture }]);
  device.queue.submit([encoder.finish({ label: 'webgpu-cull test' })]);
  await Promise.all([view.readVisible(), view.readStats()]);

  expect(made.map(({ method }) => method)).toEqual(
    expect.arrayContaining(['createBuffer', 'createView', 'createQuerySet', 'beginComputePass']),
  );
  expect(made.filter(({ label }) => !label.startsWith('webgpu-cull'))).toEqual([]);
});
