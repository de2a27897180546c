import type { Object3D, WebGPURenderer } from 'three/webgpu';
import { badArgument, checkInteger, checkObject, describe } from '../engines/arguments.js';
import { NO_STATS } from '../engines/stats.js';
import { CullError, type ViewStats } from '../index.js';
import { Driver } from './driver.js';
import { checkInternals, isOnWebGpu } from './internals.js';
import { LookAlikes } from './look-alikes.js';
import { hasInstances } from './scan.js';
import { type MeshCullOptions, readOptions } from './settings.js';

/** Options of `cullScene`. */
export interface CullSceneOptions {
  /** Meshes with fewer instances, and fewer meshes that look alike, are left to three.js. Default 256. */
  readonly minInstances?: number;
}

/** The culling of one scene. */
export interface SceneCulling {
  /** Changes how one mesh is culled, from the next render on. What is left out stays as it is. */
  configure(mesh: Object3D, options: MeshCullOptions): void;
  /** Whether the latest render culled this mesh on the GPU, rather than leaving it to three.js. */
  isCulled(mesh: Object3D): boolean;
  /** The counts for the camera of the scene's latest render, over all the meshes that are culled. */
  readStats(): Promise<ViewStats>;
  /** Frees everything. three.js then draws the scene as it did before. */
  dispose(): void;
}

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
  const { minInstances = 256 } = options;
  checkInteger('options.minInstances', minInstances, 0, Infinity);
  if (isOnWebGpu(renderer)) checkInternals(renderer);
  if (Driver.find(renderer)?.hasSession(scene))
    throw badArgument('scene is culled already for this renderer; dispose of that culling first');

  const driver = isOnWebGpu(renderer) ? Driver.of(renderer) : undefined;
  const configured = new WeakMap<Object3D, MeshCullOptions>();
  driver?.beginSession(scene, { minInstances, configured, lookAlikes: new LookAlikes() });
  let isDisposed = false;
  const disposed = (): CullError =>
    new CullError('destroyed', 'the culling was disposed of; call cullScene again');
  return {
    configure(mesh, given) {
      if (isDisposed) throw disposed();
      if (!(mesh as { isMesh?: boolean })?.isMesh)
        throw badArgument(`mesh is ${describe(mesh)}; pass a Mesh`);
      const checked = readOptions(given, configured.get(mesh) ?? driver?.ownOf(mesh)?.options);
      checkApplies(mesh, checked);
      configured.set(mesh, checked);
    },
    isCulled: (mesh) => !isDisposed && driver?.isCulled(scene, mesh) === true,
    readStats: () =>
      isDisposed
        ? Promise.reject(disposed())
        : (driver?.readStats(scene) ?? Promise.resolve(NO_STATS)),
    dispose() {
      if (!isDisposed) driver?.endSession(scene);
      isDisposed = true;
    },
  };
}
