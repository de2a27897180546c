// Checks what a contender would draw against brute force in f64. The tests' oracle is stricter,
// but takes seconds for a large scene, and kernels with no margin do not pass it.

import type { Frustum } from 'webgpu-cull';
import type { Camera, Scene } from '../scene.js';

/** A box that is within this many units of leaving the view may be kept or culled. */
const TOLERANCE = 0.05;

/** The instances of one draw. */
export interface Drawn {
  readonly mesh: number;
  readonly lod?: number;
  readonly ids: Uint32Array;
}

/** Throws unless each visible instance is drawn once, with its own mesh and LOD, and no other is. */
export function checkDrawn(
  scene: Scene,
  { frustum: view, position }: Camera,
  draws: readonly Drawn[],
  distances: readonly number[] = [],
): void {
  const isDrawn = new Uint8Array(scene.count);
  for (const { mesh, lod = 0, ids } of draws) {
    for (const id of ids) {
      if (scene.meshIds[id] !== mesh) throw new Error(`instance ${id} is not of mesh ${mesh}`);
      if (isDrawn[id]) throw new Error(`instance ${id} is drawn twice`);
      isDrawn[id] = 1 + lod;
    }
  }
  const box = new Float64Array(6);
  for (let id = 0; id < scene.count; id++) {
    worldBox(scene, id, box);
    const depth = depthInView(box, view);
    if (isDrawn[id] ? depth < -TOLERANCE : depth > TOLERANCE) {
      throw new Error(
        `instance ${id} is ${isDrawn[id] ? 'drawn' : 'culled'}, but reaches ${depth} into the view`,
      );
    }
    if (!isDrawn[id]) continue;
    const gaps = [position.x, position.y, position.z].map((at, axis) =>
      Math.max(box[axis] - at, at - box[axis + 3], 0),
    );
    const lod = isDrawn[id] - 1;
    const away = Math.hypot(...gaps);
    if (
      away < (distances[lod - 1] ?? 0) - TOLERANCE ||
      away > (distances[lod] ?? Infinity) + TOLERANCE
    )
      throw new Error(`instance ${id} has LOD ${lod} at a distance of ${away}`);
  }
}

export function worldBox({ boxes, matrices }: Scene, id: number, box: Float64Array): void {
  for (let row = 0; row < 3; row++) {
    box[row] = matrices[16 * id + 12 + row];
    box[row + 3] = box[row];
    for (let axis = 0; axis < 3; axis++) {
      const factor = matrices[16 * id + 4 * axis + row];
      const low = factor * boxes[6 * id + axis];
      const high = factor * boxes[6 * id + axis + 3];
      box[row] += Math.min(low, high);
      box[row + 3] += Math.max(low, high);
    }
  }
}

/** Negative for a box that is wholly behind a plane. */
function depthInView(box: Float64Array, { planes }: Frustum): number {
  let depth = Infinity;
  for (const { normal, offset } of planes) {
    const farthest =
      normal.x * box[normal.x > 0 ? 3 : 0] +
      normal.y * box[normal.y > 0 ? 4 : 1] +
      normal.z * box[normal.z > 0 ? 5 : 2];
    depth = Math.min(depth, farthest - offset);
  }
  return depth;
}
