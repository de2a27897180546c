import type { Culler, MatrixBuffer } from '../culler/types.js';
import type { RequestOptions, SchedulerCounters } from '../gpu/readback/types.js';
import type { Aabb, Frustum, Vec3 } from '../math/types.js';
import type { BoxLayout } from '../validate/boxes.js';

/** Options of `createBoundsService`. */
export interface BoundsServiceOptions {
  /** The most bytes of staging buffers alive at once. Requests past it wait. Default 64 MiB. */
  readonly stagingBudget?: number;
}

/** Options of `createBoxes`. */
export interface BoxOptions {
  /** What the six numbers of a box mean. Default `'min-max'`. */
  readonly layout?: BoxLayout;
}

/** Options of `createBoxes` for a culler. */
export interface LiveBoxOptions {
  /** A mask of 32 bits, as a view's. An instance that shares none is an empty box. Default: all. */
  readonly layers?: number;
}

/** Boxes of six consecutive floats in a buffer of yours, which needs `STORAGE` usage. */
export interface BoxBuffer {
  /** Stays yours, and is read afresh by each query. */
  readonly buffer: GPUBuffer;
  /** How many boxes it holds. */
  readonly count: number;
  /** Bytes before the first box, a multiple of 4. Default 0. */
  readonly offset?: number;
  /** Bytes from one box to the next, a multiple of 4. Default 24. */
  readonly stride?: number;
}

/** Where a recorded kernel leaves its result: a buffer of yours with `STORAGE` usage. */
export interface OutputBuffer {
  /** Must have room for the whole result after `offset`. */
  readonly buffer: GPUBuffer;
  /** A multiple of 4. Default 0. */
  readonly offset?: number;
}

/** Options of `transform`. */
export interface TransformOptions {
  /** An earlier result of `transform` with the same count, to overwrite instead of allocating. */
  readonly into?: Boxes;
}

/** Options of `Boxes.read`. */
export interface ReadOptions extends RequestOptions {
  /** Subtracted before narrowing to f32, so that far-away boxes keep their precision. */
  readonly origin?: Vec3;
}

/** Options of `cull`. */
export interface CullOptions {
  /** Also drops boxes that pass every plane but miss the frustum at an edge or corner. */
  readonly exact?: boolean;
}

/** Options of `raycast`. */
export interface RaycastOptions {
  /** Boxes farther than this are not found. */
  readonly maxDistance?: number;
  /** How many boxes to find on each ray, from 1 (the default) to 32. */
  readonly k?: number;
}

/** Options of `nearest`. */
export interface NearestOptions extends RaycastOptions {
  /** How many boxes to find for each point, from 1 (the default) to 32. */
  readonly k?: number;
}

/** `k` entries a point, nearest first. A missing one is `0xffffffff` at Infinity. */
export interface Neighbors {
  /** The boxes that were found. */
  readonly indices: Uint32Array<ArrayBuffer>;
  /** The squared distance to each: 0 from inside it. */
  readonly distancesSq: Float32Array<ArrayBuffer>;
}

/** `k` entries a ray, nearest first. A missing one is `0xffffffff` at Infinity. */
export interface Hits {
  /** The boxes that were hit. */
  readonly indices: Uint32Array<ArrayBuffer>;
  /** In world units, whatever the length of the direction. */
  readonly distances: Float32Array<ArrayBuffer>;
}

/** A fixed number of spheres that belong to one service, for the frustum queries. */
export interface Spheres {
  /** How many spheres there are. Indices run from 0 to `count - 1`. */
  readonly count: number;
  /** Replaces spheres from `firstIndex` on. Earlier queries do not see it. */
  update(firstIndex: number, data: ArrayLike<number>): void;
  /** Frees the set once the queries already made have run. */
  destroy(): void;
}

/** A fixed number of boxes that belong to one service. */
export interface Boxes {
  /** How many boxes there are. Indices run from 0 to `count - 1`. */
  readonly count: number;
  /** Replaces boxes from `firstIndex` on, in the set's layout. Earlier queries do not see it. */
  update(firstIndex: number, data: ArrayLike<number>): void;
  /** Six numbers a box, min then max, enclosing the exact box. */
  read(options?: ReadOptions): Promise<Float32Array<ArrayBuffer>>;
  /** Frees the set once the queries already made have run. */
  destroy(): void;
}

