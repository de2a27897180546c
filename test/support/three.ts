import { type RenderTarget, WebGPURenderer } from 'three/webgpu';
import { headlessCanvas, installGlobals, nextFrame } from './headless.js';

export { nextFrame };

type Parameters = NonNullable<ConstructorParameters<typeof WebGPURenderer>[0]>;

/** The renderer's own parameters, and the size of its canvas: 64 by 64 unless given. */
export interface RendererOptions extends Omit<Parameters, 'device' | 'canvas'> {
  readonly width?: number;
  readonly height?: number;
}

/** A ready `WebGPURenderer` on this device, with no browser. */
export async function createRenderer(
  device: GPUDevice,
  { width = 64, height = 64, ...parameters }: RendererOptions = {},
): Promise<WebGPURenderer> {
  installGlobals();
  const canvas = headlessCanvas(device, width, height);
  return new WebGPURenderer({ ...parameters, device, canvas }).init();
}

/** Calls `draw` in a new frame and reads the target. Its width must be a multiple of 64. */
export async function renderPixels(
  renderer: WebGPURenderer,
  target: RenderTarget,
  draw: () => void,
): Promise<Uint8Array> {
  nextFrame();
  renderer.setRenderTarget(target);
  draw();
  renderer.setRenderTarget(null);
  const { width, height } = target;
  return (await renderer.readRenderTargetPixelsAsync(target, 0, 0, width, height)) as Uint8Array;
}
