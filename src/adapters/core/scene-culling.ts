// What `cullScene` does in every engine.

import { CullError } from '../../index.js';
import type { Culling } from './culling.js';
import type { EngineTypes } from './engine.js';
import type { FrameLoop } from './frame-loop.js';
import { MissingMember, warnOfEngine } from './member-table.js';
import {
  type CullSceneOptions,
  type LodReader,
  type MeshOptions,
  readMeshOptions,
  readSceneOptions,
  type Settings,
} from './options.js';
import { Patches } from './patches.js';
import { explain, NO_WEBGPU } from './refusals.js';
import { NO_STATS } from './stats.js';

type CullingOf<Types extends EngineTypes> = Culling<
  Types['mesh'],
  MeshOptions<Types['lod']>,
  Types['camera']
>;

/** One engine's side of one call of `cullScene`. */
export interface Adapter<Types extends EngineTypes, More = object> {
  /** What draws the scene. A scene has one culling for each. */
  readonly renderer: object;
  readonly scene: object;
  /** Of the argument that `hasEnded` tells of. */
  readonly name: string;
  readonly lods: LodReader<Types['lod']>;
  readonly internals: { reset(): void };
  hasEnded(): boolean;
  /** Throws unless it is one of the engine's meshes. */
  checkMesh(mesh: Types['mesh']): void;
  /** Throws unless it is one of the engine's cameras. */
  checkCamera(camera: Types['camera']): void;
  /** Throws if the mesh cannot take these options. */
  checkOptions(mesh: Types['mesh'], options: MeshOptions<Types['lod']>): void;
  /** All that the scene draws when it is in view, with instances or without. */
  meshes(): Iterable<Types['mesh']>;
  /** Has the engine call a new loop, for the device that it has now. Nothing on WebGL. */
  attach(
    settings: Settings<Types['mesh'], Types['lod']>,
    patches: Patches,
  ): FrameLoop<Types> | undefined;
  /** What this engine's culling has besides. `checkInUse` throws once it is disposed of. */
  moreMembers?(checkInUse: () => void): More;
  /** Tells of a new device after a loss, and of the scene's end. Returns what stops that. */
  watch(onRestored: () => void, onEnded: () => void): () => void;
}

interface Started {
  readonly culling: unknown;
  compile(): Promise<void> | undefined;
  readonly settings: Pick<Settings<object, object>, 'options'>;
}

/** By renderer, and then by scene. */
const started = new WeakMap<object, WeakMap<object, Started>>();

const disposedError = (): CullError =>
  new CullError('destroyed', 'the culling was disposed of; call cullScene again');

function checkAlive<Types extends EngineTypes>(adapter: Adapter<Types>): void {
  if (adapter.hasEnded())
    throw new CullError('destroyed', `${adapter.name} has been destroyed; pass one that is in use`);
}

/** For a step outside the frames. Those meet the missing member too, and warn of it. */
function unlessMissing<Result>(run: () => Result): Result | undefined {
  try {
    return run();
  } catch (error) {
    if (error instanceof MissingMember) return undefined;
    throw error;
  }
}

function createCulling<Types extends EngineTypes>(
  adapter: Adapter<Types>,
  settings: Settings<Types['mesh'], Types['lod']>,
  onDisposed: () => void,
): Pick<Started, 'culling' | 'compile'> {
  let loop: FrameLoop<Types> | undefined;
  let isDisposed = false;

  function attach(): void {
    const patches = new Patches();
    adapter.internals.reset();
    try {
      loop = adapter.attach(settings, patches);
    } catch (error) {
      patches.undo();
      warnOfEngine(error);
    }
  }

  function reattach(): void {
    if (!loop || loop.hasGivenUp) return;
    loop.destroy();
    loop = undefined;
    attach();
  }

  function dispose(): void {
    if (isDisposed) return;
    isDisposed = true;
    stopWatching();
    loop?.close();
    loop = undefined;
    onDisposed();
  }

  function checkInUse(): void {
    if (isDisposed) throw disposedError();
  }

  attach();
  const stopWatching = adapter.watch(reattach, dispose);
  const culling: CullingOf<Types> = {
    ...adapter.moreMembers?.(checkInUse),
    configure(mesh, options) {
      checkInUse();
      adapter.checkMesh(mesh);
      const given = readMeshOptions(options, adapter.lods);
      unlessMissing(() => adapter.checkOptions(mesh, given));
      settings.byMesh.set(mesh, { ...settings.byMesh.get(mesh), ...given });
      loop?.noteOptions(mesh);
    },
    async ready() {
      await loop?.ready();
      checkInUse();
    },
    explain() {
      checkInUse();
      return explain(
        unlessMissing(() => adapter.meshes()) ?? [],
        loop?.refusals() ?? (() => NO_WEBGPU),
      );
    },
    freeze(camera) {
      checkInUse();
      if (camera !== null) adapter.checkCamera(camera);
      loop?.guard(() => loop!.freeze(camera));
    },
    isCulled: (mesh) => loop?.isCulled(mesh) === true,
    readStats() {
      if (isDisposed) return Promise.reject(disposedError());
      return loop?.readStats() ?? Promise.resolve(NO_STATS);
    },
    dispose,
  };
  return { culling, compile: () => loop?.compile() };
}

/** A scene that is culled already keeps its culling, which takes the new options. */
export function startCulling<Types extends EngineTypes, More extends object = object>(
  adapter: Adapter<Types, More>,
  given: CullSceneOptions,
): CullingOf<Types> & More {
  const options = readSceneOptions(given);
  checkAlive(adapter);
  const { renderer, scene } = adapter;
  const scenes = started.get(renderer) ?? new WeakMap<object, Started>();
  const known = scenes.get(scene);
  if (known) {
    known.settings.options = options;
    return known.culling as CullingOf<Types> & More;
  }
  const settings = { options, byMesh: new WeakMap() };
  const made = createCulling(adapter, settings, () => scenes.delete(scene));
  scenes.set(scene, { ...made, settings });
  started.set(renderer, scenes);
  return made.culling as CullingOf<Types> & More;
}

/** The same, once the kernels are compiled for what is in the scene now. */
export async function startCullingCompiled<Types extends EngineTypes>(
  adapter: Adapter<Types>,
  given: CullSceneOptions,
): Promise<CullingOf<Types>> {
  const culling = startCulling(adapter, given);
  await started.get(adapter.renderer)!.get(adapter.scene)?.compile();
  checkAlive(adapter);
  return culling;
}
