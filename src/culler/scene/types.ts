import type { Aabb } from '../../math/types.js';

/** Column-major mat4 in a buffer of yours, which needs `STORAGE` usage. */
export interface MatrixBuffer {
  /** Stays yours to write and to destroy. */
  readonly buffer: GPUBuffer;
  /** Bytes before the first matrix, a multiple of 16. Default 0. */
  readonly offset?: number;
  /** Bytes from one matrix to the next, a multiple of 16. Default 64. */
  readonly stride?: number;
  /** Default: one for each box or instance. `transform` also takes 1, for all of them. */
  readonly count?: number;
}

/** What one draw takes of your index or vertex buffer. Give `indexCount` or `vertexCount`. */
export type Part = Pick<
  Lod,
  'indexCount' | 'firstIndex' | 'baseVertex' | 'vertexCount' | 'firstVertex'
>;

/** The meshlets of one LOD. */
export interface Meshlets {
  /** Eight numbers each, with meshoptimizer's meanings: centre, radius, cone axis and cone cutoff. */
  readonly bounds: ArrayLike<number>;
  /** The place of the first one in your own table of meshlets. Default 0. */
  readonly first?: number;
}

/** One level of detail: what to draw, and while it is used. Give `indexCount`, `vertexCount` or `parts`. */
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
  /** A draw for each, as for several materials. They share one list of instances. */
  readonly parts?: readonly Part[];
  /** For a view that outputs meshlets. `vertexCount` is then the most vertices that one draws. */
  readonly meshlets?: Meshlets;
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
  /** From 0 (the default) to 255. The meshlets of a batch share a draw. */
  readonly batch?: number;
}

/** All instances. An instance's id is its index. */
export interface Instances {
  /** 16 numbers each, or a buffer of yours that every cull reads afresh. */
  readonly matrices: ArrayLike<number> | MatrixBuffer;
  /** Indices into `meshes`, or results of `addMeshes`. Default 0. */
  readonly meshIds?: ArrayLike<number>;
  /** Masks of 32 bits. A view sees an instance if they share a bit. Default 1. */
  readonly layers?: ArrayLike<number>;
  /** A local box for each, min then max, in place of its mesh's. */
  readonly bounds?: ArrayLike<number>;
}

/** Changes to some instances, in the order of `ids`. What is left out stays as it is. */
export interface InstanceUpdate {
  /** An id that is not in use is added. Of a repeated one, the last counts. */
  readonly ids: ArrayLike<number>;
  /** 16 numbers for each id. */
  readonly matrices?: ArrayLike<number>;
  /** A mesh for each id. */
  readonly meshIds?: ArrayLike<number>;
  /** A mask of 32 bits for each id. */
  readonly layers?: ArrayLike<number>;
  /** A local box for each id, min then max, in place of its mesh's. `null` goes back to that. */
  readonly bounds?: ArrayLike<number> | null;
}

/** A record for each id, in a buffer of yours with `STORAGE` usage. Every cull reads it afresh. */
export interface RecordBuffer {
  /** Stays yours to write, and to destroy once its ids are released or its view is destroyed. */
  readonly buffer: GPUBuffer;
  /** Bytes before the first record, a multiple of 4. Default 0. */
  readonly offset?: number;
  /** Bytes from one record to the next, a multiple of 4. Default: the size of one. `gather` needs it, up to 2,048. */
  readonly stride?: number;
}

/** A run of ids that are in use, and the buffers that every cull reads them from. */
export interface DriveOptions {
  /** The first record of each buffer is this id's. */
  readonly firstId: number;
  /** How many ids there are. */
  readonly count: number;
  /** An f32 matrix for each id. */
  readonly matrices: MatrixBuffer;
  /** Six f32 for each id: a local box, min then max. Without it, their bounds stay as they are. */
  readonly bounds?: RecordBuffer;
  /** A u32 mask for each id. Without it, their layers stay as they are. */
  readonly layers?: RecordBuffer;
}

/** Ids that are read from buffers of yours. */
export interface Driven {
  /** Stops reading them. The instances stay as they were last read. */
  release(): void;
}
