import { type KernelSource, link } from './wgsl-module.js';

/** Values of a shader's `override` declarations. */
export type Constants = Readonly<Record<string, number | boolean>>;

export interface Pipeline {
  readonly pipeline: GPUComputePipeline;
  readonly layout: GPUBindGroupLayout;
}

const COMPUTE_STAGE = 0x4;
const modules = new WeakMap<GPUDevice, Map<KernelSource, GPUShaderModule>>();

function shaderModule(device: GPUDevice, source: KernelSource): GPUShaderModule {
  const cache = modules.get(device) ?? new Map<KernelSource, GPUShaderModule>();
  const module =
    cache.get(source) ??
    device.createShaderModule({
      label: `webgpu-cull ${source.module.name}`,
      code: link(source.module),
    });
  modules.set(device, cache.set(source, module));
  return module;
}

function layoutEntry({ binding, kind }: KernelSource['bindings'][string]): GPUBindGroupLayoutEntry {
  if (kind !== 'texture' && kind !== 'multisampled-texture') {
    return { binding, visibility: COMPUTE_STAGE, buffer: { type: kind } };
  }
  // The only textures are depth, which compatibility mode reads as unfilterable floats.
  const multisampled = kind === 'multisampled-texture';
  return {
    binding,
    visibility: COMPUTE_STAGE,
    texture: { sampleType: 'unfilterable-float', multisampled },
  };
}

/** One entry point of a shader, compiled once for each device and set of constants. */
export class Kernel {
  readonly label: string;
  readonly workgroupSize: number;
  /** The variables that the entry point uses. */
  readonly bindings: readonly { readonly name: string; readonly binding: number }[];
  readonly #source: KernelSource;
  readonly #entryPoint: string;
  readonly #pipelines = new WeakMap<GPUDevice, Map<string, Pipeline>>();

  constructor(source: KernelSource, entryPoint: string) {
    const { workgroupSize, bindings } = source.entryPoints[entryPoint];
    this.label = `webgpu-cull ${entryPoint}`;
    this.workgroupSize = workgroupSize;
    this.bindings = bindings.map((name) => ({ name, binding: source.bindings[name].binding }));
    this.#source = source;
    this.#entryPoint = entryPoint;
  }

  pipeline(device: GPUDevice, constants: Constants = {}): Pipeline {
    const cache = this.#pipelines.get(device) ?? new Map<string, Pipeline>();
    const key = JSON.stringify(constants);
    const compiled = cache.get(key) ?? this.#compile(device, constants);
    this.#pipelines.set(device, cache.set(key, compiled));
    return compiled;
  }

  #compile(device: GPUDevice, constants: Constants): Pipeline {
    const { label } = this;
    const entries = this.bindings.map(({ name }) => layoutEntry(this.#source.bindings[name]));
    const layout = device.createBindGroupLayout({ label, entries });
    const pipeline = device.createComputePipeline({
      label,
      layout: device.createPipelineLayout({ label, bindGroupLayouts: [layout] }),
      compute: {
        module: shaderModule(device, this.#source),
        entryPoint: this.#entryPoint,
        constants: Object.fromEntries(
          Object.entries(constants).map(([name, value]) => [name, Number(value)]),
        ),
      },
    });
    return { pipeline, layout };
  }
}
