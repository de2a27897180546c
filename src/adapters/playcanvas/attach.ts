// Has PlayCanvas call the frame loop as it draws and submits.

import type { AppBase, Compute, MeshInstance } from 'playcanvas';
import type { FrameLoop } from '../core/frame-loop.js';
import type { Settings } from '../core/options.js';
import type { Patches } from '../core/patches.js';
import { refusal } from '../core/refusals.js';
import type { GatheredEngine } from '../gather/engine.js';
import { GatheredDraws } from '../gather/gathered-draws.js';
import { redirectDraws } from './draws.js';
import { type Inside, internals } from './internals.js';
import { geometriesOf, instanceBufferOf, instancingOf, type PlayCanvas } from './meshes.js';
import { Occlusion } from './occlusion.js';
import type { CulledMeshLod } from './options.js';
import { Passes } from './passes.js';
import { trianglesOf } from './triangles.js';

const NO_INSTANCING = refusal(
  'it has no hardware instances',
  'draw repeated meshes with setInstancing',
);

/** A mesh instance may be in several. */
export function listsOf({ layers }: AppBase['scene']): (readonly MeshInstance[])[] {
  return internals.open('Composition', layers).layerList.flatMap((layer) => {
    const { meshInstances, shadowCasters } = internals.open('Layer', layer);
    return [meshInstances, shadowCasters];
  });
}

function engineOf(
  { scene }: AppBase,
  device: Inside<'Device'>,
  passOf: Passes['of'],
): GatheredEngine<PlayCanvas> {
  return {
    device: device.wgpu,
    clampsShadowDepth: true,
    ordinary: { refusalOf: () => NO_INSTANCING },
    eachMesh(visit) {
      for (const instances of listsOf(scene))
        for (const instance of instances)
          if (instanceBufferOf(instance) && instance.mesh)
            visit(instance, instance.instancingCount);
    },
    instancingOf,
    geometriesOf,
    trianglesOf,
    nameOf: ({ node }) => node?.name,
    passOf,
    isDisposed: ({ mesh }) => !mesh,
    isSeenBy: (instance, camera) =>
      instance.visible &&
      internals.open('Camera', camera).layers.some((id) => {
        const layer = scene.layers.getLayerById(id);
        return layer?.enabled && internals.open('Layer', layer).meshInstances.includes(instance);
      }),
    flush: () => device.submit(),
  };
}

function buffersOf(compute: Compute): GPUBuffer[] {
  const names = [...internals.open('Compute', compute).parameters.keys()];
  return names.flatMap((name) => {
    // Most values are numbers or textures. A buffer's members are checked where it is drawn.
    const value = compute.getParameter(name) as
      { impl?: Partial<Inside<'BufferImpl'>> } | undefined;
    return value?.impl?.buffer ?? [];
  });
}

export function attach(
  app: AppBase,
  settings: Settings<MeshInstance, CulledMeshLod>,
  patches: Patches,
): FrameLoop<PlayCanvas> {
  const device = internals.open('Device', app.graphicsDevice);
  const renderer = internals.open('Renderer', internals.open('App', app).renderer);
  const engine = engineOf(app, device, (camera) => passes.of(camera));
  const draws = new GatheredDraws(engine, settings, patches);
  const hookup = { app, device, renderer, draws, patches };
  const passes: Passes = new Passes(hookup);
  patches.wrap(device, 'submit', (stock) => () => draws.submit(stock));
  patches.wrap(device, 'frameEnd', (stock) => () => {
    stock();
    draws.endFrame(() => passes.main());
  });
  patches.wrap(app.graphicsDevice, 'computeDispatch', (stock) => (computes, name) => {
    draws.compute(
      () => stock(computes, name),
      () => computes.flatMap(buffersOf),
    );
  });
  redirectDraws(hookup, passes, new Occlusion(hookup, passes));
  return draws.loop;
}
