import type { Camera } from '@babylonjs/core/Cameras/camera.js';
import type { WebGPUEngine } from '@babylonjs/core/Engines/webgpuEngine.js';
import type { Mesh } from '@babylonjs/core/Meshes/mesh.js';
import type { Scene } from '@babylonjs/core/scene.js';
import { badArgument, describe } from '../core/arguments.js';
import type { Culling } from '../core/culling.js';
import type { CullSceneOptions, LodReader } from '../core/options.js';
import { type Adapter, startCullingCompiled } from '../core/scene-culling.js';
import { checkLodsMatch } from '../gather/lods.js';
import { attach } from './attach.js';
import { internals } from './internals.js';
import { type Babylon, isMesh, mismatchOf } from './meshes.js';
import type { CulledMeshLod, MeshCullOptions } from './options.js';

/** The culling of one scene. */
export interface SceneCulling extends Culling<Mesh, MeshCullOptions, Camera> {}

const LODS: LodReader<CulledMeshLod> = {
  fields: ['mesh'],
  check({ mesh }, index) {
    if (!isMesh(mesh) || !mesh.geometry)
      throw badArgument(
        `options.lods[${index}].mesh is ${describe(mesh)}; pass a Mesh with vertices`,
      );
  },
};

/**
 * Culls the thin instances of a scene on the GPU, for each camera and shadow cascade, with the picture that
 * Babylon.js would draw. The scene and its meshes stay as they are. On WebGL it does nothing. A second call
 * for a scene gives the same object, with the new options.
 */
export async function cullScene(
  scene: Scene,
  options: CullSceneOptions = {},
): Promise<SceneCulling> {
  if (scene?.getClassName?.() !== 'Scene')
    throw badArgument(`scene is ${describe(scene)}; pass the Scene that you render`);
  const engine = scene.getEngine() as WebGPUEngine;
  const adapter: Adapter<Babylon> = {
    renderer: engine,
    scene,
    name: 'scene',
    lods: LODS,
    internals,
    hasEnded: () => scene.isDisposed,
    checkMesh(mesh) {
      if (!isMesh(mesh) || mesh.getScene() !== scene)
        throw badArgument(`mesh is ${describe(mesh)}; pass a Mesh of this scene`);
    },
    checkCamera(camera) {
      if (typeof camera?.getProjectionMatrix !== 'function' || camera.getScene?.() !== scene)
        throw badArgument(`camera is ${describe(camera)}; pass a Camera of this scene, or null`);
    },
    checkOptions: (mesh, { lods }) => checkLodsMatch(lods, (lod) => mismatchOf(mesh, lod.mesh)),
    meshes: () =>
      scene.meshes.filter(
        (mesh) => mesh.isEnabled() && mesh.isVisible && mesh.getTotalVertices() > 0,
      ) as Mesh[],
    attach: (settings, patches) =>
      engine.isWebGPU ? attach(scene, engine, settings, patches) : undefined,
    watch(onRestored, onEnded) {
      const observers = [
        engine.onContextRestoredObservable.add(onRestored),
        scene.onDisposeObservable.add(onEnded),
      ];
      return () => observers.forEach((observer) => observer.remove(true));
    },
  };
  return startCullingCompiled(adapter, options);
}
