import { mat4, vec3, type Vec3 } from 'webgpu-cull';
import { VERTEX_NUMBERS } from './geometry.js';
import type { Scene } from './scene.js';

const AXES = ['x', 'y', 'z'] as const;

/** Whether the ray meets an instance's world box before `limit`. */
function meetsBox({ boxes }: Scene, id: number, origin: Vec3, ray: Vec3, limit: number): boolean {
  let entry = 0;
  let exit = limit;
  for (let axis = 0; axis < 3; axis++) {
    const speed = ray[AXES[axis]] || 1e-12;
    const middle = (boxes[id * 6 + axis] - origin[AXES[axis]]) / speed;
    const half = boxes[id * 6 + 3 + axis] / Math.abs(speed);
    entry = Math.max(entry, middle - half);
    exit = Math.min(exit, middle + half);
  }
  return entry <= exit;
}

/** Möller and Trumbore's test (1997). Infinity for a miss. */
function toTriangle(origin: Vec3, ray: Vec3, [a, b, c]: Vec3[]): number {
  const ab = vec3.sub(b, a);
  const ac = vec3.sub(c, a);
  const offset = vec3.sub(origin, a);
  const p = vec3.cross(ray, ac);
  const q = vec3.cross(offset, ab);
  const determinant = vec3.dot(ab, p);
  const [u, v, along] = [vec3.dot(offset, p), vec3.dot(ray, q), vec3.dot(ac, q)].map(
    (value) => value / determinant,
  );
  return u >= 0 && v >= 0 && u + v <= 1 && along >= 0 ? along : Infinity;
}

function toInstance(scene: Scene, id: number, origin: Vec3, ray: Vec3): number {
  const { vertices, indices, meshes } = scene.geometry;
  const [{ firstIndex = 0, indexCount = 0 }] = meshes[scene.meshIds[id]].lods;
  const matrix = scene.matrices.subarray(id * 16, id * 16 + 16);
  const corner = (at: number): Vec3 =>
    mat4.transformPoint(matrix, vec3.fromArray(vertices, indices[at] * VERTEX_NUMBERS));
  let nearest = Infinity;
  for (let at = firstIndex; at < firstIndex + indexCount; at += 3)
    nearest = Math.min(nearest, toTriangle(origin, ray, [at, at + 1, at + 2].map(corner)));
  return nearest;
}

/** Where a ray first meets an instance or the ground, within `limit` times its length. */
export function pick(scene: Scene, origin: Vec3, ray: Vec3, limit: number): Vec3 | undefined {
  let nearest = Math.min(limit, ray.y < 0 ? origin.y / -ray.y : Infinity);
  for (let id = 0; id < scene.count; id++)
    if (meetsBox(scene, id, origin, ray, nearest))
      nearest = Math.min(nearest, toInstance(scene, id, origin, ray));
  return nearest < limit ? vec3.addScaled(origin, ray, nearest) : undefined;
}
