// Gives the engine's draws of thin instances the arguments and the records of a view. The public
// `SubMesh.setIndirectDrawBuffer` cannot: it has one draw for a pass, where LODs and occlusion need several.

import type { VertexBuffer } from '@babylonjs/core/Buffers/buffer.js';
import type { DataBuffer } from '@babylonjs/core/Buffers/dataBuffer.js';
import type { Mesh } from '@babylonjs/core/Meshes/mesh.js';
import type { BufferRange, Draw, Part } from '../../index.js';
import { isSameMatrix } from '../core/matrices.js';
import type { GatheredCall, Stream } from '../gather/engine.js';
import type { Hookup } from './hookup.js';
import { internals, type VertexSlot } from './internals.js';
import { readingOf, type ThinDraw, traitsOf } from './materials.js';
import { countOf, instancingOf, positionsOf } from './meshes.js';
import type { Occlusion } from './occlusion.js';

/** Whether the engine is about to make this draw, from the mesh's buffers and with arguments of its own. */
function isDirect({ engine }: Hookup, { mesh, effect }: ThinDraw): boolean {
  const insides = internals.open('EngineInDraw', engine);
  const context = internals.open('DrawContext', insides._currentDrawContext);
  return (
    insides._currentEffect === effect &&
    insides._currentVertexBuffers === mesh.geometry?.getVertexBuffers() &&
    !internals.open('MaterialContext', insides._currentMaterialContext).useVertexPulling &&
    !context._externalIndirectDrawBuffer &&
    !context._enableIndirectDrawInCompatMode
  );
}

/** A hook may bind another matrix for the mesh than its own. */
function hasOtherWorld({ mesh, subMesh, effect }: ThinDraw): boolean {
  const hasHooks =
    subMesh.getMaterial()?.onBindObservable.hasObservers() === true ||
    internals.open('Mesh', mesh)._runsCodeOnDraw();
  if (!hasHooks || !Object.values<unknown>(effect.getUniformBuffersNames()).includes('Mesh'))
    return false;
  const own = Float32Array.from(mesh.getWorldMatrix().m);
  return !isSameMatrix(own, mesh.getMeshUniformBuffer().getData());
}

function callOf(hookup: Hookup, thin: ThinDraw, part: Part): GatheredCall | undefined {
  const { scene, engine, passes } = hookup;
  const { mesh, subMesh } = thin;
  const viewCount = scene.activeCamera?.outputRenderTarget?.getViewCount() ?? 1;
  // A snapshot is played back with no call to us.
  if (engine.snapshotRendering || viewCount > 1) return undefined;
  const instancing = subMesh.getEffectiveMesh() === mesh ? instancingOf(mesh) : undefined;
  if (!instancing || hasOtherWorld(thin)) return undefined;
  const pass = passes.current(readingOf(thin).isShadow);
  const partIndex = mesh.subMeshes.indexOf(subMesh);
  const positions = positionsOf(mesh);
  return { pass, instancing, positions, partIndex, part, traits: traitsOf(engine, thin) };
}

/** Draws a LOD's vertices with the shader and the instances of the draw. */
function drawLod({ engine }: Hookup, thin: ThinDraw, lod: Mesh, partIndex: number): void {
  const { mesh, effect, fillMode } = thin;
  const subMesh = lod.subMeshes[partIndex];
  const own = Object.entries(mesh.geometry!.getVertexBuffers()!);
  const instanced = Object.fromEntries(own.filter(([, attribute]) => attribute.getIsInstanced()));
  const insides = internals.open('EngineInDraw', engine);
  const opened = internals.open('Mesh', lod);
  opened._bind(subMesh, effect, fillMode, false);
  engine.bindBuffers(insides._currentVertexBuffers, insides._currentIndexBuffer, effect, instanced);
  opened._draw(subMesh, fillMode, 1);
}

