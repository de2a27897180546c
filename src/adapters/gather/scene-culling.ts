import { createCuller, CullError } from '../../index.js';
import { badArgument, checkChoice, checkObject } from '../core/arguments.js';
import {
  type Culling,
  readMinInstances,
  type ThresholdOptions,
  untilDisposed,
} from '../core/culling.js';
import {
  type LodReader,
  type LodThreshold,
  type MeshOptions,
  readOptions,
} from '../core/settings.js';
import { NO_STATS } from '../core/stats.js';
import { Wrappers } from '../core/wrappers.js';
import { Driver } from './driver.js';
import type { Engine } from './engine.js';

/** Options of `cullScene`. */
export interface CullSceneOptions extends ThresholdOptions {
  /** Also leaves out what a camera cannot see behind other things. Default false. */
  readonly occlusion?: boolean;
}

export interface Adapter<Mesh extends object, Lod extends LodThreshold> {
  /** The argument of `cullScene`, and its name. */
  readonly scene: object;
  readonly name: string;
  readonly lods: LodReader<Lod>;
  hasEnded(): boolean;
  /** Throws unless it is one of the engine's meshes. */
  checkMesh(mesh: Mesh): void;
  /** Why the mesh's shaders cannot draw this LOD, if they cannot. */
  mismatchOf(mesh: Mesh, lod: Lod): string | undefined;
  /** For the device that the engine has now. Nothing on WebGL. */
  open(): Engine<Mesh, MeshOptions<Lod>> | undefined;
  /** Has the engine call the driver. */
  attach(driver: Driver<Mesh, MeshOptions<Lod>>, wrappers: Wrappers): void;
  /** Tells of a new device after a loss, and of the scene's end. Returns what stops that. */
  watch(onRestored: () => void, onEnded: () => void): () => void;
}

const culledScenes = new WeakSet<object>();

function checkAlive<Mesh extends object, Lod extends LodThreshold>(
  adapter: Adapter<Mesh, Lod>,
): void {
  if (adapter.hasEnded())
    throw new CullError('destroyed', `${adapter.name} has been destroyed; pass one that is in use`);
}

/** What `cullScene` does in an engine whose instances are gathered. */
export async function startCulling<Mesh extends object, Lod extends LodThreshold>(
  adapter: Adapter<Mesh, Lod>,
  options: CullSceneOptions,
): Promise<Culling<Mesh, MeshOptions<Lod>>> {
  checkObject('options', options, ['minInstances', 'occlusion']);
  const [minInstances, { occlusion = false }] = [readMinInstances(options), options];
  checkChoice('options.occlusion', occlusion, [true, false]);
  checkAlive(adapter);
  const device = adapter.open()?.device;
  // Compiles the common kernels without holding up a frame.
  if (device) (await createCuller(device, { capacity: 0, meshes: [] })).destroy();
  checkAlive(adapter);
  if (culledScenes.has(adapter.scene))
    throw badArgument(`${adapter.name} is culled already; dispose of that culling first`);

  const configured = new WeakMap<Mesh, MeshOptions<Lod>>();
  let driver: Driver<Mesh, MeshOptions<Lod>> | undefined;
  function start(): void {
    driver?.destroy();
    const [engine, wrappers] = [adapter.open(), new Wrappers()];
    if (!engine) return;
    driver = new Driver(engine, wrappers, { minInstances, occlusion, configured });
    adapter.attach(driver, wrappers);
    // A promise that may never settle must not keep the scene alive.
    const started = new WeakRef(driver);
    void engine.device.lost.then(destroyerOf(started));
  }
  start();
  culledScenes.add(adapter.scene);

  const stopWatching = adapter.watch(start, () => culling.dispose());
  const culling = untilDisposed<Mesh, MeshOptions<Lod>>({
    configure(mesh, given) {
      adapter.checkMesh(mesh);
      const checked = readOptions(given, adapter.lods, configured.get(mesh));
      for (const [index, lod] of (given.lods ?? []).entries()) {
        const mismatch = adapter.mismatchOf(mesh, lod);
        if (mismatch)
          throw badArgument(
            `options.lods[${index}].mesh ${mismatch}; a LOD is drawn with the mesh's material`,
          );
      }
      configured.set(mesh, checked);
    },
    isCulled: (mesh) => driver?.isCulled(mesh) === true,
    readStats: () => driver?.readStats() ?? Promise.resolve(NO_STATS),
    dispose() {
      stopWatching();
      driver?.close();
      culledScenes.delete(adapter.scene);
    },
  });
  return culling;
}

function destroyerOf(target: WeakRef<{ destroy(): void }>): () => void {
  return () => target.deref()?.destroy();
}
