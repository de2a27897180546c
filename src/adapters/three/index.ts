export type { CullSceneOptions } from '../core/options.js';
export { cullScene, type SceneCulling } from './cull-scene.js';
export { occlusionPass } from './occlusion-pass.js';
export type { CulledMeshLod, MeshCullOptions } from './options.js';
export type { Selected } from './query-types.js';