/** Queries over sets of boxes. Bad arguments throw at the call; all else rejects. */
export interface BoundsService {
  /** Copies six numbers a box. A `Float64Array` keeps its precision far from the origin. */
  createBoxes(data: ArrayLike<number>, options?: BoxOptions): Boxes;
  /** The bounds of each box under an affine matrix: 16 numbers for all, or 16 a box. */
  transform(boxes: Boxes, matrices: ArrayLike<number>, options?: TransformOptions): Boxes;
  /** Copies four numbers a sphere: its centre and radius. A negative radius makes it empty. */
  createSpheres(data: ArrayLike<number>): Spheres;
  /** A `Containment` for each shape. Outside and Inside are reported only when certain. */
  classify(
    shapes: Boxes | Spheres,
    frustum: Frustum,
    options?: RequestOptions,
  ): Promise<Uint8Array<ArrayBuffer>>;
  /** How many planes each shape is certainly behind: 6 for an empty one, 0 for an invalid one. */
  countPlanesOutside(
    shapes: Boxes | Spheres,
    frustum: Frustum,
    options?: RequestOptions,
  ): Promise<Uint8Array<ArrayBuffer>>;
  /** The indices of the shapes that are not outside, ascending. */
  cull(
    shapes: Boxes | Spheres,
    frustum: Frustum,
    options?: RequestOptions & CullOptions,
  ): Promise<Uint32Array<ArrayBuffer>>;
  /** The indices of the boxes no farther than `radius` from the point, ascending. */
  withinRadius(
    boxes: Boxes,
    point: Vec3,
    radius: number,
    options?: RequestOptions,
  ): Promise<Uint32Array<ArrayBuffer>>;
  /** The same for a point of three numbers. */
  withinRadius(
    boxes: Boxes,
    point: Vec3 | ArrayLike<number>,
    radius: number,
    options?: RequestOptions,
  ): Promise<Uint32Array<ArrayBuffer>>;
  /** The indices of the boxes that hold a point, or all of a box, ascending. */
  containing(
    boxes: Boxes,
    shape: Vec3 | Aabb,
    options?: RequestOptions,
  ): Promise<Uint32Array<ArrayBuffer>>;
  /** The same for a point of three numbers. */
  containing(
    boxes: Boxes,
    shape: Vec3 | Aabb | ArrayLike<number>,
    options?: RequestOptions,
  ): Promise<Uint32Array<ArrayBuffer>>;
  /** The indices of the boxes that share a point with this one, ascending. */
  overlapping(boxes: Boxes, box: Aabb, options?: RequestOptions): Promise<Uint32Array<ArrayBuffer>>;
  /** The closest boxes to each point, given as three numbers. Ties go to the lower index. */
  nearest(
    boxes: Boxes,
    points: ArrayLike<number>,
    options?: RequestOptions & NearestOptions,
  ): Promise<Neighbors>;
  /** The first boxes on each ray: an origin, then a direction. One that holds the origin is hit at 0. */
  raycast(
    boxes: Boxes,
    rays: ArrayLike<number>,
    options?: RequestOptions & RaycastOptions,
  ): Promise<Hits>;
  /** Sorts a set into clusters now, say while loading, rather than when a query first needs them. */
  prepare(shapes: Boxes | Spheres, options?: RequestOptions): Promise<void>;
  /** Squared distance to each box: 0 inside it, Infinity if it is empty or invalid. */
  distanceSq(
    boxes: Boxes,
    point: Vec3,
    options?: RequestOptions,
  ): Promise<Float32Array<ArrayBuffer>>;
  /** The same for a point of three numbers. */
  distanceSq(
    boxes: Boxes,
    point: Vec3 | ArrayLike<number>,
    options?: RequestOptions,
  ): Promise<Float32Array<ArrayBuffer>>;
  /** The bounds of all valid boxes: +Infinity..-Infinity if there is none. */
  union(boxes: Boxes, options?: RequestOptions): Promise<Aabb>;
  /** Frees everything, and rejects what is pending. The device stays yours. */
  destroy(): void;
}