/** Draws the mesh's own vertices with the indices of a generated LOD. */
function drawIndices({ engine }: Hookup, { fillMode }: ThinDraw, { buffer }: BufferRange): void {
  const insides = internals.open('EngineInDraw', engine);
  const own = insides._currentIndexBuffer;
  insides._currentIndexBuffer = { underlyingResource: buffer, is32Bits: true } as DataBuffer;
  try {
    // The counts are those of the indirect arguments.
    engine.drawElementsType(fillMode, 0, 3, 1);
  } finally {
    insides._currentIndexBuffer = own;
  }
}

function swapStreams(slots: VertexSlot[], streams: readonly Stream[], { gathered }: Draw): void {
  (slots as VertexBuffer[]).forEach((slot, at) => {
    const own: unknown = slot.effectiveBuffer?.underlyingResource;
    const index = streams.findIndex(
      ({ buffer, stride }) => buffer === own && stride === slot.effectiveByteStride,
    );
    if (index < 0 || !slot.getIsInstanced()) return;
    const { buffer: underlyingResource, offset: byteOffset } = gathered[index];
    slots[at] = { effectiveBuffer: { underlyingResource }, byteOffset };
  });
}

/** Has `proceed` take its arguments from `draw`, and its instances from there in place of `streams`. */
type Redirect = (draw: Draw, streams: readonly Stream[], proceed: () => void) => void;

function makeRedirect({ engine, insides, patches }: Hookup): Redirect {
  const pipelines = internals.open('PipelineCache', insides._cacheRenderPipeline);
  let swap: (() => void) | undefined;
  // The layout is found from the mesh's own attributes, so the pipeline stays the same.
  patches.wrap(pipelines, '_setVertexState', (stock) => (effect) => {
    stock(effect);
    swap?.();
  });
  return (draw, streams, proceed) => {
    const { _currentDrawContext } = internals.open('EngineInDraw', engine);
    const context = internals.open('DrawContext', _currentDrawContext);
    swap = () => swapStreams(pipelines.vertexBuffers, streams, draw);
    context._setExternalIndirectDraw({ underlyingResource: draw.args.buffer }, draw.args.offset);
    try {
      proceed();
    } finally {
      swap = undefined;
      context._setExternalIndirectDraw(null, 0);
    }
  };
}

export function redirectDraws(hookup: Hookup, prototype: Mesh, occlusion: Occlusion): void {
  const { scene, engine, draws, patches } = hookup;
  const redirect = makeRedirect(hookup);
  // The engine's own calls lie between the two hooks below, so this cannot be an argument.
  let current: ThinDraw | undefined;

  function draw(part: Part, stock: () => void): void {
    const thin = current;
    if (!thin || !draws.loop.guard(() => isDirect(hookup, thin))) return stock();
    current = undefined;
    const isDrawn = draws.draw(
      {
        mesh: thin.mesh,
        instanceCount: countOf(thin.mesh),
        item: thin.subMesh,
        describe: () => callOf(hookup, thin, part),
        redirect({ instancing, partIndex }, listed, lod) {
          redirect(listed, instancing.streams, () => {
            if (listed.indices) drawIndices(hookup, thin, listed.indices);
            else if (lod) drawLod(hookup, thin, lod.mesh, partIndex);
            else stock();
          });
        },
      },
      occlusion.run,
    );
    if (!isDrawn) stock();
  }

  patches.wrapPrototype(
    prototype,
    '_renderWithThinInstances',
    (stock) =>
      function (this: Mesh, subMesh, fillMode, effect, drawer) {
        const outer = current;
        current = this.getScene() === scene ? { mesh: this, subMesh, effect, fillMode } : undefined;
        try {
          stock.call(this, subMesh, fillMode, effect, drawer);
        } finally {
          current = outer;
        }
      },
  );
  patches.wrap(engine, 'drawElementsType', (stock) => (mode, firstIndex, indexCount, count) => {
    draw({ indexCount, firstIndex }, () => stock(mode, firstIndex, indexCount, count));
  });
  patches.wrap(engine, 'drawArraysType', (stock) => (mode, firstVertex, vertexCount, count) => {
    draw({ vertexCount, firstVertex }, () => stock(mode, firstVertex, vertexCount, count));
  });
}
