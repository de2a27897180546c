import { RANGES } from './settings.js';

export interface Gpu {
  readonly device: GPUDevice;
  readonly isSoftware: boolean;
  readonly hasTimestamps: boolean;
  /** The most instances whose matrices fit one binding. */
  readonly maxCount: number;
  readonly lost: Promise<void>;
  isLost: boolean;
}

const WANTED_FEATURES: readonly GPUFeatureName[] = [
  'timestamp-query',
  'texture-compression-bc',
  'texture-compression-etc2',
  'texture-compression-astc',
];

/** A device with the adapter's largest buffers, or nothing where there is no WebGPU. */
export async function connect(): Promise<Gpu | undefined> {
  const adapter = await navigator.gpu?.requestAdapter({ powerPreference: 'high-performance' });
  if (!adapter) return undefined;
  const { maxBufferSize, maxStorageBufferBindingSize, maxTextureDimension2D } = adapter.limits;
  const device = await adapter.requestDevice({
    requiredFeatures: WANTED_FEATURES.filter((feature) => adapter.features.has(feature)),
    requiredLimits: { maxBufferSize, maxStorageBufferBindingSize, maxTextureDimension2D },
  });
  const { isFallbackAdapter, architecture, description } = adapter.info;
  const matrixRoom = Math.floor(Math.min(maxBufferSize, maxStorageBufferBindingSize) / 64);
  const gpu: Gpu = {
    device,
    isSoftware: isFallbackAdapter || /swiftshader|llvmpipe/i.test(architecture + description),
    hasTimestamps: device.features.has('timestamp-query'),
    maxCount: Math.min(RANGES.count[1], matrixRoom),
    lost: device.lost.then(() => {
      gpu.isLost = true;
    }),
    isLost: false,
  };
  return gpu;
}

export function upload(
  device: GPUDevice,
  data: Float32Array<ArrayBuffer> | Uint32Array<ArrayBuffer>,
  usage: number,
): GPUBuffer {
  const buffer = device.createBuffer({
    size: data.byteLength,
    usage: usage | GPUBufferUsage.COPY_DST,
  });
  device.queue.writeBuffer(buffer, 0, data);
  return buffer;
}

/** A bind group with `resources` at bindings 0, 1, 2 and so on. */
export function bind(
  device: GPUDevice,
  layout: GPUBindGroupLayout,
  resources: GPUBufferBinding[],
): GPUBindGroup {
  return device.createBindGroup({
    layout,
    entries: resources.map((resource, binding) => ({ binding, resource })),
  });
}
