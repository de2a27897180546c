import { PlaneGeometry, TorusKnotGeometry } from 'three';
import { expect, onTestFinished, test } from 'vitest';
import { createCuller, mat4 } from 'webgpu-cull';
import { autoLods } from 'webgpu-cull/lods';
import { testDevice } from '../support/device.js';
import { arraysOf } from './shapes.js';

const PIXELS = 2;
const viewport = { width: 1000, height: 1000 };

test.each([
  ['a knot', new TorusKnotGeometry()],
  ['a flat grid, which loses nothing', new PlaneGeometry(1, 1, 16, 16)],
])('the culler takes the coarsest level of %s that is within `pixels`', async (_, geometry) => {
  const { bounds, lods, errors } = await autoLods({ pixels: PIXELS }).simplify(arraysOf(geometry));
  expect(lods.length).toBeGreaterThan(1);
  const device = await testDevice();
  const culler = await createCuller(device, { capacity: 1, meshes: [{ bounds, lods }] });
  onTestFinished(() => culler.destroy());
  const view = culler.createView();

  // An orthographic camera of one unit a pixel, so that an error on screen is the error times the scale.
  const box = { left: -500, right: 500, bottom: -500, top: 500, near: 0, far: 1000 };
  const camera = {
    viewMatrix: mat4.identity(),
    projectionMatrix: mat4.orthographic(box),
    viewport,
  };
  async function levelAt(scale: number) {
    const matrices = [scale, 0, 0, 0, 0, scale, 0, 0, 0, 0, scale, 0, 0, 0, -500, 1];
    culler.setInstances({ matrices });
    const encoder = device.createCommandEncoder();
    culler.cull(encoder, [{ view, ...camera }]);
    device.queue.submit([encoder.finish()]);
    return (await view.readStats()).visibleByLod.indexOf(1);
  }
  for (let level = 1; level < lods.length; level++) {
    expect(await levelAt((0.99 * PIXELS) / errors[level])).toBe(level);
    expect(await levelAt((1.01 * PIXELS) / errors[level])).toBe(level - 1);
  }
});
