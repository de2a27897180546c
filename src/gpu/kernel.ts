import { type GroupLayout, groupLayout } from './bind-groups.js';
import type { Tuning } from './tuning.js';
import { type KernelShape, type KernelSource, link } from './wgsl-module.js';

/** Values of a shader's `override` declarations. */
export type Constants<Name extends string = string> = Readonly<Record<Name, number | boolean>>;

export interface Pipeline {
  readonly pipeline: GPUComputePipeline;
  readonly groups: readonly GroupLayout[];
}

/** Starts to compile a pipeline ahead of its first use. */
export type Warmup = (device: GPUDevice, tuning: Tuning) => Promise<void>;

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

function valueOf(name: string, constants: Constants, tuning: Tuning): number {
  return name === 'SPREAD_STEP' ? tuning.team : Number(constants[name]);
}

/** One entry point of a shader, compiled once for each device and set of constants. */
export class Kernel<Shape extends KernelShape, Entry extends keyof Shape['entries'] & string> {
  readonly workgroupSize: number;
  /** For each bind group, the variables that the entry point uses. */
  readonly variables: readonly (readonly string[])[];
  readonly #source: KernelSource<Shape>;
  readonly #entryPoint: Entry;
  readonly #overrides: readonly string[];
  readonly #pipelines = new WeakMap<GPUDevice, Map<string, Pipeline>>();

  constructor(source: KernelSource<Shape>, entryPoint: Entry) {
    const { workgroupSize, bindings } = source.entryPoints[entryPoint];
    const inGroup = (group: number): string[] =>
      bindings.filter((name) => source.bindings[name].group === group);
    this.workgroupSize = workgroupSize;
    this.variables = inGroup(1).length > 0 ? [inGroup(0), inGroup(1)] : [inGroup(0)];
    this.#source = source;
    this.#entryPoint = entryPoint;
    this.#overrides = source.overrides[entryPoint];
  }

  pipeline(device: GPUDevice, constants: Constants, tuning: Tuning): Pipeline {
    const key = this.#keyOf(constants, tuning);
    const known = this.#pipelines.get(device)?.get(key);
    if (known) return known;
    const { descriptor, groups } = this.#describe(device, constants, tuning);
    return this.#keep(device, key, { pipeline: device.createComputePipeline(descriptor), groups });
  }

  warmup(constants: Constants<Shape['entries'][Entry]['constants']>): Warmup {
    return async (device, tuning) => {
      const key = this.#keyOf(constants, tuning);
      if (this.#pipelines.get(device)?.has(key)) return;
      const { descriptor, groups } = this.#describe(device, constants, tuning);
      // A failure is left for the first use to report, to whoever needs the pipeline.
      const pipeline = await device.createComputePipelineAsync(descriptor).catch(() => undefined);
      if (pipeline) this.#keep(device, key, { pipeline, groups });
    };
  }

  #keyOf(constants: Constants, tuning: Tuning): string {
    let key = '';
    for (const name of this.#overrides) key += `${valueOf(name, constants, tuning)} `;
    return key;
  }

  #keep(device: GPUDevice, key: string, pipeline: Pipeline): Pipeline {
    const cache = this.#pipelines.get(device) ?? new Map<string, Pipeline>();
    this.#pipelines.set(device, cache.set(key, pipeline));
    return pipeline;
  }

  #describe(
    device: GPUDevice,
    given: Constants,
    tuning: Tuning,
  ): { descriptor: GPUComputePipelineDescriptor; groups: GroupLayout[] } {
    const entryPoint = this.#entryPoint;
    const label = `webgpu-cull ${entryPoint}`;
    const groups = this.variables.map((names) =>
      groupLayout(
        device,
        names.map((name) => this.#source.bindings[name]),
      ),
    );
    // WebKit refuses a constant that the entry point does not use.
    const constants = Object.fromEntries(
      this.#overrides.map((name) => [name, valueOf(name, given, tuning)]),
    );
    const bindGroupLayouts = groups.map((group) => group.layout);
    const layout = device.createPipelineLayout({ label, bindGroupLayouts });
    const module = shaderModule(device, this.#source);
    return { descriptor: { label, layout, compute: { module, entryPoint, constants } }, groups };
  }
}
