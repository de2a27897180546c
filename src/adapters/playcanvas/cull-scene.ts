import type { AppBase, Camera, MeshInstance } from 'playcanvas';
import { badArgument, describe } from '../core/arguments.js';
import type { Culling } from '../core/culling.js';
import type { Engine } from '../gather/engine.js';
import { type CullSceneOptions, startCulling } from '../gather/scene-culling.js';
import type { LodReader } from '../core/settings.js';
import { attach } from './attach.js';
import { checkInternals, deviceOf, instanceBufferOf } from './internals.js';
import {
  instancingOf,
  matricesOf,
  type MeshCullOptions,
  type CulledMeshLod,
  mismatchOf,
  shapeOf,
} from './meshes.js';
import { mainPassOf } from './passes.js';

/** The culling of one application. */
export interface SceneCulling extends Culling<MeshInstance, MeshCullOptions> {}

const LODS: LodReader<CulledMeshLod> = {
  fields: ['mesh'],
  check({ mesh }, index) {
    if (typeof mesh?.getPositions !== 'function')
      throw badArgument(`options.lods[${index}].mesh is ${describe(mesh)}; pass a Mesh`);
  },
};

function open(app: AppBase): Engine<MeshInstance, MeshCullOptions> | undefined {
  if (!app.graphicsDevice.isWebGPU) return undefined;
  checkInternals(app);
  return {
    device: deviceOf(app),
    eachMesh(visit) {
      for (const { meshInstances, shadowCasters } of app.scene.layers.layerList)
        for (const instances of [meshInstances, shadowCasters])
          for (const instance of instances)
            if (instanceBufferOf(instance) && instance.mesh)
              visit(instance, instance.instancingCount);
    },
    instancingOf,
    shapeOf,
    matricesOf,
    nameOf: ({ node }) => node?.name,
    isDisposed: ({ mesh }) => !mesh,
    mainPass: () => mainPassOf(app),
    isSeenBy: (instance, camera) =>
      instance.visible &&
      (camera as Camera).layers.some((id) => {
        const layer = app.scene.layers.getLayerById(id);
        return layer?.enabled && layer.meshInstances.includes(instance);
      }),
  };
}

/**
 * Culls the hardware instances of an application on the GPU, for each camera and shadow cascade, with the
 * picture that PlayCanvas would draw. Its entities stay as they are. On WebGL it does nothing.
 */
export async function cullScene(
  app: AppBase,
  options: CullSceneOptions = {},
): Promise<SceneCulling> {
  if (typeof app?.renderComposition !== 'function')
    throw badArgument(`app is ${describe(app)}; pass your Application`);
  return startCulling<MeshInstance, CulledMeshLod>(
    {
      scene: app,
      name: 'app',
      lods: LODS,
      hasEnded: () => !app.root,
      checkMesh(instance) {
        if (typeof instance?.setInstancing !== 'function')
          throw badArgument(`mesh is ${describe(instance)}; pass a MeshInstance`);
      },
      mismatchOf: (mesh, lod) => mismatchOf(mesh, lod.mesh),
      open: () => open(app),
      attach: (driver, wrappers) => attach(app, driver, wrappers),
      watch(onRestored, onEnded) {
        const handles = [
          app.graphicsDevice.on('devicerestored', onRestored),
          app.on('destroy', onEnded),
        ];
        return () => handles.forEach((handle) => handle.off());
      },
    },
    options,
  );
}
