import type { Aabb } from '../math/types.js';

/** One attribute of a geometry's vertices. */
export interface LodAttribute {
  /** Floats or integers. It is only read. */
  readonly array: ArrayLike<number>;
  /** How many numbers a vertex has. */
  readonly size: number;
  /** Numbers before the first vertex. Default 0. */
  readonly offset?: number;
  /** Numbers from one vertex to the next. Default: `size`. */
  readonly stride?: number;
  /** Its integers stand for numbers from 0, or -1, to 1. Default false. */
  readonly normalized?: boolean;
}

/** A run of whole triangles: of indices, or of vertices in a geometry that has none. */
export interface LodRange {
  /** Where it starts. */
  readonly firstIndex: number;
  /** Three for each triangle. */
  readonly indexCount: number;
}

/** A list of triangles to simplify. */
export interface LodGeometry {
  /** An array alone has three numbers for each vertex. */
  readonly positions: ArrayLike<number> | LodAttribute;
  /** The same. With them, shading is kept as well as shape. */
  readonly normals?: ArrayLike<number> | LodAttribute;
  /** UVs, colours and whatever else a material reads. Where one of them jumps, the seam holds. */
  readonly attributes?: readonly LodAttribute[];
  /** Without them, the vertices are taken three at a time. */
  readonly indices?: ArrayLike<number>;
  /** What is drawn apart, as for several materials. Default: one for all triangles. */
  readonly parts?: readonly LodRange[];
}

/** One level of a chain, as a mesh of the culler takes it. */
export interface ChainLod {
  /** For each part of the geometry, its place in the chain's `indices`. One whose triangles have no area has a count of 0. */
  readonly parts: readonly LodRange[];
  /** Below this size on screen, the next level's error is within `pixels`. The last level has none. */
  readonly minPixels?: number;
}

/** Index lists over the geometry's own vertices. A part's lists use only vertices that it had itself. */
export interface LodChain {
  /** Round the vertices that the parts use. */
  readonly bounds: Aabb;
  /** Those of all levels. */
  readonly indices: Uint32Array<ArrayBuffer>;
  /** From 1 to 8, finest first. The first has the geometry's own triangles, in their own order. */
  readonly lods: readonly ChainLod[];
  /** How far each level lies from the geometry, in its own units: a mean, which no vertex passes twice over. They rise from 0. */
  readonly errors: readonly number[];
}

/** Counts triangles, since the worker was last idle. */
export interface LodProgress {
  /** Those that have been simplified. */
  readonly done: number;
  /** Those that have been asked for. */
  readonly total: number;
}

/** Options of `autoLods`. */
export interface AutoLodsOptions {
  /** How far a LOD may lie from the geometry on screen. Default 1. */
  readonly pixels?: number;
  /** Called after each geometry. */
  readonly onProgress?: (progress: LodProgress) => void;
}

/** Makes LODs in a worker. Pass it to `cullScene` as `lods`, or call `simplify` yourself. */
export interface AutoLods {
  /** As it was given, or 1. */
  readonly pixels: number;
  /** Of those that wait, the one with most triangles goes first. Leave its arrays as they are until it settles. */
  simplify(geometry: LodGeometry, options?: { readonly signal?: AbortSignal }): Promise<LodChain>;
}
