import type { Aabb } from '../../math/types.js';
import type {
  Culler,
  CullerOptions,
  Instances,
  InstanceUpdate,
  Lod,
  Mesh,
  View,
  ViewOptions,
} from '../types.js';

/** A batch: instances that each have a geometry of their own, and share one draw. */
export interface MergedMesh {
  /** What their indices make. */
  readonly topology: 'triangle-list' | 'line-list';
  /** How their ranges read the index buffer. With `'none'`, a range is of vertices. Default `'uint32'`. */
  readonly indexFormat?: 'uint16' | 'uint32' | 'none';
  /** For an instance with no `bounds` of its own. Without either it counts as `invalid`, and is always drawn. */
  readonly bounds?: Aabb;
  /** The thresholds of 1 to 8 LODs, finest first. Default: one LOD, at any distance. */
  readonly lods?: readonly Pick<Lod, 'maxDistance' | 'minPixels'>[];
}

/** What the instances of merged meshes draw. */
export interface IndexRanges {
  /** A first index, a count and a base vertex for each LOD of each such instance. The others have none. */
  readonly ranges?: ArrayLike<number>;
}

/** Options of `createMergingCuller`. */
export interface MergingCullerOptions extends Omit<CullerOptions, 'meshes'> {
  /** What instances can draw. A mesh's id is its index. There may be none yet. */
  readonly meshes: readonly (Mesh | MergedMesh)[];
  /** The indices that ranges refer to. It needs `STORAGE` usage, and every cull reads it afresh. */
  readonly indexBuffer?: GPUBuffer;
}

/** Options of a merging culler's `createView`. */
export interface MergingViewOptions extends ViewOptions {
  /** False copies no indices, so the draws of merged meshes are empty: for a view that is only read back, or chooses LODs. */
  readonly merge?: boolean;
}

/** A culler that also takes merged meshes. Each view copies the indices of their visible instances together. */
export interface MergingCuller extends Culler {
  /** Replaces all instances. */
  setInstances(instances: Instances & IndexRanges): void;
  /** Moves, changes or adds instances. One that comes into a merged mesh needs `ranges`. */
  updateInstances(update: InstanceUpdate & IndexRanges): void;
  /** Adds meshes of either kind, and returns their ids. */
  addMeshes(meshes: readonly (Mesh | MergedMesh)[]): number[];
  /** Changes a mesh. Of a merged one, only the bounds and the thresholds can change. */
  updateMesh(id: number, mesh: Partial<Mesh> | Pick<MergedMesh, 'bounds' | 'lods'>): void;
  /** Replaces the index buffer, as when it has grown. It must hold every range that is in use. */
  setIndexBuffer(buffer: GPUBuffer): void;
  /** Makes the output for one camera. Its draws of merged meshes have `indices`. */
  createView(options?: MergingViewOptions): View;
}
