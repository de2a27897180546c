// Apart from the code, so that users' compilers need not read the adapter's insides.

import type { Box3, Frustum, Intersection, Object3D, Raycaster } from 'three/webgpu';

/** An object, or one of its instances. */
export interface Selected {
  /** For an instance, the mesh that holds it. */
  readonly object: Object3D;
  /** Only for an `InstancedMesh`. */
  readonly instanceId?: number;
  /** Only for a `BatchedMesh`. */
  readonly batchId?: number;
}

/** Questions about a scene. Their answers are for the scene as it is when they resolve. */
export interface SceneQueries {
  /** What `raycaster.intersectObject(scene)` would give first, if it skipped all that is not `visible`. */
  raycast(raycaster: Raycaster): Promise<Intersection | null>;
  /** The visible objects and instances whose boxes in the world touch the shape. */
  select(shape: Box3 | Frustum): Promise<Selected[]>;
}
