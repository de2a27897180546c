import { checkEncoder, type Range } from '../../gpu/buffers.js';
import { checkStorageBuffer } from '../../gpu/buffer-arguments.js';
import { Recording } from '../../gpu/recording.js';
import { Transients } from '../../gpu/transients.js';
import { type FrustumInput, frustumInput } from '../../kernels/classify.js';
import { answerBytes, recordSearch } from '../../kernels/search.js';
import { recordTransform } from '../../kernels/transform.js';
import { type Probes, readPoints, readRays } from '../../packing/probes.js';
import * as selections from '../../packing/selections.js';
import type { Aabb, Frustum, Vec3 } from '../../math/types.js';
import { BOX_BYTES } from '../../packing/boxes.js';
import { badArgument, checkMultiple, checkObject, checkPoint } from '../../packing/validate.js';
import { checkMatrices } from '../../packing/matrices.js';
import { checkFrustum } from '../../packing/planes.js';
import * as world from '../../math/world.js';
import { isBufferArgument } from '../../gpu/buffer-arguments.js';
import type { BoxSets } from '../box-sets.js';
import type {
  BoundsRecorder,
  Boxes,
  CullOptions,
  MatrixBuffer,
  NearestOptions,
  OutputBuffer,
  RaycastOptions,
  Spheres,
} from '../types.js';
import type { Context } from './context.js';
import { borrowedMatrices, uploadedMatrices } from './matrix-source.js';
import * as operations from './operations.js';
import type { GpuStore } from './store.js';

type Kernel<Input> = Pick<operations.Operation<Input, unknown>, 'bytes' | 'record'>;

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

  classify(
    encoder: GPUCommandEncoder,
    shapes: Boxes | Spheres,
    frustum: Frustum,
    output: OutputBuffer,
  ): void {
    this.#recordFrustum(encoder, operations.classify, shapes, frustum, output);
  }

  countPlanesOutside(
    encoder: GPUCommandEncoder,
    shapes: Boxes | Spheres,
    frustum: Frustum,
    output: OutputBuffer,
  ): void {
    this.#recordFrustum(encoder, operations.countPlanesOutside, shapes, frustum, output);
  }

  cull(
    encoder: GPUCommandEncoder,
    shapes: Boxes | Spheres,
    frustum: Frustum,
    output: OutputBuffer,
    options: CullOptions = {},
  ): void {
    checkObject('options', options, ['exact']);
    const { store, selection } = this.#sets.culled(shapes, frustum, options.exact);
    this.#recordList(encoder, store, selection, output);
  }

  withinRadius(
    encoder: GPUCommandEncoder,
    boxes: Boxes,
    point: Vec3,
    radius: number,
    output: OutputBuffer,
  ): void {
    this.#recordList(
      encoder,
      this.#sets.store(boxes),
      selections.withinRadius(point, radius),
      output,
    );
  }

  containing(
    encoder: GPUCommandEncoder,
    boxes: Boxes,
    shape: Vec3 | Aabb,
    output: OutputBuffer,
  ): void {
    this.#recordList(encoder, this.#sets.store(boxes), selections.containing(shape), output);
  }

  overlapping(encoder: GPUCommandEncoder, boxes: Boxes, box: Aabb, output: OutputBuffer): void {
    this.#recordList(encoder, this.#sets.store(boxes), selections.overlapping(box), output);
  }

  nearest(
    encoder: GPUCommandEncoder,
    boxes: Boxes,
    points: ArrayLike<number>,
    output: OutputBuffer,
    options: NearestOptions = {},
  ): void {
    checkObject('options', options, ['k', 'maxDistance']);
    this.#recordSearch(
      encoder,
      this.#sets.store(boxes),
      readPoints(points, options.k, options.maxDistance),
      output,
    );
  }

  raycast(
    encoder: GPUCommandEncoder,
    boxes: Boxes,
    rays: ArrayLike<number>,
    output: OutputBuffer,
    options: RaycastOptions = {},
  ): void {
    checkObject('options', options, ['maxDistance']);
    this.#recordSearch(
      encoder,
      this.#sets.store(boxes),
      readRays(rays, options.maxDistance),
      output,
    );
  }

  distanceSq(encoder: GPUCommandEncoder, boxes: Boxes, point: Vec3, output: OutputBuffer): void {
    checkPoint('point', point);
    this.#record(
      encoder,
      operations.distanceSq,
      this.#sets.store(boxes),
      world.split(point),
      output,
    );
  }

  union(encoder: GPUCommandEncoder, boxes: Boxes, output: OutputBuffer): void {
    this.#record(
      encoder,
      { ...operations.union, bytes: () => BOX_BYTES },
      this.#sets.store(boxes),
      undefined,
      output,
    );
  }

  transform(
    encoder: GPUCommandEncoder,
    boxes: Boxes,
    matrices: ArrayLike<number> | MatrixBuffer,
    output: OutputBuffer,
  ): void {
    const store = this.#sets.store(boxes);
    const { source, count } = store;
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
    const recording = this.#begin(encoder, store);
    recordTransform(recording, source, matrixSource, target);
    recording.end();
  }

  #recordFrustum(
    encoder: GPUCommandEncoder,
    kernel: Kernel<FrustumInput>,
    shapes: Boxes | Spheres,
    frustum: Frustum,
    output: OutputBuffer,
  ): void {
    checkFrustum(frustum);
    const store = this.#sets.shapes(shapes);
    this.#record(encoder, kernel, store, frustumInput(store.source, frustum), output);
  }

  /** It tests every box: by the time the caller submits, a tree could be out of date. */
  #recordList(
    encoder: GPUCommandEncoder,
    store: GpuStore,
    selection: selections.Selection,
    output: OutputBuffer,
  ): void {
    this.#record(encoder, operations.select(selection), store, selection, output);
  }

  /** For the same reason it fits the tree again, if the boxes have changed by then. */
  #recordSearch(
    encoder: GPUCommandEncoder,
    store: GpuStore,
    probes: Probes,
    output: OutputBuffer,
  ): void {
    const record: Kernel<Probes>['record'] = (recording, boxes, inputs, rows) => {
      if (store.borrowed) store.tree.noteUnknownChange();
      const trees = store.tree.forRecordedSearch(boxes, probes.count, store.borrowed);
      this.#context.scheduler.flushWrites();
      trees.refit(recording);
      recordSearch(recording, boxes, inputs, rows, trees.windows);
    };
    this.#record(encoder, { bytes: () => answerBytes(probes), record }, store, probes, output);
  }

  #record<Input>(
    encoder: GPUCommandEncoder,
    kernel: Kernel<Input>,
    store: GpuStore,
    input: Input,
    output: OutputBuffer,
  ): void {
    const { source, count } = store;
    const range = outputRange(output, kernel.bytes(count), [source.buffer]);
    const recording = this.#begin(encoder, store);
    if (range.size > 0) kernel.record(recording, source, [input], { ...range, stride: range.size });
    recording.end();
  }

  #begin(encoder: GPUCommandEncoder, store: GpuStore): Recording {
    checkEncoder(encoder);
    const { scheduler } = this.#context;
    const failure = scheduler.closedBy ?? store.allocation.failure;
    if (failure) throw failure;
    // The caller may submit before this tick ends, and must see the transforms made before.
    scheduler.flushWrites();
    return new Recording(this.#transients, encoder);
  }
}
