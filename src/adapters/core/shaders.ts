import type placeModule from '../../../shaders/adapters/core/place.wgsl';

export type WgslModule = typeof placeModule;

const withIncludes = (module: WgslModule): WgslModule[] => [
  ...module.imports.flatMap(withIncludes),
  module,
];

export const codeOf = (module: WgslModule): string =>
  Array.from(new Set(withIncludes(module)), ({ source }) => source).join('\n');

export const compile = (device: GPUDevice, module: WgslModule): GPUShaderModule =>
  device.createShaderModule({ label: 'webgpu-cull', code: codeOf(module) });

const pipelines = new WeakMap<GPUDevice, Map<string, GPUPipelineBase>>();

/** All scenes of a device share one pipeline for each key. */
export function pipelineOf<Pipeline extends GPUPipelineBase>(
  device: GPUDevice,
  key: string,
  create: () => Pipeline,
): Pipeline {
  const known = pipelines.get(device) ?? new Map<string, GPUPipelineBase>();
  if (!known.has(key)) pipelines.set(device, known.set(key, create()));
  return known.get(key) as Pipeline;
}

export const hasPipeline = (device: GPUDevice, key: string): boolean =>
  pipelines.get(device)?.has(key) === true;
