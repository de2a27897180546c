import type { Query, Subject } from '../../gpu/jobs.js';
import type { RequestOptions } from '../../gpu/scheduler-types.js';

import { frustumInput } from '../../kernels/classify.js';
import { recordTransform } from '../../kernels/transform.js';
import type { Aabb, Frustum, Vec3 } from '../../math/types.js';
import { numbersOf, type ShapeLayout } from '../../packing/boxes.js';
import * as world from '../../math/world.js';
import type { Answers, Probes } from '../../packing/probes.js';
import type { Selection } from '../../packing/selections.js';
import { type Backend } from '../backend.js';
import { isBufferArgument } from '../../gpu/buffer-arguments.js';
import type { BoxBuffer, MatrixBuffer } from '../types.js';
import type { Context } from './context.js';
import { borrowedMatrices, uploadedMatrices } from './matrix-source.js';
import * as operations from './operations.js';
import { GpuStore } from './store.js';
import type { Trees } from './tree.js';

/** Turns the service's calls into jobs for the scheduler. */
export class GpuBackend implements Backend<GpuStore> {
  readonly #context: Context;

  constructor(context: Context) {
    this.#context = context;
  }

  create(data: ArrayLike<number> | BoxBuffer, layout: ShapeLayout): GpuStore {
    if (isBufferArgument(data)) return GpuStore.borrow(this.#context, data, layout);
    const store = GpuStore.blank(
      this.#context,
      data.length / numbersOf(layout),
      layout === 'center-radius',
    );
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
    const target = into ?? GpuStore.blank(context, store.count, false);
    target.tree.noteChange(store.count);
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

  read(store: GpuStore, origin: Vec3, options: RequestOptions): Promise<Float32Array<ArrayBuffer>> {
    return this.#run(operations.read, store, world.split(origin), options);
  }

  classify(
    store: GpuStore,
    frustum: Frustum,
    options: RequestOptions,
  ): Promise<Uint8Array<ArrayBuffer>> {
    return this.#run(operations.classify, store, frustumInput(store.source, frustum), options);
  }

  countPlanesOutside(
    store: GpuStore,
    frustum: Frustum,
    options: RequestOptions,
  ): Promise<Uint8Array<ArrayBuffer>> {
    return this.#run(
      operations.countPlanesOutside,
      store,
      frustumInput(store.source, frustum),
      options,
    );
  }

  select(
    store: GpuStore,
    selection: Selection,
    options: RequestOptions,
  ): Promise<Uint32Array<ArrayBuffer>> {
    // Fitting a tree costs more than testing every box, so it pays only while they stay as they are.
    const clustered = !store.borrowed && (store.tree.isFitted || store.tree.lists.next());
    const tree = clustered ? store.tree.forList(store.source) : undefined;
    return this.#run(
      operations.select(selection, tree?.windows),
      store,
      selection,
      options,
      tree?.allocation,
    );
  }

  search(store: GpuStore, probes: Probes, options: RequestOptions): Promise<Answers> {
    const { windows, allocation } = this.#prepareTree(store, probes.count);
    return this.#run(operations.search(probes, windows), store, probes, options, allocation);
  }

  prepare(store: GpuStore, options: RequestOptions): Promise<void> {
    return this.#run(
      operations.nothing,
      store,
      undefined,
      options,
      this.#prepareTree(store, Infinity).allocation,
    );
  }

  distanceSq(
    store: GpuStore,
    point: Vec3,
    options: RequestOptions,
  ): Promise<Float32Array<ArrayBuffer>> {
    return this.#run(operations.distanceSq, store, world.split(point), options);
  }

  union(store: GpuStore, options: RequestOptions): Promise<Aabb> {
    return this.#run(operations.union, store, undefined, options);
  }

  destroy(): void {
    this.#context.destroy();
  }

  #prepareTree(store: GpuStore, probes: number): Trees {
    if (store.borrowed) store.tree.noteUnknownChange();
    return store.tree.forSearch(store.source, probes);
  }

  #run<Input, Result>(
    operation: operations.Operation<Input, Result>,
    store: GpuStore,
    input: Input,
    options: RequestOptions,
    tree?: Subject,
  ): Promise<Result> {
    const { source, count } = store;
    const bytes = operation.bytes(count);
    const query: Query<Input, Result> = {
      subjects: tree ? [store.allocation, tree] : [store.allocation],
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
