import { CullError } from '../errors.js';
import { checkRequestOptions, REQUEST_OPTIONS } from '../gpu/requests.js';
import { BOX_NUMBERS, type BoxLayout } from '../packing/boxes.js';
import {
  badArgument,
  checkInteger,
  checkPoint,
  countRecords,
  describe,
} from '../packing/checks.js';
import { ORIGIN } from '../packing/planes.js';
import type { Backend, Store } from './backend.js';
import type { Boxes, ReadOptions } from './types.js';

const READ_OPTIONS = [...REQUEST_OPTIONS, 'origin'];

/** The handles that one service has given out, and the stores behind them. */
export class BoxSets<S extends Store> {
  readonly #backend: Backend<S>;
  readonly #live = new Map<Boxes, S>();
  readonly #issued = new WeakSet<Boxes>();
  #destroyed = false;

  constructor(backend: Backend<S>) {
    this.#backend = backend;
  }

  checkAlive(): void {
    if (this.#destroyed)
      throw new CullError('destroyed', 'the service was destroyed; create a new one');
  }

  store(boxes: Boxes, name = 'boxes'): S {
    const store = this.#live.get(boxes);
    if (store) return store;
    this.checkAlive();
    if (this.#issued.has(boxes))
      throw new CullError('destroyed', `${name} was destroyed; create it again`);
    throw badArgument(
      `${name} is ${describe(boxes)} that this service did not make; pass a result of its createBoxes or transform`,
    );
  }

  issue(store: S, layout: BoxLayout): Boxes {
    const boxes: Boxes = Object.freeze({
      count: store.count,
      update: (firstIndex: number, data: ArrayLike<number>): void =>
        this.#update(boxes, firstIndex, data, layout),
      read: (options: ReadOptions = {}): Promise<Float32Array> => this.#read(boxes, options),
      destroy: (): void => this.#destroy(boxes),
    });
    this.#live.set(boxes, store);
    this.#issued.add(boxes);
    return boxes;
  }

  destroyAll(): void {
    this.#destroyed = true;
    for (const boxes of this.#live.keys()) this.#destroy(boxes);
  }

  #update(boxes: Boxes, firstIndex: number, data: ArrayLike<number>, layout: BoxLayout): void {
    const store = this.store(boxes);
    const count = countRecords('data', data, BOX_NUMBERS, 'box');
    checkInteger('firstIndex', firstIndex, 0, store.count);
    if (firstIndex + count > store.count) {
      throw badArgument(
        `data has ${count} boxes; from firstIndex ${firstIndex} the set has room for ${store.count - firstIndex}`,
      );
    }
    if (count > 0) store.update(firstIndex, data, layout);
  }

  #read(boxes: Boxes, options: ReadOptions): Promise<Float32Array> {
    const store = this.store(boxes);
    checkRequestOptions(options, READ_OPTIONS);
    const { origin = ORIGIN } = options;
    checkPoint('options.origin', origin);
    return this.#backend.read(store, origin, options);
  }

  #destroy(boxes: Boxes): void {
    this.#live.get(boxes)?.destroy();
    this.#live.delete(boxes);
  }
}
