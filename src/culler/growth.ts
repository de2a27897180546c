// When a culler grows, and by how much.

import { CullError } from '../errors.js';
import { badArgument, checkInteger } from '../validate/arguments.js';
import type { Recovery } from './recovery.js';
import { areSame, type SceneSizes } from './scene/layout.js';
import { MAX_MESHES } from './scene/mesh-table.js';

/** The capacity for meshes grows by this factor, so that adding one costs little on average. */
const MESH_GROWTH = 1.5;
const LEAST_MESH_CAPACITY = 16;

/** Throws, and changes nothing, if a limit is in the way. Rejects if memory turns out to be short. */
export function growCapacity(
  recovery: Recovery,
  sizes: SceneSizes,
  capacity: number,
): Promise<void> {
  checkInteger('capacity', capacity, 0, Infinity);
  if (capacity < sizes.capacity)
    throw badArgument(
      `capacity is ${capacity}; a culler cannot shrink, so use ${sizes.capacity} or more`,
    );
  if (capacity > sizes.capacity || recovery.isStalled) recovery.tryResize({ ...sizes, capacity });
  const grown = recovery.verdict.then((error) => {
    if (error) throw error;
  });
  // Like every request, it may be dropped without an unhandled rejection.
  grown.catch(() => {});
  return grown;
}

/** Grows to the needed sizes, with some to spare for more meshes where the limits allow it. */
export function growForMeshes(recovery: Recovery, sizes: SceneSizes, needed: SceneSizes): void {
  const grown = Math.max(Math.ceil(sizes.meshCapacity * MESH_GROWTH), LEAST_MESH_CAPACITY);
  const isOutgrown = needed.meshCapacity > sizes.meshCapacity;
  const wanted = isOutgrown ? Math.min(grown, MAX_MESHES) - needed.meshCapacity : 0;
  // With none to spare, every mesh that is added near a limit would move all the others.
  for (let spare = wanted; spare > 0; spare >>= 1) {
    try {
      return recovery.tryResize({ ...needed, meshCapacity: needed.meshCapacity + spare });
    } catch (error) {
      if (!(error instanceof CullError)) throw error;
    }
  }
  if (!areSame(needed, sizes)) recovery.tryResize(needed);
}
