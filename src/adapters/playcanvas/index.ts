export type { CullSceneOptions } from '../core/options.js';
export { cullScene, type SceneCulling } from './cull-scene.js';
export type { MeshCullOptions, CulledMeshLod } from './options.js';
