import * as eachBox from '../../cpu/each-box.js';
import { search } from '../../cpu/search.js';
import { CullError } from '../../errors.js';
import { Requests } from '../../gpu/requests.js';
import type { RequestOptions } from '../../gpu/scheduler-types.js';
import type { Aabb, Frustum, Vec3 } from '../../math/types.js';
import { numbersOf, type ShapeLayout } from '../../packing/boxes.js';
import { badArgument } from '../../packing/validate.js';
import type { Answers, Probes } from '../../packing/probes.js';
import type { Selection } from '../../packing/selections.js';
import { type Backend } from '../backend.js';
import { isBufferArgument } from '../../gpu/buffer-arguments.js';
import type { BoxBuffer, MatrixBuffer } from '../types.js';
import { CpuStore } from './store.js';

function noBuffers(name: string): CullError {
  return badArgument(`${name} is a GPUBuffer, which the 'cpu' service cannot read; pass an array`);
}

/** Runs queries at the end of the tick, so that `signal` and `key` can spare the work. */
export class CpuBackend implements Backend<CpuStore> {
  readonly #requests = new Requests();
  readonly #waiting: (() => void)[] = [];

  create(data: ArrayLike<number> | BoxBuffer, layout: ShapeLayout): CpuStore {
    if (isBufferArgument(data)) throw noBuffers('data');
    const store = this.#blank(data.length / numbersOf(layout), layout === 'center-radius');
    store.fill(data, layout);
    return store;
  }

  transform(
    store: CpuStore,
    matrices: ArrayLike<number> | MatrixBuffer,
    into: CpuStore | undefined,
  ): CpuStore {
    if (isBufferArgument(matrices)) throw noBuffers('matrices');
    const target = into ?? this.#blank(store.count, false);
    const write = (): void => eachBox.transform(store.boxes, matrices, target.boxes);
    if (into) into.change(store.count, write);
    else write();
    return target;
  }

  read(
    store: CpuStore,
    { x, y, z }: Vec3,
    options: RequestOptions,
  ): Promise<Float32Array<ArrayBuffer>> {
    return this.#later(options, () => eachBox.narrow(store.boxes, { x, y, z }));
  }

  classify(
    store: CpuStore,
    frustum: Frustum,
    options: RequestOptions,
  ): Promise<Uint8Array<ArrayBuffer>> {
    return this.#later(options, () => eachBox.classify(store.boxes, frustum, store.round));
  }

  countPlanesOutside(
    store: CpuStore,
    frustum: Frustum,
    options: RequestOptions,
  ): Promise<Uint8Array<ArrayBuffer>> {
    return this.#later(options, () =>
      eachBox.countPlanesOutside(store.boxes, frustum, store.round),
    );
  }

  select(
    store: CpuStore,
    selection: Selection,
    options: RequestOptions,
  ): Promise<Uint32Array<ArrayBuffer>> {
    return this.#later(options, () => {
      const indices = new Uint32Array(store.mark(selection));
      store.selector.write(indices);
      return indices;
    });
  }

  search(store: CpuStore, probes: Probes, options: RequestOptions): Promise<Answers> {
    return this.#later(options, () => search(store.tree(probes.count), probes));
  }

  prepare(store: CpuStore, options: RequestOptions): Promise<void> {
    return this.#later(options, () => void store.tree(store.count, { sortIfStale: true }));
  }

  distanceSq(
    store: CpuStore,
    { x, y, z }: Vec3,
    options: RequestOptions,
  ): Promise<Float32Array<ArrayBuffer>> {
    return this.#later(options, () => eachBox.distancesSq(store.boxes, { x, y, z }));
  }

  union(store: CpuStore, options: RequestOptions): Promise<Aabb> {
    return this.#later(options, () => eachBox.union(store.boxes));
  }

  destroy(): void {
    this.#requests.close(new CullError('destroyed', 'the service was destroyed'));
  }

  #blank(count: number, round: boolean): CpuStore {
    // Queries see the boxes as they were at the call, so a change runs the waiting ones first.
    return new CpuStore(count, round, () => this.#runWaiting());
  }

  #later<Result>(options: RequestOptions, compute: () => Result): Promise<Result> {
    const request = this.#requests.open<Result>(options);
    if (this.#waiting.length === 0) queueMicrotask(() => this.#runWaiting());
    this.#waiting.push(() => {
      try {
        if (!request.settled) request.resolve(compute());
      } catch (cause) {
        request.reject(
          cause instanceof RangeError
            ? new CullError('out-of-memory', 'no memory for the result', { cause })
            : cause,
        );
      }
    });
    return request.promise;
  }

  #runWaiting(): void {
    for (const run of this.#waiting.splice(0)) run();
  }
}
