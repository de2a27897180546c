import * as eachBox from './each-box.js';
import { search } from './search.js';
import { CullError } from '../../errors.js';
import { Requests } from '../../gpu/readback/requests.js';
import type { RequestOptions } from '../../gpu/readback/types.js';
import { numbersOf } from '../../validate/boxes.js';
import { badArgument } from '../../validate/arguments.js';
import type { Backend } from '../backend.js';
import { isBufferArgument } from '../../gpu/buffer-arguments.js';
import { CpuStore } from './store.js';

function noBuffers(name: string): CullError {
  return badArgument(`${name} is a GPUBuffer, which the 'cpu' service cannot read; pass an array`);
}

/** Runs queries at the end of the tick, so that `signal` and `key` can spare the work. */
export function createCpuBackend(): Backend<CpuStore> {
  const requests = new Requests();
  const waiting: (() => void)[] = [];
  const runWaiting = (): void => waiting.splice(0).forEach((run) => run());
  // Queries see the boxes as they were at the call, so a change runs the waiting ones first.
  const blank = (count: number, round: boolean): CpuStore => new CpuStore(count, round, runWaiting);

  function later<Result>(options: RequestOptions, compute: () => Result): Promise<Result> {
    const request = requests.open<Result>(options);
    if (waiting.length === 0) queueMicrotask(runWaiting);
    waiting.push(() => {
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

  return {
    create(data, layout) {
      if (isBufferArgument(data)) throw noBuffers('data');
      const store = blank(data.length / numbersOf(layout), layout === 'center-radius');
      store.fill(data, layout);
      return store;
    },
    watch() {
      throw badArgument(
        "data is a culler, which the 'cpu' service cannot read; create the service on its device",
      );
    },
    transform(store, matrices, into) {
      if (isBufferArgument(matrices)) throw noBuffers('matrices');
      const target = into ?? blank(store.count, false);
      const write = (): void => eachBox.transform(store.boxes, matrices, target.boxes);
      if (into) into.change(store.count, write);
      else write();
      return target;
    },
    read: (store, { x, y, z }, options) =>
      later(options, () => eachBox.narrow(store.boxes, { x, y, z })),
    classify: (store, frustum, options) =>
      later(options, () => eachBox.classify(store.boxes, frustum, store.round)),
    countPlanesOutside: (store, frustum, options) =>
      later(options, () => eachBox.countPlanesOutside(store.boxes, frustum, store.round)),
    select: (store, selection, options) =>
      later(options, () => {
        const indices = new Uint32Array(store.mark(selection));
        store.selector.write(indices);
        return indices;
      }),
    search: (store, probes, options) =>
      later(options, () => search(store.tree(probes.count), probes)),
    prepare: (store, options) =>
      later(options, () => void store.tree(store.count, { sortIfStale: true })),
    distanceSq: (store, { x, y, z }, options) =>
      later(options, () => eachBox.distancesSq(store.boxes, { x, y, z })),
    union: (store, options) => later(options, () => eachBox.union(store.boxes)),
    destroy: () => requests.close(new CullError('destroyed', 'the service was destroyed')),
  };
}
