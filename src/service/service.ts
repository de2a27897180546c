import { checkRequestOptions } from '../gpu/requests.js';
import type { RequestOptions } from '../gpu/scheduler-types.js';
import type { Aabb, Frustum, Vec3 } from '../math/types.js';
import { BOX_LAYOUTS, BOX_NUMBERS } from '../packing/boxes.js';
import {
  badArgument,
  checkChoice,
  checkObject,
  checkPoint,
  countRecords,
} from '../packing/checks.js';
import { checkMatrices } from '../packing/matrices.js';
import { checkFrustum } from '../packing/planes.js';
import { type Backend, isBufferArgument, type Store } from './backend.js';
import { BoxSets } from './box-sets.js';
import type {
  BoundsService,
  BoxBuffer,
  Boxes,
  BoxOptions,
  MatrixBuffer,
  TransformOptions,
} from './types.js';

/** Checks the arguments of every call, so that all back ends refuse the same things. */
export class Service<S extends Store> implements BoundsService {
  protected readonly sets: BoxSets<S>;
  readonly #backend: Backend<S>;

  constructor(backend: Backend<S>) {
    this.#backend = backend;
    this.sets = new BoxSets(backend);
  }

  createBoxes(data: ArrayLike<number> | BoxBuffer, options: BoxOptions = {}): Boxes {
    this.sets.checkAlive();
    checkObject('options', options, ['layout']);
    const { layout = 'min-max' } = options;
    checkChoice('options.layout', layout, BOX_LAYOUTS);
    if (!isBufferArgument(data)) countRecords('data', data, BOX_NUMBERS, 'box');
    return this.sets.issue(this.#backend.create(data, layout), layout);
  }

  transform(
    boxes: Boxes,
    matrices: ArrayLike<number> | MatrixBuffer,
    options: TransformOptions = {},
  ): Boxes {
    const store = this.sets.store(boxes);
    checkObject('options', options, ['into']);
    if (!isBufferArgument(matrices)) checkMatrices(matrices, store.count);
    const { into } = options;
    if (into === undefined)
      return this.sets.issue(this.#backend.transform(store, matrices, undefined), 'min-max');

    const target = this.sets.store(into, 'options.into');
    if (into === boxes)
      throw badArgument('options.into is the input itself; pass an earlier result of transform');
    if (into.count !== boxes.count)
      throw badArgument(`options.into has ${into.count} boxes; it needs ${boxes.count}`);
    this.#backend.transform(store, matrices, target);
    return into;
  }

  classify(boxes: Boxes, frustum: Frustum, options: RequestOptions = {}): Promise<Uint8Array> {
    checkFrustum(frustum);
    return this.#backend.classify(this.#queried(boxes, options), frustum, options);
  }

  countPlanesOutside(
    boxes: Boxes,
    frustum: Frustum,
    options: RequestOptions = {},
  ): Promise<Uint8Array> {
    checkFrustum(frustum);
    return this.#backend.countPlanesOutside(this.#queried(boxes, options), frustum, options);
  }

  cull(boxes: Boxes, frustum: Frustum, options: RequestOptions = {}): Promise<Uint32Array> {
    checkFrustum(frustum);
    return this.#backend.cull(this.#queried(boxes, options), frustum, options);
  }

  distanceSq(boxes: Boxes, point: Vec3, options: RequestOptions = {}): Promise<Float32Array> {
    checkPoint('point', point);
    return this.#backend.distanceSq(this.#queried(boxes, options), point, options);
  }

  union(boxes: Boxes, options: RequestOptions = {}): Promise<Aabb> {
    return this.#backend.union(this.#queried(boxes, options), options);
  }

  destroy(): void {
    this.#backend.destroy();
    this.sets.destroyAll();
  }

  #queried(boxes: Boxes, options: RequestOptions): S {
    checkRequestOptions(options);
    return this.sets.store(boxes);
  }
}
