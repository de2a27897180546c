import type { Culler, MatrixBuffer } from '../culler/types.js';
import type { RequestOptions } from '../gpu/readback/types.js';
import type { Aabb, Frustum, Vec3 } from '../math/types.js';
import type { ShapeLayout } from '../validate/boxes.js';
import type { Answers, Probes } from './probes.js';
import type { Selection } from './selections.js';
import type { BoxBuffer } from './types.js';

/** A back end's own form of a box set. */
export interface BoxStore {
  readonly count: number;
  /** It holds spheres. */
  readonly round: boolean;
  /** For a set whose boxes are someone else's: brings it up to date. */
  sync?(): void;
  update(firstIndex: number, data: ArrayLike<number>, layout: ShapeLayout): void;
  /** With `isDropped` the caller has only lost its handle, and may yet submit what it recorded. */
  destroy(options?: { isDropped: boolean }): void;
}

/** What runs the service's queries. Arguments that every back end takes arrive checked. */
export interface Backend<S extends BoxStore> {
  create(data: ArrayLike<number> | BoxBuffer, layout: ShapeLayout): S;
  watch(culler: Culler, layers: number): S;
  transform(store: S, matrices: ArrayLike<number> | MatrixBuffer, into: S | undefined): S;
  read(store: S, origin: Vec3, options: RequestOptions): Promise<Float32Array<ArrayBuffer>>;
  classify(store: S, frustum: Frustum, options: RequestOptions): Promise<Uint8Array<ArrayBuffer>>;
  countPlanesOutside(
    store: S,
    frustum: Frustum,
    options: RequestOptions,
  ): Promise<Uint8Array<ArrayBuffer>>;
  select(
    store: S,
    selection: Selection,
    options: RequestOptions,
  ): Promise<Uint32Array<ArrayBuffer>>;
  search(store: S, probes: Probes, options: RequestOptions): Promise<Answers>;
  prepare(store: S, options: RequestOptions): Promise<void>;
  distanceSq(store: S, point: Vec3, options: RequestOptions): Promise<Float32Array<ArrayBuffer>>;
  union(store: S, options: RequestOptions): Promise<Aabb>;
  destroy(): void;
}
