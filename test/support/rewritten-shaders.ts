import { onTestFinished } from 'vitest';
import { requestDevice } from 'webgpu-cull/node';

/** A real device, ending with the test, whose shaders all pass through `rewrite` first. */
export async function deviceRewriting(rewrite: (code: string) => string): Promise<GPUDevice> {
  const device = await requestDevice();
  const create = device.createShaderModule.bind(device);
  Object.defineProperty(device, 'createShaderModule', {
    value: (descriptor: GPUShaderModuleDescriptor) =>
      create({ ...descriptor, code: rewrite(descriptor.code) }),
  });
  onTestFinished(() => device.queue.onSubmittedWorkDone().then(() => device.destroy()));
  return device;
}
