import type { Object3D, WebGPURenderer } from 'three/webgpu';
import { badArgument, checkObject, describe } from '../core/arguments.js';
import { type Culling, readMinInstances, untilDisposed } from '../core/culling.js';
import { readOptions } from '../core/settings.js';
import { NO_STATS } from '../core/stats.js';
import { Driver } from './driver.js';
import { checkInternals, isOnWebGpu } from './internals.js';
import { LookAlikes } from './look-alikes.js';
import { hasInstances } from './scan.js';
import { LODS, type MeshCullOptions } from './settings.js';

/** Options of `cullScene`. */
export interface CullSceneOptions {
  /** Meshes with fewer instances, and fewer meshes that look alike, are left to three.js. Default 256. */
  readonly minInstances?: number;
}

/** The culling of one scene. */
export interface SceneCulling extends Culling<Object3D, MeshCullOptions> {}

function checkApplies(mesh: Object3D, options: MeshCullOptions): void {
  const given = Object.entries(options).flatMap(([name, value]) =>
    value && name !== 'enabled' ? name : [],
  );
  if (!hasInstances(mesh) && given.length > 0)
    throw badArgument(
      `options.${given[0]} is for a mesh with instances; an ordinary mesh takes only enabled`,
    );
  if ('isBatchedMesh' in mesh && (options.lods || options.sort))
    throw badArgument(
      'a BatchedMesh takes neither lods nor sort; three.js sorts it when it is transparent',
    );
}

/**
 * Culls the instances of a scene on the GPU in every render of this renderer, with the picture that three.js
 * would draw. The scene and its objects stay as they are. On WebGL it does nothing.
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
  checkObject('options', options, ['minInstances']);
  const minInstances = readMinInstances(options);
  if (isOnWebGpu(renderer)) checkInternals(renderer);
  if (Driver.find(renderer)?.hasSession(scene))
    throw badArgument('scene is culled already for this renderer; dispose of that culling first');

  const driver = isOnWebGpu(renderer) ? Driver.of(renderer) : undefined;
  const configured = new WeakMap<Object3D, MeshCullOptions>();
  driver?.beginSession(scene, { minInstances, configured, lookAlikes: new LookAlikes() });
  return untilDisposed({
    configure(mesh, given) {
      if (!(mesh as { isMesh?: boolean })?.isMesh)
        throw badArgument(`mesh is ${describe(mesh)}; pass a Mesh`);
      const checked = readOptions(
        given,
        LODS,
        configured.get(mesh) ?? driver?.ownOf(mesh)?.options,
      );
      checkApplies(mesh, checked);
      configured.set(mesh, checked);
    },
    isCulled: (mesh) => driver?.isCulled(scene, mesh) === true,
    readStats: () => driver?.readStats(scene) ?? Promise.resolve(NO_STATS),
    dispose: () => driver?.endSession(scene),
  });
}
