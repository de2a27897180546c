// What passes between the main thread and the worker.

import type { Aabb } from '../math/types.js';

/** A copy of what a geometry's parts use. */
export interface PackedGeometry {
  /** Those of each part in turn. */
  readonly indices: Uint32Array<ArrayBuffer>;
  readonly partCounts: readonly number[];
  /** From `firstVertex` on: a position, a normal if there are any, and then the attributes. */
  readonly vertices: Float32Array<ArrayBuffer>;
  readonly firstVertex: number;
  readonly stride: number;
  readonly hasNormals: boolean;
  readonly attributeSizes: readonly number[];
  /** Some index names a vertex that not every array has. */
  readonly hasStrayIndex: boolean;
}

/** A chain with few objects, which are slow to send. */
export interface PackedChain {
  readonly bounds: Aabb;
  readonly indices: Uint32Array<ArrayBuffer>;
  /** The index count of each part, level by level. */
  readonly counts: readonly number[];
  readonly errors: readonly number[];
}

/** First the URL of meshoptimizer's simplifier, and then batches. */
export type ToWorker = string | readonly PackedGeometry[];

/** First whether the simplifier has loaded, and then an answer to each batch in turn. */
export type FromWorker =
  | { readonly kind: 'loaded' }
  | { readonly kind: 'missing'; readonly reason: string }
  | { readonly kind: 'chains'; readonly chains: readonly PackedChain[] };
