export type { CullSceneOptions } from '../gather/scene-culling.js';
export { cullScene, type SceneCulling } from './cull-scene.js';
export type { MeshCullOptions, CulledMeshLod } from './meshes.js';
