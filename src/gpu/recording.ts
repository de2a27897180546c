import type { Range } from './buffers.js';
import type { Constants, Kernel } from './kernel.js';
import type { Struct, StructValues } from './structs.js';
import type { Transients } from './transients.js';

/** What a shader's variables are bound to, by name. An entry point takes the ones it uses. */
export type Resources = Readonly<Record<string, Range | GPUTextureView | undefined>>;

export interface Dispatch {
  readonly resources: Resources;
  readonly constants?: Constants;
  readonly threads: number;
  /** Workgroups along y: one for each query that shares the dispatch. */
  readonly rows?: number;
}

/** Commands on their way into an encoder. Consecutive dispatches share one compute pass. */
export class Recording {
  readonly device: GPUDevice;
  readonly #encoder: GPUCommandEncoder;
  readonly #transients: Transients;
  readonly #passOptions: GPUComputePassDescriptor;
  #pass?: GPUComputePassEncoder;

  constructor(
    device: GPUDevice,
    encoder: GPUCommandEncoder,
    transients: Transients,
    timestampWrites?: GPUComputePassTimestampWrites,
  ) {
    this.#passOptions = { label: 'webgpu-cull', ...(timestampWrites && { timestampWrites }) };
    this.device = device;
    this.#encoder = encoder;
    this.#transients = transients;
  }

  upload(data: ArrayBufferView): Range {
    return this.#transients.upload(this.#encoder, data);
  }

  params(struct: Struct, values: StructValues): Range {
    return this.upload(struct.pack([values]));
  }

  scratch(size: number): Range {
    return this.#transients.scratch(this.#encoder, size);
  }

  dispatch(kernel: Kernel, { resources, constants, threads, rows = 1 }: Dispatch): void {
    if (threads === 0 || rows === 0) return;
    const { pipeline, layout } = kernel.pipeline(this.device, constants);
    const entries = kernel.bindings.map(({ name, binding }) => ({
      binding,
      resource: resources[name]!,
    }));
    const pass = (this.#pass ??= this.#encoder.beginComputePass(this.#passOptions));
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, this.device.createBindGroup({ label: kernel.label, layout, entries }));
    pass.dispatchWorkgroups(Math.ceil(threads / kernel.workgroupSize), rows);
  }

  copy(source: Range, target: GPUBuffer, targetOffset: number): void {
    this.end();
    this.#encoder.copyBufferToBuffer(
      source.buffer,
      source.offset,
      target,
      targetOffset,
      source.size,
    );
  }

  clear({ buffer, offset, size }: Range): void {
    this.end();
    this.#encoder.clearBuffer(buffer, offset, size);
  }

  /** Leaves the encoder with no open pass. */
  end(): void {
    this.#pass?.end();
    this.#pass = undefined;
  }
}
