import { liveScenes } from '../culler/live-scene.js';
import type { Culler, MatrixBuffer } from '../culler/types.js';
import { checkRequestOptions, REQUEST_OPTIONS } from '../gpu/readback/requests.js';
import type { RequestOptions } from '../gpu/readback/types.js';
import type { Aabb, Frustum, Vec3 } from '../math/types.js';
import { BOX_LAYOUTS, BOX_NUMBERS, numbersOf } from '../validate/boxes.js';
import {
  badArgument,
  checkChoice,
  checkInteger,
  checkObject,
  MAX_LAYERS,
  MIN_LAYERS,
  countRecords,
  readPoint,
} from '../validate/arguments.js';
import { checkMatrices } from '../validate/matrices.js';
import { type Answers, readPoints, readRays } from './probes.js';
import * as selections from './selections.js';
import { MisuseChecks } from '../validate/misuse-checks.js';
import { type Backend, type BoxStore } from './backend.js';
import { isBufferArgument } from '../gpu/buffer-arguments.js';
import { BoxSets } from './box-sets.js';
import type {
  BoundsService,
  BoxBuffer,
  Boxes,
  BoxOptions,
  CullOptions,
  Hits,
  LiveBoxOptions,
  NearestOptions,
  Neighbors,
  RaycastOptions,
  Spheres,
  TransformOptions,
} from './types.js';

const CULL_OPTIONS = [...REQUEST_OPTIONS, 'exact'];
const SEARCH_OPTIONS = [...REQUEST_OPTIONS, 'maxDistance', 'k'];

function renamed<Result>(
  answers: Promise<Answers>,
  rename: (answers: Answers) => Result,
): Promise<Result> {
  const result = answers.then(rename);
  // Like every request, it may be dropped without an unhandled rejection.
  result.catch(() => {});
  return result;
}

/** Checks the arguments of every call, so that all back ends refuse the same things. */
export class Service<S extends BoxStore> implements BoundsService {
  protected readonly sets: BoxSets<S>;
  protected readonly misuse = new MisuseChecks();
  readonly #backend: Backend<S>;

  constructor(backend: Backend<S>) {
    this.#backend = backend;
    this.sets = new BoxSets(backend);
  }

