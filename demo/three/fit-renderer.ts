import { Vector2, type WebGPURenderer } from 'three/webgpu';
import { pixelRatioOf } from '../display.js';
import type { Gpu } from '../gpu.js';

/** Sizes a renderer to its canvas on screen, and gives the aspect. */
export function fitRenderer(renderer: WebGPURenderer, gpu: Gpu): number {
  const canvas = renderer.domElement;
  const width = Math.max(canvas.clientWidth, 1);
  const height = Math.max(canvas.clientHeight, 1);
  const ratio = pixelRatioOf(gpu, canvas);
  const size = renderer.getSize(new Vector2());
  if (size.x !== width || size.y !== height || renderer.getPixelRatio() !== ratio)
    renderer.setDrawingBufferSize(width, height, ratio);
  return width / height;
}
