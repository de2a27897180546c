import type { Mesh } from '@babylonjs/core/Meshes/mesh.js';
import type { LodThreshold, MeshOptions } from '../core/options.js';

/** One level of detail. */
export interface CulledMeshLod extends LodThreshold {
  /** Its vertices are drawn with the culled mesh's materials, submesh for submesh. Disable it, or it is drawn by itself too. */
  readonly mesh: Mesh;
}

/** How one mesh is culled. */
export interface MeshCullOptions extends MeshOptions<CulledMeshLod> {}
