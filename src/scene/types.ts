import type { MatrixBuffer } from '../service/types.js';
import type { Aabb } from '../math/types.js';

/** One level of detail: what to draw, and while it is used. Give `indexCount` or `vertexCount`. */
export interface Lod {
  /** How many indices an indexed draw uses. */
  readonly indexCount?: number;
  /** Where they start in the index buffer. Default 0. */
  readonly firstIndex?: number;
  /** Added to each index. Default 0. */
  readonly baseVertex?: number;
  /** How many vertices a draw without indices uses. */
  readonly vertexCount?: number;
  /** Where they start in the vertex buffer. Default 0. */
  readonly firstVertex?: number;
  /** Used up to this distance from the camera to the instance's box. Past the last, it is culled. */
  readonly maxDistance?: number;
  /** Instead of `maxDistance`: used down to this size on screen. Needs a `viewport`. */
  readonly minPixels?: number;
}

/** Something that instances draw. */
export interface Mesh {
  /** In the mesh's own space, enclosing all of its LODs. */
  readonly bounds: Aabb;
  /** From 1 to 8, finest first. */
  readonly lods: readonly Lod[];
}

/** All instances. An instance's id is its index. */
export interface Instances {
  /** 16 numbers each, or a buffer of yours that every cull reads afresh. */
  readonly matrices: ArrayLike<number> | MatrixBuffer;
  /** Indices into `meshes`. Default 0. */
  readonly meshIds?: ArrayLike<number>;
  /** Masks of 32 bits. A view sees an instance if they share a bit. Default 1. */
  readonly layers?: ArrayLike<number>;
}

/** Changes to some instances, in the order of `ids`. What is left out stays as it is. */
export interface InstanceUpdate {
  /** An id that is not in use is added. Of a repeated one, the last counts. */
  readonly ids: ArrayLike<number>;
  /** 16 numbers for each id. */
  readonly matrices?: ArrayLike<number>;
  /** An index into `meshes` for each id. */
  readonly meshIds?: ArrayLike<number>;
  /** A mask of 32 bits for each id. */
  readonly layers?: ArrayLike<number>;
}
