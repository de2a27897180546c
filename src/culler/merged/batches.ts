// Merged meshes, as the culler under them takes them: meshes whose own draws are empty.

import type { Aabb } from '../../math/types.js';
import { badArgument, checkChoice, checkObject, describe } from '../../validate/arguments.js';
import type { Lod, Mesh } from '../types.js';
import type { MergedMesh } from './types.js';

const INDEX_BYTES = { uint16: 2, uint32: 4, none: 0 };
const EVERYWHERE: Aabb = {
  min: { x: -Infinity, y: -Infinity, z: -Infinity },
  max: { x: Infinity, y: Infinity, z: Infinity },
};

export interface Batch {
  readonly corners: number;
  /** 0 if it has no indices. */
  readonly indexBytes: number;
  readonly lodCount: number;
  /** The most indices that its instances can list together. */
  room: number;
}

const isMerged = (mesh: Mesh | MergedMesh): mesh is MergedMesh => 'topology' in Object(mesh);

function emptyLods(name: string, lods: NonNullable<MergedMesh['lods']>): Lod[] {
  if (!Array.isArray(lods) || lods.length === 0)
    throw badArgument(
      `${name} is ${describe(lods)}; pass one or more, such as [{ maxDistance: 50 }, {}]`,
    );
  return Array.from(lods, (lod: Lod, index) => {
    checkObject(`${name}[${index}]`, lod, ['maxDistance', 'minPixels']);
    return { ...lod, indexCount: 0 };
  });
}

function readMerged(name: string, mesh: MergedMesh): { mesh: Mesh; batch: Batch } {
  checkObject(name, mesh, ['topology', 'indexFormat', 'bounds', 'lods']);
  const { topology, indexFormat = 'uint32', bounds = EVERYWHERE, lods = [{}] } = mesh;
  checkChoice(`${name}.topology`, topology, ['triangle-list', 'line-list']);
  checkChoice(`${name}.indexFormat`, indexFormat, Object.keys(INDEX_BYTES));
  const levels = emptyLods(`${name}.lods`, lods);
  const corners = topology === 'line-list' ? 2 : 3;
  const batch = { corners, indexBytes: INDEX_BYTES[indexFormat], lodCount: levels.length, room: 0 };
  return { mesh: { bounds, lods: levels }, batch };
}

/** Each mesh as an ordinary one, with its batch if it is merged. */
export function readMeshes(
  meshes: readonly (Mesh | MergedMesh)[],
): { mesh: Mesh; batch?: Batch }[] {
  if (!Array.isArray(meshes))
    throw badArgument(
      `meshes is ${describe(meshes)}; pass an array of { topology } or { bounds, lods }`,
    );
  return Array.from(meshes, (mesh: Mesh | MergedMesh, index) =>
    isMerged(mesh) ? readMerged(`meshes[${index}]`, mesh) : { mesh },
  );
}

export function readBatchUpdate(
  { lodCount }: Batch,
  update: Pick<MergedMesh, 'bounds' | 'lods'>,
): Partial<Mesh> {
  checkObject('mesh', update, ['bounds', 'lods']);
  const lods = update.lods === undefined ? undefined : emptyLods('mesh.lods', update.lods);
  if (lods && lods.length !== lodCount)
    throw badArgument(
      `mesh.lods has ${lods.length} LODs, and its instances have ranges for ${lodCount}; add another mesh`,
    );
  return { bounds: update.bounds, lods };
}
