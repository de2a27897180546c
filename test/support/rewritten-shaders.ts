import { onTestFinished } from 'vitest';
import type { RequestDeviceOptions } from 'webgpu-cull/node';
import { strictDevice } from './device.js';

/** A real device, ending with the test, whose shaders all pass through `rewrite` first. */
export async function deviceRewriting(
  rewrite: (code: string) => string,
  options?: RequestDeviceOptions,
): Promise<GPUDevice> {
  const device = await strictDevice(options);
  const create = device.createShaderModule.bind(device);
  Object.defineProperty(device, 'createShaderModule', {
    value: (descriptor: GPUShaderModuleDescriptor) =>
      create({ ...descriptor, code: rewrite(descriptor.code) }),
  });
  onTestFinished(() => device.queue.onSubmittedWorkDone().then(() => device.destroy()));
  return device;
}
