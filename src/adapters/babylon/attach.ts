// Has Babylon.js call the driver as it draws and submits.

import type { WebGPUEngine } from '@babylonjs/core/Engines/webgpuEngine.js';
import type { Mesh } from '@babylonjs/core/Meshes/mesh.js';
import type { SubMesh } from '@babylonjs/core/Meshes/subMesh.js';
import type { Scene } from '@babylonjs/core/scene.js';
import { canOccludeWith } from '../gather/depth.js';
import type { Depth, Driver } from '../gather/driver.js';
import type { Call } from '../gather/engine.js';
import type { Wrappers } from '../core/wrappers.js';
import type { Part } from '../../index.js';
import {
  depthOf,
  type Drawing,
  drawLod,
  isDirectDrawOf,
  isMultiview,
  jitterOf,
  keepCanvasDepthReadable,
  makeRedirect,
  viewportOf,
  watchCompute,
  watchDrawings,
  watchSolids,
  withMeshClass,
} from './internals.js';
import { isPlainSolid, readingOf, traitsOf } from './materials.js';
import { instancingOf, type MeshCullOptions } from './meshes.js';
import type { Passes } from './passes.js';

export interface Attachment {
  readonly scene: Scene;
  readonly engine: WebGPUEngine;
  readonly passes: Passes;
  readonly driver: Driver<Mesh, MeshCullOptions>;
  readonly wrappers: Wrappers;
}

export function attach(attachment: Attachment): void {
  const { scene, engine, driver, wrappers } = attachment;
  const flush = (): void => engine.flushFramebuffer();
  // A compute pass that is recorded already may write instances.
  flush();
  wrappers.wrap(
    engine,
    'flushFramebuffer',
    (stock) =>
      (...args) =>
        driver.submit(() => stock(...args)),
  );
  watchCompute(engine, wrappers, (buffers) => driver.afterCompute(buffers, flush));
  const observer = engine.onEndFrameObservable.add(() => driver.endFrame());
  wrappers.onUndo(() => observer.remove());
  if (driver.wantsOcclusion) keepCanvasDepthReadable(engine, wrappers);

  withMeshClass(scene, wrappers, (prototype) => {
    const occluded = new Set<SubMesh>();
    redirectDraws(attachment, prototype, occluded);
    if (driver.wantsOcclusion) drawTwice(attachment, prototype, occluded);
  });
}

/** Adds what it draws in an early phase to `occluded`. */
function redirectDraws(attachment: Attachment, prototype: Mesh, occluded: Set<SubMesh>): void {
  const { scene, engine, passes, driver, wrappers } = attachment;
  const redirect = makeRedirect(engine, wrappers);
  let current: Drawing | undefined;

  function callOf(drawing: Drawing, part: Part): Call | undefined {
    const { mesh, subMesh } = drawing;
    // A snapshot is played back with no call to us.
    if (engine.snapshotRendering || isMultiview(scene)) return undefined;
    const instancing = subMesh.getEffectiveMesh() === mesh ? instancingOf(mesh) : undefined;
    if (!instancing) return undefined;
    const pass = passes.current(readingOf(drawing).isShadow);
    const partIndex = mesh.subMeshes.indexOf(subMesh);
    return { pass, instancing, partIndex, part, traits: traitsOf(engine, drawing) };
  }

  function draw(part: Part, count: number, stock: () => void): void {
    const drawing = current;
    if (!drawing || !isDirectDrawOf(engine, drawing)) return stock();
    current = undefined;
    const kind = driver.draw(
      drawing.mesh,
      count,
      () => callOf(drawing, part),
      (call, lod, args, gathered) => {
        const drawLevel = lod ? () => drawLod(engine, drawing, lod.mesh, call.partIndex) : stock;
        redirect(args, call.instancing.streams, gathered, drawLevel);
      },
    );
    if (!kind) stock();
    else if (kind === 'occluded' && driver.phase === 'early') occluded.add(drawing.subMesh);
  }

  watchDrawings(prototype, wrappers, (drawing, proceed) => {
    const outer = current;
    current = drawing.mesh.getScene() === scene ? drawing : undefined;
    try {
      proceed();
    } finally {
      current = outer;
    }
  });
  wrappers.wrap(
    engine,
    'drawElementsType',
    (stock) =>
      (mode, firstIndex, indexCount, count = 1) =>
        draw({ indexCount, firstIndex }, count, () => stock(mode, firstIndex, indexCount, count)),
  );
  wrappers.wrap(
    engine,
    'drawArraysType',
    (stock) =>
      (mode, firstVertex, vertexCount, count = 1) =>
        draw({ vertexCount, firstVertex }, count, () =>
          stock(mode, firstVertex, vertexCount, count),
        ),
  );
}

/** The late phase comes after a camera's solid meshes, or before the first that depends on order. */
function drawTwice(attachment: Attachment, prototype: Mesh, occluded: Set<SubMesh>): void {
  const { scene, engine, driver, wrappers } = attachment;
  let depth: Depth | undefined;

  function start(): void {
    const camera = scene.activeCamera;
    const isSteady = camera && jitterOf(scene, camera) === undefined;
    depth = isSteady ? depthOf(engine) : undefined;
    if (depth && canOccludeWith(depth.depthTexture, viewportOf(engine))) driver.phase = 'early';
  }

  function end(): void {
    if (driver.phase !== 'early') return;
    const subMeshes = [...occluded];
    occluded.clear();
    driver.runLatePhase(
      depth!,
      () => engine.flushFramebuffer(),
      () => subMeshes.forEach((subMesh) => subMesh.render(false)),
    );
  }

  watchSolids(scene, wrappers, start, end);
  wrappers.wrapInherited(
    prototype,
    'render',
    (stock) =>
      function (this: Mesh, subMesh, ...rest) {
        if (driver.phase !== 'early' || isPlainSolid(subMesh))
          return stock.call(this, subMesh, ...rest);
        if (driver.awaitsLatePhase) return (end(), stock.call(this, subMesh, ...rest));
        // Its hooks may draw to other targets.
        driver.phase = undefined;
        try {
          return stock.call(this, subMesh, ...rest);
        } finally {
          driver.phase = 'early';
        }
      },
  );
}
