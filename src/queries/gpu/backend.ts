import { isBufferArgument } from '../../gpu/buffer-arguments.js';
import type { Query, Dependency } from '../../gpu/readback/jobs.js';
import type { RequestOptions } from '../../gpu/readback/types.js';
import { frustumInput } from './kernels/classify.js';
import { recordTransform } from './kernels/transform.js';
import * as world from '../../math/world.js';
import { numbersOf } from '../../validate/boxes.js';
import type { Backend } from '../backend.js';
import type { ServiceContext } from './context.js';
import { LiveStore } from './live-store.js';
import { borrowedMatrices, uploadedMatrices } from './matrix-source.js';
import * as operations from './operations.js';
import { GpuStore } from './store.js';

/** Turns the service's calls into jobs for the scheduler. */
export function createGpuBackend(context: ServiceContext): Backend<GpuStore> {
  function run<Input, Result>(
    operation: operations.Operation<Input, Result>,
    store: GpuStore,
    input: Input,
    options: RequestOptions,
    tree?: Dependency,
  ): Promise<Result> {
    const { source, count, readDriven } = store;
    const bytes = operation.bytes(count);
    const query: Query<Input, Result> = {
      dependencies: tree ? [store.allocation, tree] : [store.allocation],
      group: operation.shared && `${operation.shared} ${store.version}`,
      input,
      // A result of no bytes still takes its turn, so that it is cancelled like any other.
      bytes: Math.max(bytes, 4),
      prefix: operation.listsIndices ? store.listGuess.prefix() : undefined,
      record(recording, inputs, output) {
        readDriven?.(recording);
        operation.record(recording, source, inputs, output);
      },
      decode: (result) => operation.decode(bytes === 0 ? new ArrayBuffer(0) : result, count),
    };
    return context.scheduler.read(query, options);
  }

  return {
    create(data, layout) {
      if (isBufferArgument(data)) return GpuStore.borrow(context, data, layout);
      const count = data.length / numbersOf(layout);
      const store = GpuStore.blank(context, count, layout === 'center-radius');
      store.fill(data, layout);
      return store;
    },
    watch: (culler, layers) => new LiveStore(context, culler, layers),
    transform(store, matrices, into) {
      const { source, count, readDriven } = store;
      const borrowed = isBufferArgument(matrices) ? borrowedMatrices(matrices, count) : undefined;
      into?.checkWritable('options.into');
      const target = into ?? GpuStore.blank(context, count, false);
      target.tree.noteChange(count);
      const inputs: Dependency[] = [store.allocation];
      const matrixSource =
        borrowed ??
        uploadedMatrices(context.device, matrices as ArrayLike<number>, source, (packed) => {
          const snapshot = context.snapshot(packed, target.allocation);
          inputs.push(...snapshot.dependencies);
          return snapshot;
        });
      if (matrixSource.split || source.anchors) target.anchor();
      const output = target.source;
      target.change(inputs, (recording) => {
        // Every box is replaced, so the result is exactly as sound as its input.
        target.allocation.writeFailure = store.allocation.failure;
        readDriven?.(recording);
        recordTransform(recording, source, matrixSource, output);
      });
      return target;
    },
    read: (store, origin, options) => run(operations.read, store, world.split(origin), options),
    classify: (store, frustum, options) =>
      run(operations.classify, store, frustumInput(store.source, frustum), options),
    countPlanesOutside: (store, frustum, options) =>
      run(operations.countPlanesOutside, store, frustumInput(store.source, frustum), options),
    select(store, selection, options) {
      const { windows, allocation } = store.tree.forList(store.source) ?? {};
      return run(operations.select(selection, windows), store, selection, options, allocation);
    },
    search(store, probes, options) {
      const { windows, allocation } = store.tree.forSearch(store.source, probes.count);
      const operation = operations.search(probes, windows, { refits: !!store.readDriven });
      return run(operation, store, probes, options, allocation);
    },
    prepare(store, options) {
      const { allocation } = store.tree.forSearch(store.source, Infinity);
      return run(operations.nothing, store, undefined, options, allocation);
    },
    distanceSq: (store, point, options) =>
      run(operations.distanceSq, store, world.split(point), options),
    union: (store, options) => run(operations.union, store, undefined, options),
    destroy: () => context.destroy(),
  };
}
