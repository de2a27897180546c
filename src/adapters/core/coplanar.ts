// Flat instances in one plane, such as decals or the sprites of a 2D scene, are stacked by their order alone.

import { type Aabb, vec3 } from '../../index.js';
import type { MatrixCopy, MeshState } from './engine.js';
import { areAlike } from './shapes.js';

const SAMPLES = 64;
const FLATNESS = 1e-6;

/** The axis along which a box has no thickness, or -1. */
function flatAxisOf({ min, max }: Aabb): number {
  const { x, y, z } = vec3.sub(max, min);
  const least = Math.min(x, y, z);
  return least < FLATNESS * Math.max(x, y, z) ? [x, y, z].indexOf(least) : -1;
}

/** Whether two of a sample of the instances lie in one plane. */
function sampleSharesPlane(axis: number, height: number, copy: MatrixCopy): boolean {
  const { count, stride } = copy;
  const matrices = copy.read();
  const seen = new Set<string>();
  for (let index = 0; index < count; index += Math.ceil(count / SAMPLES)) {
    const [across, u, v, place] = [axis, (axis + 1) % 3, (axis + 2) % 3, 3].map((column) => {
      const at = stride * index + 4 * column;
      return { x: matrices[at], y: matrices[at + 1], z: matrices[at + 2] };
    });
    const area = vec3.cross(u, v);
    const side = Math.sign(vec3.dot(area, across));
    if (!side) continue;
    const normal = vec3.scale(area, side / vec3.length(area));
    const point = vec3.addScaled(place, across, height);
    const plane = [...vec3.toArray(normal), vec3.dot(normal, point)];
    const key = plane.map((value) => Math.round(value * 1e4)).join();
    if (seen.has(key)) return true;
    seen.add(key);
  }
  return false;
}

/** Tests one mesh, and remembers the answer until its matrices change. */
export class CoplanarTest {
  #bounds?: Aabb;
  #flatAxis = -1;
  #stamp: readonly unknown[] = [];
  #isCoplanar = false;

  run(bounds: Aabb, { matrixCopy }: MeshState, frame: number): boolean {
    if (bounds !== this.#bounds) this.#flatAxis = flatAxisOf(bounds);
    this.#bounds = bounds;
    const axis = this.#flatAxis;
    const copy = axis < 0 ? undefined : matrixCopy?.(frame);
    if (!copy) return false;
    const height = vec3.toArray(bounds.min)[axis];
    const stamp = [axis, height, copy.count, ...copy.stamp];
    if (!areAlike(stamp, this.#stamp, Object.is))
      this.#isCoplanar = sampleSharesPlane(axis, height, copy);
    this.#stamp = stamp;
    return this.#isCoplanar;
  }
}
