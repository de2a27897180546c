import { CullError } from '../errors.js';

// Never emptied: the process crashes if an instance is collected before everything made from it.
const instances = new Map<string, GPU>();

/** The Dawn instance for these flags. Installs the WebGPU globals, such as `GPUBufferUsage`. */
export async function dawnInstance(flags: readonly string[]): Promise<GPU> {
  const dawn = await import('webgpu').catch((cause: Error) => {
    throw new CullError(
      'unsupported',
      `requestDevice needs the optional package 'webgpu'; run \`npm install webgpu\`. Loading it failed with: ${cause.message}`,
      { cause },
    );
  });
  Object.assign(globalThis, dawn.globals);

  const key = JSON.stringify(flags);
  const instance = instances.get(key) ?? dawn.create([...flags]);
  instances.set(key, instance);
  return instance;
}