/** The kernels, recorded into your encoder with the result left in your buffer. */
export interface BoundsRecorder {
  /** Writes a byte a shape, rounded up to whole words. */
  classify(
    encoder: GPUCommandEncoder,
    shapes: Boxes | Spheres,
    frustum: Frustum,
    output: OutputBuffer,
  ): void;
  /** Writes a byte a shape, rounded up to whole words. */
  countPlanesOutside(
    encoder: GPUCommandEncoder,
    shapes: Boxes | Spheres,
    frustum: Frustum,
    output: OutputBuffer,
  ): void;
  /** Writes a u32 count, then that many u32 indices. Needs room for every shape. */
  cull(
    encoder: GPUCommandEncoder,
    shapes: Boxes | Spheres,
    frustum: Frustum,
    output: OutputBuffer,
    options?: CullOptions,
  ): void;
  /** Writes a list, as `cull` does. */
  withinRadius(
    encoder: GPUCommandEncoder,
    boxes: Boxes,
    point: Vec3,
    radius: number,
    output: OutputBuffer,
  ): void;
  /** The same for a point of three numbers. */
  withinRadius(
    encoder: GPUCommandEncoder,
    boxes: Boxes,
    point: Vec3 | ArrayLike<number>,
    radius: number,
    output: OutputBuffer,
  ): void;
  /** Writes a list, as `cull` does. */
  containing(
    encoder: GPUCommandEncoder,
    boxes: Boxes,
    shape: Vec3 | Aabb,
    output: OutputBuffer,
  ): void;
  /** The same for a point of three numbers. */
  containing(
    encoder: GPUCommandEncoder,
    boxes: Boxes,
    shape: Vec3 | Aabb | ArrayLike<number>,
    output: OutputBuffer,
  ): void;
  /** Writes a list, as `cull` does. */
  overlapping(encoder: GPUCommandEncoder, boxes: Boxes, box: Aabb, output: OutputBuffer): void;
  /** Writes `k` pairs a point: an f32 squared distance, then a u32 index. */
  nearest(
    encoder: GPUCommandEncoder,
    boxes: Boxes,
    points: ArrayLike<number>,
    output: OutputBuffer,
    options?: NearestOptions,
  ): void;
  /** Writes `k` pairs a ray: an f32 distance, then a u32 index. */
  raycast(
    encoder: GPUCommandEncoder,
    boxes: Boxes,
    rays: ArrayLike<number>,
    output: OutputBuffer,
    options?: RaycastOptions,
  ): void;
  /** Writes an f32 a box. */
  distanceSq(encoder: GPUCommandEncoder, boxes: Boxes, point: Vec3, output: OutputBuffer): void;
  /** The same for a point of three numbers. */
  distanceSq(
    encoder: GPUCommandEncoder,
    boxes: Boxes,
    point: Vec3 | ArrayLike<number>,
    output: OutputBuffer,
  ): void;
  /** Writes six f32, min then max. */
  union(encoder: GPUCommandEncoder, boxes: Boxes, output: OutputBuffer): void;
  /** Writes six f32 a box, min then max. Pass the buffer to `createBoxes` to go on from there. */
  transform(
    encoder: GPUCommandEncoder,
    boxes: Boxes,
    matrices: ArrayLike<number> | MatrixBuffer,
    output: OutputBuffer,
  ): void;
}

/** The bounds service with no GPU. */
export interface CpuBoundsService extends BoundsService {
  /** As `cull`, but at once and into your array. Returns how many indices it wrote. */
  cullSync(
    shapes: Boxes | Spheres,
    frustum: Frustum,
    output: Uint32Array,
    options?: CullOptions,
  ): number;
}

/** The bounds service on a `GPUDevice`, which also works on your own buffers and encoders. */
export interface GpuBoundsService extends BoundsService {
  /** Copies six numbers a box, or uses a buffer of yours in place. */
  createBoxes(data: ArrayLike<number> | BoxBuffer, options?: BoxOptions): Boxes;
  /** A culler's world boxes as they are at each query, with no copy. An index is an id. */
  createBoxes(culler: Culler, options?: LiveBoxOptions): Boxes;
  /** The bounds of each box under affine matrices, which may be in a buffer of yours. */
  transform(
    boxes: Boxes,
    matrices: ArrayLike<number> | MatrixBuffer,
    options?: TransformOptions,
  ): Boxes;
  /** In a buffer of yours, a sphere is four floats, and the default stride is 16. */
  createSpheres(data: ArrayLike<number> | BoxBuffer): Spheres;
  /** The same queries for an encoder of yours, with no readback. */
  readonly record: BoundsRecorder;
  /** A snapshot of the scheduler's counters. */
  readonly counters: SchedulerCounters;
}
