export {
  CulledMesh,
  type CulledMeshLod,
  type CulledMeshOptions,
  type CulledMeshFromOptions,
} from './culled-mesh.js';
export { instanceId } from './level.js';
export { renderWithOcclusion } from './occlusion.js';
