import type placeModule from '../../../shaders/adapters/core/place.wgsl';

const made = new WeakMap<GPUDevice, Map<string, unknown>>();

/** What `make` gave when this device first met such a description. */
export function madeOnce<Made>(device: GPUDevice, description: unknown, make: () => Made): Made {
  const [known, key] = [
    made.get(device) ?? new Map<string, unknown>(),
    JSON.stringify(description),
  ];
  if (!known.has(key)) made.set(device, known.set(key, make()));
  return known.get(key) as Made;
}

export function moduleOf(device: GPUDevice, module: typeof placeModule): GPUShaderModule {
  const code = [...module.imports, module].map(({ source }) => source).join('\n');
  return device.createShaderModule({ label: 'webgpu-cull', code });
}
