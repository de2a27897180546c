import { CullError } from '../../errors.js';
import { BINDING_ALIGNMENT, alignUp } from '../../gpu/buffers.js';
import { windowLength } from '../../gpu/windows.js';
import { badArgument, MAX_LAYERS } from '../../validate/arguments.js';
import type { Scene } from '../scene/scene.js';

/** A view of meshlets draws nothing else, so its layers must be there to leave the rest out. */
export function checkAllHaveMeshlets(name: string, scene: Scene, layers: number): void {
  const { meshes, instances, hasLayers } = scene;
  const isAll = layers >>> 0 === MAX_LAYERS;
  if (meshes.allHaveMeshlets || (!isAll && (hasLayers || !(layers & 1)))) return;
  const id = meshes.list.findIndex(
    (mesh, index) => mesh && !mesh.lods.hasMeshlets && (isAll || instances.counts[index] > 0),
  );
  if (id < 0) return;
  throw badArgument(
    `${name} outputs meshlets, and mesh ${id} has none; give its LODs meshlets, or give the view layers that leave its instances out`,
  );
}

/** Each thread reads the matrices of any instances, so one binding must hold them all. */
export function checkMatricesFit(device: GPUDevice, count: number, stride: number): void {
  const limit = windowLength(device, stride);
  if (count <= limit) return;
  const bytes = alignUp(count, 64) * stride + BINDING_ALIGNMENT;
  const remedy =
    count > windowLength(device, 0)
      ? ''
      : `, or request a maxStorageBufferBindingSize and a maxBufferSize of ${bytes}`;
  throw new CullError(
    'limit-exceeded',
    `a view of meshlets needs all ${count} matrices in one binding, and this device allows ${limit}; use several cullers${remedy}`,
  );
}
