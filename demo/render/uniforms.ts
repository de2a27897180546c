import { centeredBox, vec3, type Draw, type Mesh } from 'webgpu-cull';
import type { Scene } from '../scene/scene.js';
import { CHOICES, type Settings } from '../settings.js';

export const LOOK_BYTES = 32;
export const DRAW_INFO_BYTES = 32;
export const BINDING_ALIGNMENT = 256;
const MAX_LODS = 3;

/** The `Look` of common.wgsl. */
export function lookUniforms(
  scene: Scene,
  { pointX, pointY, pointZ, color }: Settings,
): Float32Array<ArrayBuffer> {
  const cityRadius = scene.name === 'city' ? scene.radius : 0;
  return Float32Array.of(pointX, pointY, pointZ, CHOICES.color.indexOf(color), cityRadius);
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
