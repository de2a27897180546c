import type { AppBase, CameraComponent, MeshInstance } from 'playcanvas';
import { badArgument, describe } from '../core/arguments.js';
import type { Culling } from '../core/culling.js';
import type { CullSceneOptions, LodReader } from '../core/options.js';
import { type Adapter, startCullingCompiled } from '../core/scene-culling.js';
import { checkLodsMatch } from '../gather/lods.js';
import { attach, listsOf } from './attach.js';
import { internals } from './internals.js';
import { mismatchOf, type PlayCanvas } from './meshes.js';
import type { CulledMeshLod, MeshCullOptions } from './options.js';

/** The culling of one application. */
export interface SceneCulling extends Culling<MeshInstance, MeshCullOptions, CameraComponent> {}

const LODS: LodReader<CulledMeshLod> = {
  fields: ['mesh'],
  check({ mesh }, index) {
    if (typeof mesh?.getPositions !== 'function')
      throw badArgument(`options.lods[${index}].mesh is ${describe(mesh)}; pass a Mesh`);
  },
};

/**
 * Culls the hardware instances of an application on the GPU, for each camera and shadow cascade, with the
 * picture that PlayCanvas would draw. Its entities stay as they are. On WebGL it does nothing. A second call
 * for an application gives the same object, with the new options.
 */
export async function cullScene(
  app: AppBase,
  options: CullSceneOptions = {},
): Promise<SceneCulling> {
  if (typeof app?.resizeCanvas !== 'function')
    throw badArgument(`app is ${describe(app)}; pass your Application`);
  const adapter: Adapter<PlayCanvas> = {
    renderer: app,
    scene: app,
    name: 'app',
    lods: LODS,
    internals,
    hasEnded: () => !app.root,
    checkMesh(instance) {
      if (typeof instance?.setInstancing !== 'function')
        throw badArgument(`mesh is ${describe(instance)}; pass a MeshInstance`);
    },
    checkCamera(camera) {
      if (typeof camera?.screenToWorld !== 'function' || !camera.entity)
        throw badArgument(
          `camera is ${describe(camera)}; pass an entity's camera component, or null`,
        );
    },
    checkOptions: (mesh, { lods }) => checkLodsMatch(lods, (lod) => mismatchOf(mesh, lod.mesh)),
    meshes: () =>
      new Set(
        listsOf(app.scene)
          .flat()
          .filter(({ visible }) => visible),
      ),
    attach: (settings, patches) =>
      app.graphicsDevice.isWebGPU ? attach(app, settings, patches) : undefined,
    watch(onRestored, onEnded) {
      const handles = [
        app.graphicsDevice.on('devicerestored', onRestored),
        app.on('destroy', onEnded),
      ];
      return () => handles.forEach((handle) => handle.off());
    },
  };
  return startCullingCompiled(adapter, options);
}
