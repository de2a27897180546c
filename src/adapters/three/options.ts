import type { BufferGeometry, Material, Object3D } from 'three/webgpu';
import { badArgument, describe } from '../core/arguments.js';
import type { LodReader, MeshOptions } from '../core/options.js';
import { hasInstances } from './scan.js';

/** One level of detail of a mesh. */
export interface CulledMeshLod {
  /** What an instance looks like at this level. */
  readonly geometry: BufferGeometry;
  /** Default: the mesh's. */
  readonly material?: Material | Material[];
  /** Used up to this distance from the camera. Past the last LOD's, an instance is not drawn. */
  readonly maxDistance?: number;
  /** Instead of `maxDistance`: used down to this size on screen. */
  readonly minPixels?: number;
}

/** How one mesh is culled. */
export interface MeshCullOptions extends MeshOptions<CulledMeshLod> {}

export const LODS: LodReader<CulledMeshLod> = {
  fields: ['geometry', 'material'],
  check({ geometry, material }, index) {
    if (!geometry?.isBufferGeometry)
      throw badArgument(
        `the geometry of LOD ${index} is ${describe(geometry)}; pass a BufferGeometry`,
      );
    if (material !== undefined && ![material].flat().every((one) => one?.isMaterial))
      throw badArgument(
        `options.lods[${index}].material is ${describe(material)}; pass a Material or an array of them`,
      );
  },
};

export function checkOptionsApply(mesh: Object3D, options: MeshCullOptions): void {
  const given = Object.entries(options).find(([name, value]) => value && name !== 'enabled');
  if (given && !hasInstances(mesh))
    throw badArgument(
      `options.${given[0]} is for a mesh with instances; an ordinary mesh takes only enabled and lods: null`,
    );
  if ('isBatchedMesh' in mesh && (options.lods || options.sort))
    throw badArgument(
      'a BatchedMesh takes neither lods nor sort; three.js sorts it when it is transparent',
    );
}
