import type { Mesh } from 'playcanvas';
import type { LodThreshold, MeshOptions } from '../core/options.js';

/** One level of detail. */
export interface CulledMeshLod extends LodThreshold {
  /** It is drawn with the mesh instance's material. */
  readonly mesh: Mesh;
}

/** How one mesh instance is culled. */
export interface MeshCullOptions extends MeshOptions<CulledMeshLod> {}
