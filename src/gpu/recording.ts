import { PARAMS_GROUP, type Resource } from './bind-groups.js';
import type { Range } from './buffers.js';
import type { Constants, Kernel } from './kernel.js';
import type { Struct } from './structs.js';
import type { Transients } from './transients.js';
import type { Tuning } from './tuning.js';
import type { EntryShape, KernelShape } from './wgsl-module.js';

/** What a shader's variables are bound to, by name. */
export type Resources<Name extends string> = Readonly<Record<Name, Range>>;

export type Dispatch<Entry extends EntryShape> = {
  readonly resources: Readonly<Record<Entry['resources'], Resource>>;
  readonly threads: number;
  /** Workgroups along y: one for each query that shares the dispatch. */
  readonly rows?: number;
} & ([Entry['constants']] extends [never]
  ? { readonly constants?: Constants }
  : { readonly constants: Constants<Entry['constants']> });

const LABELLED = { label: 'webgpu-cull' };

/** Commands on their way into an encoder. Consecutive dispatches share one compute pass. */
export class Recording {
  readonly device: GPUDevice;
  readonly tuning: Tuning;
  readonly #encoder: GPUCommandEncoder;
  readonly #transients: Transients;
  readonly #passOptions: GPUComputePassDescriptor;
  #pass?: GPUComputePassEncoder;
  #params?: { group: GPUBindGroup; offsets: number[] };

  /** Without an encoder of the caller's it makes one, for `submit`. */
  constructor(
    transients: Transients,
    encoder = transients.device.createCommandEncoder(LABELLED),
    timestampWrites?: GPUComputePassTimestampWrites,
  ) {
    this.#passOptions = timestampWrites ? { ...LABELLED, timestampWrites } : LABELLED;
    this.device = transients.device;
    this.tuning = transients.tuning;
    this.#encoder = encoder;
    this.#transients = transients;
    transients.begin(encoder);
  }

  upload(data: ArrayBufferView): Range {
    return this.#transients.upload(data);
  }

  params<Shape extends KernelShape, Name extends keyof Shape['structs'] & string>(
    struct: Struct<Shape, Name>,
    values: NoInfer<Shape['structs'][Name]>,
  ): Range {
    return this.#transients.stage(struct.size, (words, floats, first) =>
      struct.write(words, floats, first, values),
    );
  }

  scratch(size: number): Range {
    return this.#transients.scratch(size);
  }

  /** Destroys a buffer once these commands no longer need it. */
  retire(buffer: GPUBuffer): void {
    this.#transients.retire(buffer);
  }

  dispatch<Shape extends KernelShape, Entry extends keyof Shape['entries'] & string>(
    kernel: Kernel<Shape, Entry>,
    { resources, constants, threads, rows = 1 }: NoInfer<Dispatch<Shape['entries'][Entry]>>,
  ): void {
    if (threads === 0 || rows === 0) return;
    const { pipeline, groups } = kernel.pipeline(this.device, constants ?? {}, this.tuning);
    const [lasting, params] = kernel.variables;
    const bound: Readonly<Record<string, Resource>> = resources;
    const pass = (this.#pass ??= this.#encoder.beginComputePass(this.#passOptions));
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, groups[0].bindGroup(lasting, bound));
    if (params) {
      const group = groups[PARAMS_GROUP].bindGroup(params, bound);
      const offsets = params.map((name) => (bound[name] as Range).offset);
      const last = this.#params;
      if (last?.group !== group || offsets.some((offset, i) => offset !== last.offsets[i]))
        pass.setBindGroup(PARAMS_GROUP, group, offsets);
      this.#params = { group, offsets };
    }
    pass.dispatchWorkgroups(Math.ceil(threads / kernel.workgroupSize), rows);
  }

  copy({ buffer, offset, size }: Range, target: GPUBuffer, targetOffset: number): void {
    this.#endPass();
    this.#encoder.copyBufferToBuffer(buffer, offset, target, targetOffset, size);
  }

  clear({ buffer, offset, size }: Range): void {
    this.#endPass();
    this.#encoder.clearBuffer(buffer, offset, size);
  }

  /** Sends the parameters, and leaves the encoder with no open pass. */
  end(): void {
    this.#endPass();
    this.#transients.send();
  }

  submit(): void {
    this.end();
    this.device.queue.submit([this.#encoder.finish(LABELLED)]);
    this.#transients.submitted();
  }

  #endPass(): void {
    this.#pass?.end();
    this.#pass = this.#params = undefined;
  }
}
