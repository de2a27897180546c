import type { CullError } from '../errors.js';
import { PARAMS_GROUP } from './bind-groups.js';
import type { BufferSlice } from './buffers.js';
import { captureErrors } from './failures.js';
import { findAll, type Kernel, type Pipeline } from './kernel.js';
import type { Struct } from './structs.js';
import type { Destructible, UploadArena } from './upload-arena.js';
import type { Tuning } from './tuning.js';
import type { EntrySignature, FieldValue } from './wgsl-module.js';

/** What a shader's variables are bound to, by name. */
export type Resources<Name extends string> = Readonly<Record<Name, BufferSlice>>;

/** Threads, or those and the workgroups along y: one for each query that shares the dispatch. */
export type DispatchSize = number | readonly [threads: number, rows: number];

/** Bytes that go to the start of another buffer. */
export interface BufferCopy {
  readonly source: BufferSlice;
  readonly target: GPUBuffer;
}

type NamesIn<Input> = Input extends unknown ? keyof Input : never;
/** Nothing fits this while there are such names, and the compiler's message lists them. */
type Lacks<Names> = [Names] extends [never] ? unknown : { lacks: Names };

const LABELLED = { label: 'webgpu-cull' };

/** Commands on their way into an encoder. Consecutive dispatches share one compute pass. */
export class Recording {
  readonly device: GPUDevice;
  readonly tuning: Tuning;
  readonly encoder: GPUCommandEncoder;
  readonly #arena: UploadArena;
  readonly #passOptions: GPUComputePassDescriptor;
  readonly #lastCopies: (readonly BufferCopy[])[] = [];
  readonly #verdicts: Promise<CullError | undefined>[] = [];
  #pass?: GPUComputePassEncoder;
  #params?: { group: GPUBindGroup; offsets: number[] };

  /** Without an encoder of the caller's it makes one, for `submit`. */
  constructor(
    arena: UploadArena,
    encoder = arena.device.createCommandEncoder(LABELLED),
    timestampWrites?: GPUComputePassTimestampWrites,
  ) {
    this.#passOptions = timestampWrites ? { ...LABELLED, timestampWrites } : LABELLED;
    this.device = arena.device;
    this.tuning = arena.tuning;
    this.encoder = encoder;
    this.#arena = arena;
    arena.begin(encoder);
  }

  upload(data: ArrayBufferView): BufferSlice {
    return this.#arena.upload(data);
  }

  /** `filled` is how many of its bytes have values, if the last field is empty. */
  params<Values extends Readonly<Record<string, FieldValue>>>(
    struct: Struct<Values>,
    values: NoInfer<Values>,
    filled?: number,
  ): BufferSlice {
    return this.#arena.stage(
      struct.size,
      (words, floats, first) => struct.write(words, floats, first, values),
      filled,
    );
  }

  /** A parameter that is one u32. */
  word(value: number): BufferSlice {
    return this.#arena.stage(4, (words, _, first) => {
      words[first] = value;
    });
  }

  scratch(size: number): BufferSlice {
    return this.#arena.scratch(size);
  }

  /** Destroys a buffer once these commands no longer need it. */
  retire(buffer: Destructible): void {
    this.#arena.retire(buffer);
  }

  /** The inputs give its variables and constants by name. They stay apart, as a spread is slow. */
  dispatch<Needs extends EntrySignature, Inputs extends readonly object[]>(
    kernel: Kernel<Needs> &
      NoInfer<Lacks<Exclude<Needs[keyof EntrySignature], NamesIn<Inputs[number]>>>>,
    size: DispatchSize,
    ...inputs: Inputs
  ): void {
    const threads = typeof size === 'number' ? size : size[0];
    const rows = typeof size === 'number' ? 1 : size[1];
    if (threads === 0 || rows === 0) return;
    const { pipeline, groups } = this.#pipelineOf(kernel, inputs);
    this.#pass ??= this.encoder.beginComputePass(this.#passOptions);
    const pass = this.#pass;
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, groups[0].bindGroup(findAll(kernel.variables[0], inputs)));
    if (groups.length > PARAMS_GROUP) {
      const params = findAll<BufferSlice>(kernel.variables[PARAMS_GROUP], inputs);
      const group = groups[PARAMS_GROUP].bindGroup(params);
      const offsets = params.map(({ offset }) => offset);
      const last = this.#params;
      if (last?.group !== group || offsets.some((offset, i) => offset !== last.offsets[i]))
        pass.setBindGroup(PARAMS_GROUP, group, offsets);
      this.#params = { group, offsets };
    }
    pass.dispatchWorkgroups(Math.ceil(threads / kernel.workgroupSize), rows);
  }

  copy({ buffer, offset, size }: BufferSlice, target: GPUBuffer, targetOffset: number): void {
    this.#endPass();
    this.encoder.copyBufferToBuffer(buffer, offset, target, targetOffset, size);
  }

  /** Copies that no dispatch reads wait for `end`, so that they do not split the pass. */
  copyAtEnd(copies: readonly BufferCopy[]): void {
    this.#lastCopies.push(copies);
  }

  clear({ buffer, offset, size }: BufferSlice): void {
    this.#endPass();
    this.encoder.clearBuffer(buffer, offset, size);
  }

  /** Sends the parameters, and leaves the encoder with no open pass. */
  end(): void {
    this.#endPass();
    for (const copies of this.#lastCopies.splice(0))
      for (const { source, target } of copies) this.copy(source, target, 0);
    this.#arena.send();
  }

  submit(): void {
    this.end();
    this.device.queue.submit([this.encoder.finish(LABELLED)]);
    this.#arena.submitted();
  }

  /** Calls back if the driver turns out to refuse a pipeline that these commands have used. */
  onRefusal(listener: (error: CullError) => void): void {
    for (const verdict of this.#verdicts) void verdict.then((error) => error && listener(error));
  }

  /** Throws for one that is known to be refused, which would spoil the whole encoder. */
  #pipelineOf(kernel: Kernel, inputs: readonly object[]): Pipeline {
    try {
      const pipeline = kernel.pipeline(this.device, this.tuning, inputs);
      if (pipeline.refusal) throw pipeline.refusal;
      if (pipeline.verdict) this.#verdicts.push(pipeline.verdict);
      return pipeline;
    } catch (error) {
      // The caller may go on with the encoder.
      this.end();
      throw error;
    }
  }

  #endPass(): void {
    this.#pass?.end();
    this.#pass = undefined;
    this.#params = undefined;
  }
}

/** Submits work whose failure loses nothing that counts. */
export function trySubmit(arena: UploadArena, record: (recording: Recording) => unknown): void {
  const outcome = captureErrors(arena.device, () => {
    const recording = new Recording(arena);
    record(recording);
    recording.submit();
  });
  // One of its buffers may be what failed.
  void outcome.then((error) => error && arena.clear());
}
