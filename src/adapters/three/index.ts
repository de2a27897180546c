import { instanceIndex } from 'three/tsl';
import type { Node } from 'three/webgpu';

export { cullScene, type CullSceneOptions, type SceneCulling } from './cull-scene.js';
export { CulledMesh, type CulledMeshOptions, type CulledMeshFromOptions } from './culled-mesh.js';
export { occlusionPass, renderWithOcclusion } from './occlusion.js';
export type { CulledMeshLod, MeshCullOptions } from './settings.js';

/** The instance's index in its mesh. It is TSL's `instanceIndex`, which culling leaves as it is. */
export const instanceId: Node<'uint'> = instanceIndex;