  createBoxes(
    given: ArrayLike<number> | BoxBuffer | Culler,
    options: BoxOptions & LiveBoxOptions = {},
  ): Boxes {
    this.sets.checkAlive();
    if (liveScenes.has(given)) {
      checkObject('options', options, ['layers']);
      const { layers = MAX_LAYERS } = options;
      checkInteger('options.layers', layers, MIN_LAYERS, MAX_LAYERS);
      return this.sets.issueBoxes(this.#backend.watch(given as Culler, layers), 'min-max');
    }
    const data = given as ArrayLike<number> | BoxBuffer;
    checkObject('options', options, ['layout']);
    const { layout = 'min-max' } = options;
    checkChoice('options.layout', layout, BOX_LAYOUTS);
    if (!isBufferArgument(data)) countRecords('data', data, BOX_NUMBERS, 'box');
    return this.sets.issueBoxes(this.#backend.create(data, layout), layout);
  }

  transform(
    boxes: Boxes,
    matrices: ArrayLike<number> | MatrixBuffer,
    options: TransformOptions = {},
  ): Boxes {
    const store = this.sets.store(boxes);
    checkObject('options', options, ['into']);
    if (!isBufferArgument(matrices)) {
      checkMatrices(matrices, store.count);
      this.misuse.checkMatrices(matrices);
    }
    const { into } = options;
    if (into === undefined)
      return this.sets.issueBoxes(this.#backend.transform(store, matrices, undefined), 'min-max');

    const target = this.sets.store(into, 'options.into');
    if (into === boxes)
      throw badArgument('options.into is the input itself; pass an earlier result of transform');
    if (into.count !== boxes.count)
      throw badArgument(`options.into has ${into.count} boxes; it needs ${boxes.count}`);
    this.#backend.transform(store, matrices, target);
    return into;
  }

  createSpheres(data: ArrayLike<number> | BoxBuffer): Spheres {
    this.sets.checkAlive();
    if (!isBufferArgument(data)) countRecords('data', data, numbersOf('center-radius'), 'sphere');
    return this.sets.issueSpheres(this.#backend.create(data, 'center-radius'));
  }

  classify(
    shapes: Boxes | Spheres,
    frustum: Frustum,
    options: RequestOptions = {},
  ): Promise<Uint8Array<ArrayBuffer>> {
    const copy = selections.copyFrustum(frustum);
    checkRequestOptions(options);
    return this.#backend.classify(this.sets.shapes(shapes), copy, options);
  }

  countPlanesOutside(
    shapes: Boxes | Spheres,
    frustum: Frustum,
    options: RequestOptions = {},
  ): Promise<Uint8Array<ArrayBuffer>> {
    const copy = selections.copyFrustum(frustum);
    checkRequestOptions(options);
    return this.#backend.countPlanesOutside(this.sets.shapes(shapes), copy, options);
  }

  cull(
    shapes: Boxes | Spheres,
    frustum: Frustum,
    options: RequestOptions & CullOptions = {},
  ): Promise<Uint32Array<ArrayBuffer>> {
    checkRequestOptions(options, CULL_OPTIONS);
    const { store, selection } = this.sets.culled(shapes, frustum, options.exact);
    return this.#backend.select(store, selection, options);
  }

  withinRadius(
    boxes: Boxes,
    point: Vec3 | ArrayLike<number>,
    radius: number,
    options: RequestOptions = {},
  ): Promise<Uint32Array<ArrayBuffer>> {
    return this.#backend.select(
      this.#queried(boxes, options),
      selections.withinRadius(point, radius),
      options,
    );
  }

  containing(
    boxes: Boxes,
    shape: Vec3 | Aabb | ArrayLike<number>,
    options: RequestOptions = {},
  ): Promise<Uint32Array<ArrayBuffer>> {
    return this.#backend.select(
      this.#queried(boxes, options),
      selections.containing(shape),
      options,
    );
  }

  overlapping(
    boxes: Boxes,
    box: Aabb,
    options: RequestOptions = {},
  ): Promise<Uint32Array<ArrayBuffer>> {
    return this.#backend.select(
      this.#queried(boxes, options),
      selections.overlapping(box),
      options,
    );
  }

  nearest(
    boxes: Boxes,
    points: ArrayLike<number>,
    options: RequestOptions & NearestOptions = {},
  ): Promise<Neighbors> {
    checkRequestOptions(options, SEARCH_OPTIONS);
    const answers = this.#backend.search(
      this.sets.store(boxes),
      readPoints(points, options.k, options.maxDistance),
      options,
    );
    return renamed(answers, ({ indices, values }) => ({ indices, distancesSq: values }));
  }

  raycast(
    boxes: Boxes,
    rays: ArrayLike<number>,
    options: RequestOptions & RaycastOptions = {},
  ): Promise<Hits> {
    checkRequestOptions(options, SEARCH_OPTIONS);
    const answers = this.#backend.search(
      this.sets.store(boxes),
      readRays(rays, options.k, options.maxDistance),
      options,
    );
    return renamed(answers, ({ indices, values }) => ({ indices, distances: values }));
  }

  prepare(shapes: Boxes | Spheres, options: RequestOptions = {}): Promise<void> {
    checkRequestOptions(options);
    return this.#backend.prepare(this.sets.shapes(shapes), options);
  }

  distanceSq(
    boxes: Boxes,
    point: Vec3 | ArrayLike<number>,
    options: RequestOptions = {},
  ): Promise<Float32Array<ArrayBuffer>> {
    const from = readPoint('point', point);
    return this.#backend.distanceSq(this.#queried(boxes, options), from, options);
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
