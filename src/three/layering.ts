// Flat instances in one plane, such as decals or the sprites of a 2D scene, are stacked by their order alone.

import { type Box3, type InstancedMesh, Matrix4, Plane, Vector3 } from 'three/webgpu';
import { Derived, isStorage } from './bounds.js';

const SAMPLES = 64;
const FLATNESS = 1e-6;

const verdicts = /* @__PURE__ */ new Derived<boolean>();
const [size, plane, matrix] = /* @__PURE__ */ (() =>
  [new Vector3(), new Plane(), new Matrix4()] as const)();

/** Whether its geometry is flat, and two of a sample of its instances lie in one plane. */
export function isLayered(mesh: InstancedMesh, bounds: Box3, frame: number): boolean {
  const { instanceMatrix, geometry } = mesh;
  const { x, y, z } = bounds.getSize(size);
  const least = Math.min(x, y, z);
  if (!(least < FLATNESS * Math.max(x, y, z)) || isStorage(instanceMatrix)) return false;
  return verdicts.get([instanceMatrix, geometry.attributes.position], frame, () => {
    const axis = [x, y, z].indexOf(least);
    const count = Math.min(mesh.count, instanceMatrix.count);
    const seen = new Set<string>();
    for (let index = 0; index < count; index += Math.ceil(count / SAMPLES)) {
      if (!matrix.fromArray(instanceMatrix.array, 16 * index).determinant()) continue;
      plane.normal.set(0, 0, 0).setComponent(axis, 1);
      plane.constant = -bounds.min.getComponent(axis);
      const { normal, constant } = plane.applyMatrix4(matrix);
      const key = [...normal, constant].map((value) => Math.round(value * 1e4)).join();
      if (seen.has(key)) return true;
      seen.add(key);
    }
    return false;
  });
}
