import type { Camera, Mesh, Object3D, WebGPURenderer } from 'three/webgpu';
import { badArgument, describe } from '../core/arguments.js';
import type { Culling } from '../core/culling.js';
import type { CullSceneOptions } from '../core/options.js';
import { startCulling } from '../core/scene-culling.js';
import { CulledScene } from './culled-scene.js';
import { internals } from './internals.js';
import { checkOptionsApply, LODS, type MeshCullOptions } from './options.js';
import type { SceneQueries } from './query-types.js';
import { isOnWebGpu, RendererHooks } from './renderer-hooks.js';
import { drawnObjectsOf } from './scan.js';
import { queriesOf } from './scene-queries.js';
import type { Three } from './types.js';

/** The culling of one scene. */
export interface SceneCulling extends Culling<Object3D, MeshCullOptions, Camera>, SceneQueries {}

/**
 * Merges the draws of a scene and culls it on the GPU, in every render of this renderer, with the picture that
 * three.js would draw. The scene and its objects stay as they are. On WebGL it does nothing. A second call for a
 * renderer and a scene gives the same object, with the new options.
 */
export function cullScene(
  renderer: WebGPURenderer,
  scene: Object3D,
  options: CullSceneOptions = {},
): SceneCulling {
  if (typeof renderer?.render !== 'function')
    throw badArgument(`renderer is ${describe(renderer)}; pass a WebGPURenderer`);
  if (!scene?.isObject3D)
    throw badArgument(`scene is ${describe(scene)}; pass the Scene that you render`);
  let culled: CulledScene | undefined;
  return startCulling<Three, SceneQueries>(
    {
      renderer,
      scene,
      name: 'renderer',
      lods: LODS,
      internals,
      hasEnded: () => false,
      checkMesh(mesh: Partial<Mesh>) {
        if (!mesh?.isObject3D || !mesh.material)
          throw badArgument(`mesh is ${describe(mesh)}; pass a Mesh or LineSegments`);
      },
      checkCamera(camera) {
        if (!camera?.isCamera || 'isArrayCamera' in camera)
          throw badArgument(`camera is ${describe(camera)}; pass a single Camera, or null`);
      },
      checkOptions: checkOptionsApply,
      meshes: () => drawnObjectsOf(scene),
      attach(settings, patches) {
        if (!isOnWebGpu(renderer)) return undefined;
        const hooks = RendererHooks.of(renderer);
        culled = new CulledScene(scene, hooks, settings, patches);
        hooks.add(culled, patches);
        return culled.loop;
      },
      moreMembers: (checkInUse) =>
        queriesOf(scene, () => {
          checkInUse();
          return culled;
        }),
      watch(_, onEnded) {
        if (culled) culled.onRendererDisposed = onEnded;
        return () => {};
      },
    },
    options,
  );
}
