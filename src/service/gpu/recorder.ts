import { checkEncoder, checkStorageBuffer, type Range } from '../../gpu/buffers.js';
import { Recording } from '../../gpu/recording.js';
import type { StructValues } from '../../gpu/structs.js';
import { Transients } from '../../gpu/transients.js';
import { frustumInput } from '../../kernels/frustum-queries.js';
import { recordTransform } from '../../kernels/transform.js';
import type { Frustum, Vec3 } from '../../math/types.js';
import { BOX_BYTES } from '../../packing/boxes.js';
import { badArgument, checkMultiple, checkObject, checkPoint } from '../../packing/checks.js';
import { checkMatrices } from '../../packing/matrices.js';
import { checkFrustum } from '../../packing/planes.js';
import * as world from '../../math/world.js';
import { isBufferArgument } from '../backend.js';
import type { BoxSets } from '../box-sets.js';
import type { BoundsRecorder, Boxes, MatrixBuffer, OutputBuffer } from '../types.js';
import type { Context } from './context.js';
import { borrowedMatrices, uploadedMatrices } from './matrix-source.js';
import * as operations from './operations.js';
import type { GpuStore } from './store.js';

type Kernel = Pick<operations.Operation<unknown>, 'bytes' | 'record'>;

function outputRange(output: OutputBuffer, size: number, inputs: readonly GPUBuffer[]): Range {
  checkObject('output', output, ['buffer', 'offset']);
  const { buffer, offset = 0 } = output;
  checkMultiple('output.offset', offset, 4, 0);
  checkStorageBuffer('output.buffer', buffer, offset + size);
  if (inputs.includes(buffer)) {
    throw badArgument(
      'output.buffer is also an input; WebGPU cannot read and write one buffer at once, so use a second',
    );
  }
  return { buffer, offset, size };
}

/** Records kernels into the caller's encoder. */
export class Recorder implements BoundsRecorder {
  readonly #context: Context;
  readonly #sets: BoxSets<GpuStore>;
  readonly #transients: Transients;

  constructor(context: Context, sets: BoxSets<GpuStore>, transients: Transients) {
    this.#context = context;
    this.#sets = sets;
    this.#transients = transients;
  }

  classify(encoder: GPUCommandEncoder, boxes: Boxes, frustum: Frustum, output: OutputBuffer): void {
    this.#record(encoder, operations.classify, boxes, this.#frustumInput(boxes, frustum), output);
  }

  countPlanesOutside(
    encoder: GPUCommandEncoder,
    boxes: Boxes,
    frustum: Frustum,
    output: OutputBuffer,
  ): void {
    this.#record(
      encoder,
      operations.countPlanesOutside,
      boxes,
      this.#frustumInput(boxes, frustum),
      output,
    );
  }

  cull(encoder: GPUCommandEncoder, boxes: Boxes, frustum: Frustum, output: OutputBuffer): void {
    this.#record(encoder, operations.cull, boxes, this.#frustumInput(boxes, frustum), output);
  }

  distanceSq(encoder: GPUCommandEncoder, boxes: Boxes, point: Vec3, output: OutputBuffer): void {
    checkPoint('point', point);
    this.#record(encoder, operations.distanceSq, boxes, world.split(point), output);
  }

  union(encoder: GPUCommandEncoder, boxes: Boxes, output: OutputBuffer): void {
    this.#record(encoder, { ...operations.union, bytes: () => BOX_BYTES }, boxes, {}, output);
  }

  transform(
    encoder: GPUCommandEncoder,
    boxes: Boxes,
    matrices: ArrayLike<number> | MatrixBuffer,
    output: OutputBuffer,
  ): void {
    const { source, count } = this.#sets.store(boxes);
    const borrowed = isBufferArgument(matrices);
    if (!borrowed) checkMatrices(matrices, count);
    const target = outputRange(
      output,
      count * BOX_BYTES,
      borrowed ? [source.buffer, matrices.buffer] : [source.buffer],
    );
    const matrixSource = borrowed
      ? borrowedMatrices(matrices, count)
      : uploadedMatrices(this.#context.device, matrices, source, (packed) => ({
          locate: (recording) => recording.upload(packed),
        }));
    const recording = this.#begin(encoder, boxes);
    recordTransform(recording, source, matrixSource, target);
    recording.end();
  }

  #frustumInput(boxes: Boxes, frustum: Frustum): StructValues {
    checkFrustum(frustum);
    return frustumInput(this.#sets.store(boxes).source, frustum);
  }

  #record(
    encoder: GPUCommandEncoder,
    kernel: Kernel,
    boxes: Boxes,
    input: StructValues,
    output: OutputBuffer,
  ): void {
    const { source, count } = this.#sets.store(boxes);
    const range = outputRange(output, kernel.bytes(count), [source.buffer]);
    const recording = this.#begin(encoder, boxes);
    if (range.size > 0) kernel.record(recording, source, [input], { ...range, stride: range.size });
    recording.end();
  }

  #begin(encoder: GPUCommandEncoder, boxes: Boxes): Recording {
    checkEncoder(encoder);
    const { device, scheduler } = this.#context;
    const failure = scheduler.closedBy ?? this.#sets.store(boxes).allocation.failure;
    if (failure) throw failure;
    // The caller may submit before this tick ends, and must see the transforms made before.
    scheduler.flushWrites();
    return new Recording(device, encoder, this.#transients);
  }
}
