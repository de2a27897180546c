// Has Babylon.js call the frame loop as it draws and submits.

import type { Buffer } from '@babylonjs/core/Buffers/buffer.js';
import type { Camera } from '@babylonjs/core/Cameras/camera.js';
import type { WebGPUEngine } from '@babylonjs/core/Engines/webgpuEngine.js';
import type { Mesh } from '@babylonjs/core/Meshes/mesh.js';
import type { Scene } from '@babylonjs/core/scene.js';
import type { FrameLoop } from '../core/frame-loop.js';
import type { Settings } from '../core/options.js';
import type { Patches } from '../core/patches.js';
import { refusal } from '../core/refusals.js';
import type { GatheredEngine } from '../gather/engine.js';
import { GatheredDraws } from '../gather/gathered-draws.js';
import { redirectDraws } from './draws.js';
import type { Hookup } from './hookup.js';
import { type EngineInsides, internals, type WrappedBuffer } from './internals.js';
import { type Babylon, countOf, geometriesOf, instancingOf, isMesh } from './meshes.js';
import { Occlusion } from './occlusion.js';
import type { CulledMeshLod } from './options.js';
import { Passes } from './passes.js';
import { ShadowMaps } from './shadow-maps.js';
import { trianglesOf } from './triangles.js';

const STORAGE_BUFFER_BINDING = 3;
const DATA_BUFFER_BINDING = 7;
const NO_THIN_INSTANCES = refusal(
  'it has no thin instances',
  'draw repeated meshes as thin instances',
);

function engineOf(scene: Scene, insides: EngineInsides, passes: Passes): GatheredEngine<Babylon> {
  return {
    device: insides._device,
    clampsShadowDepth: true,
    ordinary: { refusalOf: () => NO_THIN_INSTANCES },
    eachMesh(visit) {
      for (const mesh of scene.meshes)
        if (mesh.hasThinInstances && isMesh(mesh) && mesh.isEnabled()) visit(mesh, countOf(mesh));
    },
    instancingOf,
    geometriesOf,
    trianglesOf,
    nameOf: ({ name }) => name,
    isDisposed: (mesh) => mesh.isDisposed(),
    passOf: (camera) => passes.of(camera),
    isSeenBy: ({ isVisible, visibility, layerMask }, camera) =>
      isVisible && visibility > 0 && (layerMask & (camera as Camera).layerMask) !== 0,
    flush: () => insides.flushFramebuffer(),
  };
}

function buffersIn(bindings: object): GPUBuffer[] {
  const wrapped = Object.values(bindings).flatMap((binding) => {
    const { type, object } = internals.open('ComputeBinding', binding);
    if (type === STORAGE_BUFFER_BINDING) return (object as Buffer).getBuffer() ?? [];
    return type === DATA_BUFFER_BINDING ? (object as WrappedBuffer) : [];
  });
  return wrapped.map(({ underlyingResource }) => underlyingResource as GPUBuffer);
}

function watchCompute({ engine, draws, patches }: Hookup): void {
  type Dispatch = (effect: unknown, context: unknown, bindings: object, ...rest: never[]) => void;
  for (const name of ['computeDispatch', 'computeDispatchIndirect'] as const) {
    const owner = engine as unknown as Record<typeof name, Dispatch>;
    patches.wrap(owner, name, (stock) => (effect, context, bindings, ...rest) => {
      draws.compute(
        () => stock(effect, context, bindings, ...rest),
        () => buffersIn(bindings),
      );
    });
  }
}

/** Calls `use` with the class of the scene's meshes once it has one, so that nothing need be imported. */
function withMeshClass({ scene, draws, patches }: Hookup, use: (prototype: Mesh) => void): void {
  let isFound = false;
  const look = (): void => {
    let owner = isFound ? undefined : scene.meshes.find(isMesh);
    if (!owner) return;
    isFound = true;
    internals.open('Mesh', owner);
    while (!Object.hasOwn(owner, '_renderWithThinInstances'))
      owner = Object.getPrototypeOf(owner) as Mesh;
    use(owner);
  };
  const observer = scene.onBeforeRenderTargetsRenderObservable.add(() => draws.loop.guard(look));
  patches.onUndo(() => observer.remove(true));
  look();
}

export function attach(
  scene: Scene,
  engine: WebGPUEngine,
  settings: Settings<Mesh, CulledMeshLod>,
  patches: Patches,
): FrameLoop<Babylon> {
  const insides = internals.open('Engine', engine);
  const shadowMaps = new ShadowMaps(scene, () => settings.options.occlusion, patches);
  const passes = new Passes(scene, engine, insides, shadowMaps);
  const draws = new GatheredDraws(engineOf(scene, insides, passes), settings, patches);
  const hookup = { scene, engine, insides, passes, draws, patches };
  const occlusion = new Occlusion(hookup);
  patches.wrap(insides, 'flushFramebuffer', (stock) => (isEndOfFrame) => {
    draws.submit(() => stock(isEndOfFrame));
  });
  const observers = [
    scene.onBeforeRenderObservable.add(() => draws.flushWrites()),
    engine.onEndFrameObservable.add(() => draws.endFrame(() => passes.main())),
  ];
  patches.onUndo(() => observers.forEach((observer) => observer.remove(true)));
  watchCompute(hookup);
  withMeshClass(hookup, (prototype) => {
    redirectDraws(hookup, prototype, occlusion);
    occlusion.watchMeshes(prototype);
  });
  return draws.loop;
}
