import { readBuffer } from './buffers.js';
import { deviceRewriting } from './rewritten-shaders.js';
import { afterCall } from './watch-device.js';

const GROUP = 2;
const SLOT_BYTES = 256;
const MAX_DISPATCHES = 8192;

/**
 * A real device whose shaders pass through `rewrite`, which may have them add to `meter`. That is an
 * `atomic<u32>`, and each dispatch has its own.
 */
export async function meteredDevice(rewrite: (code: string) => string) {
  const meter = `@group(${GROUP}) @binding(0) var<storage, read_write> meter: atomic<u32>;`;
  const device = await deviceRewriting((code) => `${rewrite(code)}\n${meter}`, {
    requiredLimits: { maxStorageBuffersPerShaderStage: 10 },
  });
  const buffer = device.createBuffer({
    size: MAX_DISPATCHES * SLOT_BYTES,
    usage: GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC,
  });
  const visibility = GPUShaderStage.COMPUTE;
  const layout = device.createBindGroupLayout({
    entries: [{ binding: 0, visibility, buffer: { type: 'storage', hasDynamicOffset: true } }],
  });
  const group = device.createBindGroup({
    layout,
    entries: [{ binding: 0, resource: { buffer, size: 4 } }],
  });
  const empty = device.createBindGroupLayout({ entries: [] });
  const createLayout = device.createPipelineLayout.bind(device);
  Object.defineProperty(device, 'createPipelineLayout', {
    value: ({ bindGroupLayouts: [first, second = empty] }: GPUPipelineLayoutDescriptor) =>
      createLayout({ bindGroupLayouts: [first, second, layout] }),
  });

  const kernels: string[] = [];
  afterCall(device, 'createCommandEncoder', (encoder) => {
    afterCall(encoder, 'beginComputePass', (pass) => {
      const setPipeline = pass.setPipeline.bind(pass);
      // The library sets a pipeline for each dispatch.
      const value = (pipeline: GPUComputePipeline) => {
        setPipeline(pipeline);
        pass.setBindGroup(GROUP, group, [kernels.length * SLOT_BYTES]);
        kernels.push(pipeline.label.replace('webgpu-cull ', ''));
      };
      Object.defineProperty(pass, 'setPipeline', { value });
    });
  });

  /** Each dispatch so far, with what it added. */
  async function readMeters() {
    const words = new Uint32Array(await readBuffer(device, buffer));
    return kernels.map((kernel, at) => ({ kernel, count: words[(at * SLOT_BYTES) / 4] }));
  }
  return { device, readMeters };
}
