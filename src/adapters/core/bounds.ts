// The box round a shape. The CPU's copy of the vertices may be stale or gone, so the GPU often measures it.

import { type Aabb, vec3 } from '../../index.js';
import { type DrawnVertices, isSameVertices } from './vertices.js';

/** A box that the GPU must measure: the one round `known` and `vertices`, grown by `reach`. */
export interface GpuBounds {
  readonly known?: Aabb;
  readonly vertices: readonly DrawnVertices[];
  /** Rises when the vertices may have changed. */
  readonly revision: number;
  readonly reach: number;
}

export type Bounds = Aabb | GpuBounds;

/** The culler keeps whatever has these. */
export const INFINITE_BOUNDS: Aabb = {
  min: { x: -Infinity, y: -Infinity, z: -Infinity },
  max: { x: Infinity, y: Infinity, z: Infinity },
};

const UNIT_BOX: Aabb = { min: { x: -1, y: -1, z: -1 }, max: { x: 1, y: 1, z: 1 } };

export const isOnGpu = (bounds: Bounds): bounds is GpuBounds => 'vertices' in bounds;

/** What the culler is told. A box that only the GPU knows goes into each instance's matrix instead. */
export const cullerBoxOf = (bounds: Bounds): Aabb => (isOnGpu(bounds) ? UNIT_BOX : bounds);

export const isSameBox = (a?: Aabb, b?: Aabb): boolean =>
  a === b || Boolean(a && b && vec3.equals(a.min, b.min) && vec3.equals(a.max, b.max));

export function areSameBounds(a: Bounds, b: Bounds): boolean {
  if (!isOnGpu(a)) return !isOnGpu(b) && isSameBox(a, b);
  return (
    isOnGpu(b) &&
    a.revision === b.revision &&
    a.reach === b.reach &&
    isSameBox(a.known, b.known) &&
    a.vertices.length === b.vertices.length &&
    a.vertices.every((own, at) => isSameVertices(own, b.vertices[at]))
  );
}
