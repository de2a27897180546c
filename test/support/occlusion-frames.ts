import { onTestFinished } from 'vitest';
import { createCuller, type Culler, type Mesh, type View } from 'webgpu-cull';
import type { TestCamera } from './cameras.js';
import { facing, mesh } from './culler-scenes.js';

/** The matrix that takes the cube from -1 to 1 to this box. */
export const boxMatrix = (center: number[], [x, y, z]: number[] = [1, 1, 1]) => [
  x,
  0,
  0,
  0,
  0,
  y,
  0,
  0,
  0,
  0,
  z,
  0,
  ...center,
  1,
];

/** A culler that ends with the test. */
export async function testCuller(device: GPUDevice, capacity: number, meshes: Mesh[] = [mesh()]) {
  const culler = await createCuller(device, { capacity, meshes });
  onTestFinished(() => culler.destroy());
  return culler;
}

/** Runs both phases against a depth texture that is already filled. */
export async function cullAgainst(
  device: GPUDevice,
  culler: Culler,
  view: View,
  camera: TestCamera,
  depthTexture: GPUTexture,
) {
  const encoder = device.createCommandEncoder();
  culler.cull(encoder, [facing(view, camera)]);
  culler.cullLate(encoder, [{ view, depthTexture }]);
  device.queue.submit([encoder.finish()]);
  return [...(await view.readVisible())];
}
