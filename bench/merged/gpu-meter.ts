import { afterCall } from '../../test/support/watch-device.js';

const TEXEL_BYTES: Partial<Record<GPUTextureFormat, number>> = {
  r8unorm: 1,
  r32uint: 4,
  r32float: 4,
  depth24plus: 4,
  depth32float: 4,
  rgba32uint: 16,
  rgba32float: 16,
};

export interface GpuMeter {
  liveBytes(): number;
  stop(): void;
}

function bytesOf(resource: GPUBuffer | GPUTexture): number {
  if ('size' in resource) return resource.size;
  const { format, width, height, depthOrArrayLayers, sampleCount, mipLevelCount } = resource;
  const texelBytes = TEXEL_BYTES[format];
  if (!texelBytes) throw new Error(`the size of ${format} is not known; add it to TEXEL_BYTES`);
  let texels = 0;
  for (let level = 0; level < mipLevelCount; level++)
    texels += Math.max(width >> level, 1) * Math.max(height >> level, 1);
  return texels * depthOrArrayLayers * sampleCount * texelBytes;
}

/** Counts the buffers and textures that the library creates from now on and does not destroy. */
export function meterLibrary(device: GPUDevice): GpuMeter {
  const live = new Set<GPUBuffer | GPUTexture>();
  function note(resource: GPUBuffer | GPUTexture): void {
    if (!resource.label.startsWith('webgpu-cull')) return;
    live.add(resource);
    afterCall(resource, 'destroy', () => live.delete(resource));
  }
  afterCall(device, 'createBuffer', note);
  afterCall(device, 'createTexture', note);
  return {
    liveBytes: () => [...live].reduce((sum, resource) => sum + bytesOf(resource), 0),
    stop() {
      Reflect.deleteProperty(device, 'createBuffer');
      Reflect.deleteProperty(device, 'createTexture');
    },
  };
}

export const formatMegabytes = (bytes: number): string => (bytes / 1e6).toFixed(2);
