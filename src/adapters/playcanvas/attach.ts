// Has PlayCanvas call the driver as it draws and submits.

import type { AppBase, MeshInstance } from 'playcanvas';
import { canOccludeWith } from '../gather/depth.js';
import type { Driver } from '../gather/driver.js';
import type { Call, Pass } from '../gather/engine.js';
import type { Wrappers } from '../core/wrappers.js';
import {
  type Drawing,
  flush,
  instanceBufferOf,
  type LayerRender,
  type Viewer,
  viewportOf,
  watchDrawings,
  watchFrames,
  watchLayers,
  watchViewers,
} from './internals.js';
import { isPlainSolid, traitsOf } from './materials.js';
import { instancingOf, type MeshCullOptions, partOf } from './meshes.js';
import { currentPassOf } from './passes.js';

export function attach(
  app: AppBase,
  driver: Driver<MeshInstance, MeshCullOptions>,
  wrappers: Wrappers,
): void {
  let viewer: Viewer | undefined;
  let pass: Pass | undefined;
  let occluded: MeshInstance[] = [];

  function callOf({ instance, primitive, isIndexed }: Drawing): Call | undefined {
    const instancing = instancingOf(instance);
    if (!instancing || !viewer || viewer.hasViews) return undefined;
    pass ??= currentPassOf(app, viewer);
    const [part, traits] = [partOf(primitive, isIndexed), traitsOf(app, instance, primitive)];
    return { pass, instancing, partIndex: 0, part, traits };
  }

  /** The late phase comes after a layer's solid meshes, or before the first that depends on order. */
  function drawTwice(layer: LayerRender): void {
    const { instances, depthTexture } = layer;
    const first = instances.findIndex((one) => instanceBufferOf(one) && isPlainSolid(one));
    if (first < 0 || !canOccludeWith(depthTexture, viewportOf(app))) return layer.render(instances);
    const end = instances.findIndex((one, at) => at > first && !isPlainSolid(one));
    [driver.phase, occluded] = ['early', []];
    try {
      layer.render(end < 0 ? instances : instances.slice(0, end));
    } finally {
      driver.runLatePhase(
        { depthTexture },
        () => layer.interrupt(),
        () => layer.render(occluded),
      );
    }
    if (end >= 0) layer.render(instances.slice(end));
  }

  // A compute pass that is recorded already may write instances.
  flush(app);
  watchFrames(app, wrappers, driver);
  watchViewers(app, wrappers, (next) => ([viewer, pass] = [next, undefined]));
  watchDrawings(app, wrappers, (drawing, redirect) => {
    const { instance, count } = drawing;
    const kind = driver.draw(
      instance,
      count,
      () => callOf(drawing),
      (_, lod, args, [instances]) => redirect(lod?.mesh ?? instance.mesh!, args, instances),
    );
    if (kind === 'occluded' && driver.phase === 'early') occluded.push(instance);
    return kind !== undefined;
  });
  if (driver.wantsOcclusion) watchLayers(app, wrappers, drawTwice);
}
