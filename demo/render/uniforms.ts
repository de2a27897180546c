import { centeredBox, mat4, vec3, type Draw, type Mesh } from 'webgpu-cull';
import { rayThrough, type Camera } from '../camera.js';
import type { Scene } from '../scene/scene.js';
import { CHOICES, type Settings } from '../settings.js';

export const FRAME_BYTES = 320;
export const DRAW_INFO_BYTES = 32;
export const BINDING_ALIGNMENT = 256;
const MAX_LODS = 3;
const IMAGE_CORNERS = [
  [-1, -1],
  [1, -1],
  [1, 1],
  [-1, 1],
];

/** The `Frame` of common.wgsl, for drawing from `camera` what was culled for `subject`. */
export function frameUniforms(
  camera: Camera,
  subject: Camera,
  scene: Scene,
  settings: Settings,
): Float32Array<ArrayBuffer> {
  const farCorners = IMAGE_CORNERS.map(([x, y]) =>
    vec3.addScaled(subject.eye, rayThrough(subject, x, y), subject.far),
  );
  // prettier-ignore
  return Float32Array.of(
    ...mat4.mul(camera.projectionMatrix, camera.viewMatrix),
    ...vec3.toArray(camera.eye), camera.far,
    ...vec3.toArray(camera.forward), CHOICES.color.indexOf(settings.color),
    ...vec3.toArray(camera.right), Number(camera !== subject),
    ...vec3.toArray(camera.up), scene.name === 'city' ? scene.radius : 0,
    settings.pointX, 0, settings.pointZ, 1,
    ...subject.frustum.planes.flatMap(({ normal, offset }) => [...vec3.toArray(normal), offset]),
    ...[subject.eye, ...farCorners].flatMap((corner) => [...vec3.toArray(corner), 1]),
  );
}

/** The byte offset of a draw's entry in `drawInfos`. */
export function drawInfoOffset({ mesh, lod }: Pick<Draw, 'mesh' | 'lod'>, isLate: boolean): number {
  return ((mesh * MAX_LODS + lod) * 2 + Number(isLate)) * BINDING_ALIGNMENT;
}

/** A `DrawInfo` of instances.wgsl for every mesh, LOD and phase. */
export function drawInfos(meshes: readonly Mesh[]): Float32Array<ArrayBuffer> {
  const infos = new Float32Array(drawInfoOffset({ mesh: meshes.length, lod: 0 }, false) / 4);
  meshes.forEach(({ bounds, lods }, mesh) => {
    const { center, extents } = centeredBox.fromAabb(bounds);
    for (const lod of lods.keys()) {
      for (const isLate of [false, true]) {
        const info = [...vec3.toArray(center), lod, ...vec3.toArray(extents), Number(isLate)];
        infos.set(info, drawInfoOffset({ mesh, lod }, isLate) / 4);
      }
    }
  });
  return infos;
}
