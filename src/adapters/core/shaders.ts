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
