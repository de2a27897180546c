import { CullError } from '../errors.js';
import { type GroupLayout, groupLayout } from './bind-groups.js';
import { captureErrors, lossOf, thrownError } from './failures.js';
import type { Tuning } from './tuning.js';
import type { EntrySignature, KernelSource } from './wgsl-module.js';

export interface Pipeline {
  /** Of its constants. */
  readonly values: readonly number[];
  readonly pipeline: GPUComputePipeline;
  readonly groups: readonly GroupLayout[];
  /** Until the driver has said whether it takes the pipeline. Resolves to `refusal`. */
  verdict?: Promise<CullError | undefined>;
  refusal?: CullError;
}

const modules = new WeakMap<GPUDevice, Map<KernelSource, GPUShaderModule>>();

function shaderModule(device: GPUDevice, source: KernelSource): GPUShaderModule {
  const cache = modules.get(device) ?? new Map<KernelSource, GPUShaderModule>();
  const module =
    cache.get(source) ??
    device.createShaderModule({
      label: `webgpu-cull ${source.name}`,
      code: source.code,
    });
  modules.set(device, cache.set(source, module));
  return module;
}

/** A name's value in the last of the inputs that has it. */
function find<Value>(name: string, inputs: readonly object[]): Value {
  let value: unknown;
  for (let i = inputs.length - 1; i >= 0 && value === undefined; i--)
    value = (inputs[i] as Record<string, unknown>)[name];
  return value as Value;
}

export function findAll<Value>(names: readonly string[], inputs: readonly object[]): Value[] {
  return names.map((name) => find<Value>(name, inputs));
}

/** One entry point of a shader, compiled once for each device and set of constants. */
export class Kernel<Needs extends EntrySignature = EntrySignature> {
  /** Only a type: it has no value. */
  declare readonly needs?: Needs;
  readonly workgroupSize: number;
  /** For each bind group, the variables that the entry point uses. */
  readonly variables: readonly (readonly string[])[];
  readonly #source: KernelSource;
  readonly #entryPoint: string;
  readonly #pipelines = new WeakMap<GPUDevice, Pipeline[]>();
  readonly #warmUps = new WeakMap<GPUDevice, Map<string, Promise<void>>>();

  constructor(source: KernelSource, entryPoint: string) {
    const { workgroupSize, bindings } = source.entryPoints[entryPoint];
    const inGroup = (group: number): string[] =>
      bindings.filter((name) => source.bindings[name].group === group);
    this.workgroupSize = workgroupSize;
    this.variables = inGroup(1).length > 0 ? [inGroup(0), inGroup(1)] : [inGroup(0)];
    this.#source = source;
    this.#entryPoint = entryPoint;
  }

  /** Compiles on first use. WebGPU says only later whether that worked: see `Pipeline.refusal`. */
  pipeline(device: GPUDevice, tuning: Tuning, inputs: readonly object[]): Pipeline {
    const values = this.#constants(tuning, inputs);
    return this.#find(device, values) ?? this.#compileNow(device, values);
  }

  isCompiled(device: GPUDevice, tuning: Tuning, constants: object): boolean {
    const known = this.#find(device, this.#constants(tuning, [constants]));
    return known !== undefined && !known.refusal;
  }

  /** Compiles ahead of the first use. Rejects if the driver refuses, and a later call tries again. */
  warmUp(device: GPUDevice, tuning: Tuning, constants: object): Promise<void> {
    const values = this.#constants(tuning, [constants]);
    const key = values.join();
    // Cullers that are made side by side wait for the same compile.
    const begun = this.#warmUps.get(device) ?? new Map<string, Promise<void>>();
    const done = begun.get(key) ?? this.#compile(device, values).finally(() => begun.delete(key));
    this.#warmUps.set(device, begun.set(key, done));
    return done;
  }

  #compileNow(device: GPUDevice, values: number[]): Pipeline {
    let made: Pipeline | undefined;
    let thrown: unknown;
    const outcome = captureErrors(device, () => {
      try {
        const [descriptor, groups] = this.#describe(device, values);
        made = { values, pipeline: device.createComputePipeline(descriptor), groups };
      } catch (cause) {
        thrown = cause;
      }
    });
    if (!made) throw this.#refusal(thrownError(thrown));
    const pipeline = made;
    pipeline.verdict = outcome.then((error) => {
      pipeline.verdict = undefined;
      pipeline.refusal = error && this.#refusal(error);
      return pipeline.refusal;
    });
    return this.#keep(device, pipeline);
  }

  async #compile(device: GPUDevice, values: number[]): Promise<void> {
    const known = this.#find(device, values);
    await known?.verdict;
    if (known && !known.refusal) return;
    try {
      const [descriptor, groups] = this.#describe(device, values);
      let compiled!: Promise<GPUComputePipeline>;
      // Deno resolves whatever happens, and reports to the error scope.
      const reported = captureErrors(device, () => {
        compiled = device.createComputePipelineAsync(descriptor);
      });
      const [pipeline, error] = await Promise.all([compiled, reported]);
      if (error) throw error;
      this.#keep(device, { values, pipeline, groups });
    } catch (cause) {
      throw (await lossOf(device)) ?? this.#refusal(thrownError(cause));
    }
  }

  #refusal({ code, message, cause }: CullError): CullError {
    const remedy = 'update the driver, or do without the GPU for this';
    const what = `the kernel ${this.#entryPoint} could not be compiled`;
    return new CullError(code, `${what}; ${remedy}: ${message}`, { cause });
  }

  /** Only those that the entry point uses: WebKit refuses any other. */
  #constants(tuning: Tuning, inputs: readonly object[]): number[] {
    return this.#source.overrides[this.#entryPoint].map((name) =>
      name === 'SPREAD_STEP' ? tuning.team : Number(find(name, inputs)),
    );
  }

  /** A kernel has few variants, and comparing them costs less than making a key. */
  #find(device: GPUDevice, values: readonly number[]): Pipeline | undefined {
    return this.#pipelines
      .get(device)
      ?.find((known) => known.values.every((value, i) => value === values[i]));
  }

  #keep(device: GPUDevice, pipeline: Pipeline): Pipeline {
    const replaced = this.#find(device, pipeline.values);
    const others = this.#pipelines.get(device)?.filter((known) => known !== replaced) ?? [];
    this.#pipelines.set(device, [...others, pipeline]);
    return pipeline;
  }

  #describe(device: GPUDevice, values: number[]): [GPUComputePipelineDescriptor, GroupLayout[]] {
    const { bindings, overrides } = this.#source;
    const entryPoint = this.#entryPoint;
    const label = `webgpu-cull ${entryPoint}`;
    const bound = this.variables.map((names) => names.map((name) => bindings[name]));
    const groups = bound.map((group) => groupLayout(device, group));
    const constants = Object.fromEntries(overrides[entryPoint].map((name, i) => [name, values[i]]));
    const bindGroupLayouts = groups.map((group) => group.layout);
    const layout = device.createPipelineLayout({ label, bindGroupLayouts });
    const module = shaderModule(device, this.#source);
    return [{ label, layout, compute: { module, entryPoint, constants } }, groups];
  }
}
