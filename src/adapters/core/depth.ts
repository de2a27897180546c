import type { Viewport } from '../../index.js';

export const isReadable = ({ usage }: GPUTexture): boolean =>
  (usage & GPUTextureUsage.TEXTURE_BINDING) !== 0;

/** Whether the late cull can read what is drawn to this part of a depth texture. */
export function canOccludeWith(
  depth: GPUTexture,
  { x = 0, y = 0, width, height }: Viewport,
): boolean {
  const isInside = x >= 0 && y >= 0 && x + width <= depth.width && y + height <= depth.height;
  const isPlain = depth.depthOrArrayLayers === 1 && depth.format.startsWith('depth');
  return isReadable(depth) && isPlain && isInside && width > 0 && height > 0;
}

/** A blank texture to take the place of an engine's depth, which the late cull can read. */
export function readableTwinOf(device: GPUDevice, depth: GPUTexture): GPUTexture {
  const { label, width, height, format, sampleCount } = depth;
  const usage = depth.usage | GPUTextureUsage.TEXTURE_BINDING;
  return device.createTexture({ label, size: [width, height], format, sampleCount, usage });
}
