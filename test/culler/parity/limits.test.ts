// @module-tag slow
import { expect, onTestFinished, test } from 'vitest';
import { createCuller, type Instances, type ViewOptions } from 'webgpu-cull';
import { storageBuffer } from '../../support/buffers.js';
import { facing, mesh, readDraws, submitCull } from '../../support/culler-scenes.js';
import { testDevice } from '../../support/device.js';
import { placement } from '../../support/scenes.js';

/** A different matrix for each id, all in view. */
function lattice(count: number): Float32Array {
  const matrices = new Float32Array(16 * count);
  matrices.set(placement(0, 0, -50));
  for (let filled = 16; filled < matrices.length; filled *= 2)
    matrices.copyWithin(filled, 0, filled);
  for (let id = 0; id < count; id++) {
    matrices[16 * id + 12] = (id & 2047) / 64;
    matrices[16 * id + 13] = (id >> 11) / 64;
  }
  return matrices;
}

/** Expects every id to be drawn once, and returns the draw. */
async function drawAll(capacity: number, instances: Instances, options?: ViewOptions) {
  const device = await testDevice();
  expect(device.limits.maxStorageBufferBindingSize).toBe(2 ** 27);
  const culler = await createCuller(device, { capacity, meshes: [mesh()] });
  onTestFinished(() => culler.destroy());
  culler.setInstances(instances);
  const view = culler.createView(options);
  submitCull(device, culler, facing(view));
  expect(await view.readStats()).toMatchObject({ tested: capacity, visible: capacity });
  const [draw] = await readDraws(device, view);
  for (const ids of [await view.readVisible(), draw.ids.slice().sort()]) {
    expect(ids.length).toBe(capacity);
    expect(ids.findIndex((id, index) => id !== index)).toBe(-1);
  }
  return draw;
}

test('4,194,241 visible instances are all drawn with default limits', async () => {
  const { args } = await drawAll(4_194_241, { matrices: lattice(4_194_241) });
  expect([...args]).toEqual([36, 4_194_241, 0, 0, 0]);
});

test.each(['uploaded', 'direct'])('2,097,153 %s matrices are all output', async (source) => {
  const count = 2_097_153;
  const matrices = lattice(count);
  const buffer = source === 'direct' ? storageBuffer(await testDevice(), matrices) : undefined;
  onTestFinished(() => buffer?.destroy());
  const given = { matrices: buffer ? { buffer } : matrices };
  const { ids, instances } = await drawAll(count, given, { output: 'matrices' });
  let wrong = 0;
  for (let at = 0; at < 16 * count; at++) {
    if (instances[at] !== matrices[16 * ids[at >> 4] + (at & 15)]) wrong++;
  }
  expect(wrong).toBe(0);
});

test('2,097,153 records of 64 bytes are sorted, packed and gathered', async () => {
  const count = 2_097_153;
  const matrices = lattice(count);
  for (let id = 0; id < count; id++) matrices[16 * id + 14] = -50 - (id % 4099) / 128;
  const device = await testDevice({ requiredFeatures: ['indirect-first-instance'] });
  const buffer = storageBuffer(device, matrices);
  const culler = await createCuller(device, { capacity: count, meshes: [mesh()] });
  onTestFinished(() => [culler, buffer].forEach((owned) => owned.destroy()));
  culler.setInstances({ matrices: { buffer } });
  const gather = [{ buffer, stride: 64 }];
  const view = culler.createView({ gather, packed: true, sort: 'back-to-front' });
  submitCull(device, culler, facing(view));
  const [{ ids, gathered }] = await readDraws(device, view);
  const words = new Uint32Array(matrices.buffer);
  expect(
    ids
      .slice()
      .sort()
      .findIndex((id, index) => id !== index),
  ).toBe(-1);
  expect(ids.findIndex((id, index) => id % 4099 > ids[index - 1] % 4099)).toBe(-1);
  expect(gathered[0].length).toBe(16 * count);
  expect(gathered[0].findIndex((word, at) => word !== words[16 * ids[at >> 4] + (at & 15)])).toBe(
    -1,
  );
});
