import { CullError } from '../errors.js';
import { checkRequestOptions, REQUEST_OPTIONS } from '../gpu/readback/requests.js';
import type { Frustum } from '../math/types.js';
import { type BoxLayout, numbersOf, type ShapeLayout } from '../validate/boxes.js';
import {
  badArgument,
  checkInteger,
  countRecords,
  describe,
  readPoint,
} from '../validate/arguments.js';
import { ORIGIN } from '../validate/planes.js';
import { inFrustum, type Selection } from './selections.js';
import type { Backend, BoxStore } from './backend.js';
import type { Boxes, ReadOptions, Spheres } from './types.js';

const READ_OPTIONS = [...REQUEST_OPTIONS, 'origin'];

/** The handles that one service has given out, and the stores behind them. */
export class BoxSets<S extends BoxStore> {
  readonly #backend: Backend<S>;
  readonly #live = new WeakMap<Boxes | Spheres, S>();
  readonly #stores = new Set<S>();
  /** Frees the sets that a caller drops, as one does who calls `transform` in every frame. */
  readonly #dropped = new FinalizationRegistry<S>((store) => {
    if (this.#stores.delete(store)) store.destroy({ isDropped: true });
  });
  readonly #issued = new WeakSet<Boxes | Spheres>();
  #destroyed = false;

  constructor(backend: Backend<S>) {
    this.#backend = backend;
  }

  checkAlive(): void {
    if (this.#destroyed)
      throw new CullError('destroyed', 'the service was destroyed; create a new one');
  }

  store(boxes: Boxes, name = 'boxes'): S {
    const store = this.shapes(boxes, name);
    if (store.round)
      throw badArgument(`${name} is a set of spheres; this takes boxes, from createBoxes`);
    return store;
  }

  shapes(set: Boxes | Spheres, name = 'boxes'): S {
    this.checkAlive();
    const store = this.#live.get(set);
    store?.sync?.();
    if (store) return store;
    if (this.#issued.has(set))
      throw new CullError('destroyed', `${name} was destroyed; create it again`);
    throw badArgument(
      `${name} is ${describe(set)} that this service did not make; pass a result of its createBoxes or transform`,
    );
  }

  culled(
    set: Boxes | Spheres,
    frustum: Frustum,
    exact: boolean | undefined,
  ): { store: S; selection: Selection } {
    const selection = inFrustum(frustum, exact);
    const store = this.shapes(set);
    if (exact && store.round)
      throw badArgument('options.exact is for boxes; leave it out for spheres');
    return { store, selection };
  }

  issueBoxes(store: S, layout: BoxLayout): Boxes {
    const boxes: Boxes = this.#issue(store, layout, {
      read: (options: ReadOptions = {}) => this.#read(boxes, options),
    });
    return boxes;
  }

  issueSpheres(store: S): Spheres {
    return this.#issue(store, 'center-radius', {});
  }

  #issue<Extra>(store: S, layout: ShapeLayout, extra: Extra): Spheres & Extra {
    const set: Spheres & Extra = {
      get count() {
        return store.count;
      },
      update: (firstIndex, data) => this.#update(set, firstIndex, data, layout),
      destroy: () => this.#destroy(set),
      ...extra,
    };
    this.#live.set(Object.freeze(set), store);
    this.#stores.add(store);
    this.#dropped.register(set, store, set);
    this.#issued.add(set);
    return set;
  }

  destroyAll(): void {
    this.#destroyed = true;
    for (const store of this.#stores) store.destroy();
    this.#stores.clear();
  }

  #update(set: Spheres, firstIndex: number, data: ArrayLike<number>, layout: ShapeLayout): void {
    const store = this.shapes(set);
    const count = countRecords('data', data, numbersOf(layout), store.round ? 'sphere' : 'box');
    checkInteger('firstIndex', firstIndex, 0, store.count);
    if (firstIndex + count > store.count) {
      throw badArgument(
        `data has ${count} boxes; from firstIndex ${firstIndex} the set has room for ${store.count - firstIndex}`,
      );
    }
    if (count > 0) store.update(firstIndex, data, layout);
  }

  #read(boxes: Boxes, options: ReadOptions): Promise<Float32Array<ArrayBuffer>> {
    const store = this.store(boxes);
    checkRequestOptions(options, READ_OPTIONS);
    const { origin = ORIGIN } = options;
    return this.#backend.read(store, readPoint('options.origin', origin), options);
  }

  #destroy(boxes: Boxes | Spheres): void {
    const store = this.#live.get(boxes);
    if (store && this.#stores.delete(store)) store.destroy();
    this.#live.delete(boxes);
    this.#dropped.unregister(boxes);
  }
}
