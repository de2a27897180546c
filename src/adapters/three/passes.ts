// Ends a render's pass for the late phase, and goes on with it.

import type { WebGPURenderer } from 'three/webgpu';
import { canOccludeWith } from '../core/depth.js';
import type { DepthTarget } from '../core/engine.js';
import { viewportOf } from './cameras.js';
import { type DrawArguments, type Inside, internals } from './internals.js';

function keepsAttachments(descriptor: GPURenderPassDescriptor): boolean {
  const { depthStoreOp, stencilStoreOp } = descriptor.depthStencilAttachment!;
  const colorOps = Array.from(descriptor.colorAttachments, (color) => color?.storeOp);
  return ![depthStoreOp, stencilStoreOp, ...colorOps].includes('discard');
}

/** The depth of a draw, if its pass can be ended to read that and then go on. */
export function readableDepthOf(
  renderer: WebGPURenderer,
  context: Inside<'RenderContext'>,
  [, , passData]: DrawArguments,
  sampleCount: number,
): DepthTarget | undefined {
  const { descriptor, currentPass } = internals.open('PassData', passData);
  const { minDepth, maxDepth } = internals.open('Viewport', context.viewportValue);
  if (!context.depth || !currentPass || !keepsAttachments(descriptor)) return undefined;
  if (context.activeMipmapLevel > 0 || context.occlusionQueryCount > 0) return undefined;
  if (minDepth !== 0 || maxDepth !== 1) return undefined;
  const backend = internals.open('Backend', renderer.backend);
  const data = backend.get(context.depthTexture ?? renderer.getCanvasTarget().depthTexture);
  const { texture: depthTexture } = internals.open('TextureData', data);
  // Otherwise it is only what the pass's own depth is resolved to.
  const isDrawnTo = depthTexture.sampleCount === sampleCount;
  const viewport = viewportOf(context.viewportValue);
  return isDrawnTo && canOccludeWith(depthTexture, viewport) ? { depthTexture } : undefined;
}

/** Ends the render's pass, has `record` use its encoder, and opens another that keeps what is drawn. */
export function interruptPass(
  backend: Inside<'Backend'>,
  context: Inside<'RenderContext'>,
  record: (encoder: GPUCommandEncoder) => void,
): void {
  const pass = backend.get(context) as Inside<'PassData'>;
  const { descriptor, encoder } = pass;
  pass.currentPass!.end();
  record(encoder);
  for (const color of descriptor.colorAttachments) color!.loadOp = 'load';
  descriptor.depthStencilAttachment!.depthLoadOp = 'load';
  if (context.stencil) descriptor.depthStencilAttachment!.stencilLoadOp = 'load';
  if (descriptor.timestampWrites) descriptor.timestampWrites.beginningOfPassWriteIndex = undefined;
  pass.currentPass = encoder.beginRenderPass(descriptor);
  backend._resetRenderContextData(pass);
  if (context.viewport) backend.updateViewport(context);
  if (context.scissor) backend.updateScissor(context);
}

/** The same draw, in the pass that has been opened since. */
export function inOpenPass(args: DrawArguments): DrawArguments {
  const [renderObject, info, pass, pipeline, bindings, buffers, range, , , cameraSlot] = args;
  const { currentPass, currentSets } = pass as Inside<'PassData'>;
  return [
    renderObject,
    info,
    pass,
    pipeline,
    bindings,
    buffers,
    range,
    currentPass!,
    currentSets,
    cameraSlot,
  ];
}
