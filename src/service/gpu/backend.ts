import type { Query, Subject } from '../../gpu/jobs.js';
import type { RequestOptions } from '../../gpu/scheduler-types.js';
import type { StructValues } from '../../gpu/structs.js';

import { frustumInput } from '../../kernels/frustum-queries.js';
import { recordTransform } from '../../kernels/transform.js';
import type { Aabb, Frustum, Vec3 } from '../../math/types.js';
import { BOX_NUMBERS, type BoxLayout } from '../../packing/boxes.js';
import * as world from '../../math/world.js';
import { type Backend, isBufferArgument } from '../backend.js';
import type { BoxBuffer, MatrixBuffer } from '../types.js';
import type { Context } from './context.js';
import { borrowedMatrices, uploadedMatrices } from './matrix-source.js';
import * as operations from './operations.js';
import { GpuStore } from './store.js';

/** Turns the service's calls into jobs for the scheduler. */
export class GpuBackend implements Backend<GpuStore> {
  readonly #context: Context;

  constructor(context: Context) {
    this.#context = context;
  }

  create(data: ArrayLike<number> | BoxBuffer, layout: BoxLayout): GpuStore {
    if (isBufferArgument(data)) return GpuStore.borrow(this.#context, data, layout);
    const store = GpuStore.blank(this.#context, data.length / BOX_NUMBERS);
    store.fill(data, layout);
    return store;
  }

  transform(
    store: GpuStore,
    matrices: ArrayLike<number> | MatrixBuffer,
    into: GpuStore | undefined,
  ): GpuStore {
    const context = this.#context;
    const { source } = store;
    const borrowed = isBufferArgument(matrices)
      ? borrowedMatrices(matrices, store.count)
      : undefined;
    into?.checkWritable('options.into');
    const target = into ?? GpuStore.blank(context, store.count);
    const inputs: Subject[] = [store.allocation];
    const matrixSource =
      borrowed ??
      uploadedMatrices(context.device, matrices as ArrayLike<number>, source, (packed) => {
        const snapshot = context.snapshot(packed, target.allocation);
        inputs.push(...snapshot.subjects);
        return snapshot;
      });
    if (matrixSource.split || source.anchors) target.anchor();
    const output = target.source;
    target.change(inputs, (recording) => {
      // Every box is replaced, so the result is exactly as sound as its input.
      target.allocation.writeFailure = store.allocation.failure;
      recordTransform(recording, source, matrixSource, output);
    });
    return target;
  }

  read(store: GpuStore, origin: Vec3, options: RequestOptions): Promise<Float32Array> {
    return this.#run(operations.read, store, world.split(origin), options);
  }

  classify(store: GpuStore, frustum: Frustum, options: RequestOptions): Promise<Uint8Array> {
    return this.#run(operations.classify, store, frustumInput(store.source, frustum), options);
  }

  countPlanesOutside(
    store: GpuStore,
    frustum: Frustum,
    options: RequestOptions,
  ): Promise<Uint8Array> {
    return this.#run(
      operations.countPlanesOutside,
      store,
      frustumInput(store.source, frustum),
      options,
    );
  }

  cull(store: GpuStore, frustum: Frustum, options: RequestOptions): Promise<Uint32Array> {
    return this.#run(operations.cull, store, frustumInput(store.source, frustum), options);
  }

  distanceSq(store: GpuStore, point: Vec3, options: RequestOptions): Promise<Float32Array> {
    return this.#run(operations.distanceSq, store, world.split(point), options);
  }

  union(store: GpuStore, options: RequestOptions): Promise<Aabb> {
    return this.#run(operations.union, store, {}, options);
  }

  destroy(): void {
    this.#context.destroy();
  }

  #run<Result>(
    operation: operations.Operation<Result>,
    store: GpuStore,
    input: StructValues,
    options: RequestOptions,
  ): Promise<Result> {
    const { source, count } = store;
    const bytes = operation.bytes(count);
    const query: Query<StructValues, Result> = {
      subjects: [store.allocation],
      group: operation.shared && `${operation.shared} ${store.version}`,
      input,
      // A result of no bytes still takes its turn, so that it is cancelled like any other.
      bytes: Math.max(bytes, 4),
      prefix: operation.listsIndices ? store.listGuess.prefix() : undefined,
      record: (recording, inputs, output) => operation.record(recording, source, inputs, output),
      decode: (result) => operation.decode(bytes === 0 ? new ArrayBuffer(0) : result, count),
    };
    return this.#context.scheduler.read(query, options);
  }
}
