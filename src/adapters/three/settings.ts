import type { BufferGeometry, Material } from 'three/webgpu';
import { badArgument, describe } from '../core/arguments.js';
import type { LodReader, MeshOptions } from '../core/settings.js';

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

export function checkMaterial(name: string, material: Material | Material[]): void {
  if (![material].flat().every((one) => one?.isMaterial))
    throw badArgument(`${name} is ${describe(material)}; pass a Material or an array of them`);
}

export const LODS: LodReader<CulledMeshLod> = {
  fields: ['geometry', 'material'],
  check({ geometry, material }, index) {
    if (!geometry?.isBufferGeometry)
      throw badArgument(
        `the geometry of LOD ${index} is ${describe(geometry)}; pass a BufferGeometry`,
      );
    if (material !== undefined) checkMaterial(`options.lods[${index}].material`, material);
  },
};
