import type { Camera } from '@babylonjs/core/Cameras/camera.js';
import type { WebGPUEngine } from '@babylonjs/core/Engines/webgpuEngine.js';
import type { Mesh } from '@babylonjs/core/Meshes/mesh.js';
import type { Scene } from '@babylonjs/core/scene.js';
import { badArgument, describe } from '../core/arguments.js';
import type { Culling } from '../core/culling.js';
import type { Engine } from '../gather/engine.js';
import { type CullSceneOptions, startCulling } from '../gather/scene-culling.js';
import type { LodReader } from '../core/settings.js';
import { attach } from './attach.js';
import { checkInternals, deviceOf, isMesh } from './internals.js';
import {
  countOf,
  instancingOf,
  matricesOf,
  type MeshCullOptions,
  type CulledMeshLod,
  mismatchOf,
  shapeOf,
} from './meshes.js';
import { Passes } from './passes.js';

/** The culling of one scene. */
export interface SceneCulling extends Culling<Mesh, MeshCullOptions> {}

const LODS: LodReader<CulledMeshLod> = {
  fields: ['mesh'],
  check({ mesh }, index) {
    if (!isMesh(mesh) || !mesh.geometry)
      throw badArgument(
        `options.lods[${index}].mesh is ${describe(mesh)}; pass a Mesh with vertices`,
      );
  },
};

function open(
  scene: Scene,
  engine: WebGPUEngine,
  passes: Passes,
): Engine<Mesh, MeshCullOptions> | undefined {
  if (!engine.isWebGPU) return undefined;
  checkInternals(scene, engine);
  return {
    device: deviceOf(engine),
    eachMesh(visit) {
      for (const mesh of scene.meshes)
        if (mesh.hasThinInstances && isMesh(mesh) && mesh.isEnabled()) visit(mesh, countOf(mesh));
    },
    instancingOf,
    shapeOf,
    matricesOf,
    nameOf: ({ name }) => name,
    isDisposed: (mesh) => mesh.isDisposed(),
    mainPass: () => passes.main(),
    isSeenBy: ({ isVisible, visibility, layerMask }, camera) =>
      isVisible && visibility > 0 && (layerMask & (camera as Camera).layerMask) !== 0,
  };
}

/**
 * Culls the thin instances of a scene on the GPU, for each camera and shadow cascade, with the picture that
 * Babylon.js would draw. The scene and its meshes stay as they are. On WebGL it does nothing.
 */
export async function cullScene(
  scene: Scene,
  options: CullSceneOptions = {},
): Promise<SceneCulling> {
  if (scene?.getClassName?.() !== 'Scene')
    throw badArgument(`scene is ${describe(scene)}; pass the Scene that you render`);
  const engine = scene.getEngine() as WebGPUEngine;
  const passes = new Passes(scene, engine);
  return startCulling<Mesh, CulledMeshLod>(
    {
      scene,
      name: 'scene',
      lods: LODS,
      hasEnded: () => scene.isDisposed,
      checkMesh(mesh) {
        if (!isMesh(mesh) || mesh.getScene() !== scene)
          throw badArgument(`mesh is ${describe(mesh)}; pass a Mesh of this scene`);
      },
      mismatchOf: (mesh, lod) => mismatchOf(mesh, lod.mesh),
      open: () => open(scene, engine, passes),
      attach: (driver, wrappers) => attach({ scene, engine, passes, driver, wrappers }),
      watch(onRestored, onEnded) {
        const observers = [
          engine.onContextRestoredObservable.add(onRestored),
          scene.onDisposeObservable.add(onEnded),
        ];
        return () => observers.forEach((observer) => observer.remove(true));
      },
    },
    options,
  );
}
