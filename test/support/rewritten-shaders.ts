import { onTestFinished } from 'vitest';
import type { RequestDeviceOptions } from 'webgpu-cull/node';
import { readWgslFolder } from '../../scripts/wgsl/files.js';
import { link } from '../../src/gpu/wgsl-module.js';
import { strictDevice } from './device.js';
import { minifiedTexts } from './minified.js';

let originals: Map<string, string> | undefined;

/** A shipped shader as it was written, which has the same bindings, entry points and overrides. */
function originalOf({ code, label }: GPUShaderModuleDescriptor): string {
  if (!label?.startsWith('webgpu-cull')) return code;
  if (!originals) {
    const files = readWgslFolder('shaders');
    originals = new Map(minifiedTexts(files).map((text, index) => [text, link(files[index])]));
  }
  // Otherwise a rewrite could find nothing to change, and its test would pass.
  if (!originals.has(code)) throw new Error(`${label} is not one of the library's shaders`);
  return originals.get(code)!;
}

/** A real device, ending with the test, whose shaders all pass through `rewrite`, as written. */
export async function deviceRewriting(
  rewrite: (code: string) => string,
  options?: RequestDeviceOptions,
): Promise<GPUDevice> {
  const device = await strictDevice(options);
  const create = device.createShaderModule.bind(device);
  Object.defineProperty(device, 'createShaderModule', {
    value: (descriptor: GPUShaderModuleDescriptor) =>
      create({ ...descriptor, code: rewrite(originalOf(descriptor)) }),
  });
  onTestFinished(() => device.queue.onSubmittedWorkDone().then(() => device.destroy()));
  return device;
}
