// Every use of what three.js does not document. Tested with the revisions in docs/three.md.

import {
  type BatchedMesh,
  type Box3,
  type BufferAttribute,
  type BufferGeometry,
  type Camera,
  type DataTexture,
  type InterleavedBuffer,
  type Material,
  type Object3D,
  REVISION,
  type Scene,
  type Texture,
  type Vector4,
  type WebGPURenderer,
} from 'three/webgpu';
import type { DrawEncoder, PipelineRecipe, PullingPipeline } from '../pull/pulling-pipeline.js';
import { Wrappers } from '../core/wrappers.js';
import { CullError } from '../../index.js';

/** What three.js keeps a `GPUBuffer` for. */
export type Uploaded = BufferAttribute | InterleavedBuffer;

export interface RenderContext {
  readonly viewportValue: Vector4 & { readonly minDepth: number; readonly maxDepth: number };
  readonly viewport: boolean;
  readonly scissor: boolean;
  readonly depth: boolean;
  readonly stencil: boolean;
  readonly depthTexture: object | null;
  readonly activeMipmapLevel: number;
  readonly occlusionQueryCount: number;
}

export interface RenderObject {
  readonly object: Object3D;
  readonly context: RenderContext;
  readonly pipeline: { readonly vertexProgram: { readonly code: string } };
  getIndex(): BufferAttribute | null;
}

/** What three.js believes to be set in a pass. */
interface PassState {
  readonly attributes: Record<number, unknown>;
  readonly bindingGroups: unknown[];
}

interface Pass {
  readonly encoder: GPUCommandEncoder;
  readonly descriptor: GPURenderPassDescriptor;
  currentPass: GPURenderPassEncoder;
  readonly currentSets: PassState;
}

export type DrawCall = readonly [
  renderObject: RenderObject,
  info: object,
  pass: Pass,
  pipeline: GPURenderPipeline,
  bindings: unknown,
  vertexBuffers: readonly Uploaded[],
  range: { readonly vertexCount: number; readonly firstVertex: number },
  encoder: DrawEncoder,
  state: PassState,
  cameraSlot?: number,
];

export type RenderItem = readonly [
  object: Object3D,
  geometry: BufferGeometry,
  material: Material,
  groupOrder: number,
  z: number,
  group: object | null,
  clipping: unknown,
];

interface RenderList {
  push(...item: RenderItem): void;
}

interface Backend {
  readonly isWebGPUBackend?: boolean;
  readonly device: GPUDevice;
  readonly pipelineUtils: { createRenderPipeline(of: RenderObject, promises: null): void };
  get(
    resource: object,
  ): Partial<Pass> & { buffer?: GPUBuffer; texture?: GPUTexture; msaaTexture?: GPUTexture };
  _draw(...call: DrawCall): void;
  _resetRenderContextData(pass: Pass): void;
  updateAttribute(attribute: Uploaded): void;
  updateTexture(texture: Texture, options: object): void;
  updateViewport(context: RenderContext): void;
  updateScissor(context: RenderContext): void;
  copyFramebufferToTexture(texture: object, context: RenderContext, rectangle: Vector4): void;
  finishRender(context: RenderContext): void;
}

interface Internals {
  readonly isWebGPURenderer?: boolean;
  readonly backend: Backend;
  readonly _callDepth: number;
  readonly _currentRenderContext: RenderContext;
  readonly _renderLists: { get(scene: Object3D, camera: Camera, ...rest: unknown[]): RenderList };
  _renderScene(...args: unknown[]): unknown;
  _renderObjectDirect(object: Object3D, material: Material, ...rest: unknown[]): void;
}

/** The steps of a render, in their order. Each `proceed` does what three.js would have done. */
export interface Hooks {
  render(proceed: () => unknown): unknown;
  /** Matrices and the camera are final, and nothing is listed yet. */
  list(scene: Object3D, camera: Camera, context: RenderContext, list: object): void;
  push(list: object, item: RenderItem, proceed: (item: RenderItem) => void): void;
  /** The object's own `onBeforeRender` has run, and an override material has taken its place. */
  object(object: Object3D, material: Material, proceed: () => void): void;
  /** Its update ranges are about to be used up. */
  upload(attribute: Uploaded): void;
  /** Says whether its copy on the GPU is up to date already, so that it need not be uploaded. */
  isUploaded(texture: Texture, copy: GPUTexture): boolean;
  /** Says whether it has made the draw itself. */
  draw(call: DrawCall): boolean;
  /** A material is about to read what has been drawn so far. */
  read(context: RenderContext): void;
  /** The render is about to be submitted. */
  finish(context: RenderContext): void;
  /** The renderer is about to be disposed of. */
  dispose(): void;
}

const open = (renderer: WebGPURenderer): Internals => renderer as unknown as Internals;

function differs(what: string): CullError {
  return new CullError(
    'unsupported',
    `three.js r${REVISION} differs inside from the r187 and r188 that webgpu-cull was tested with (${what}); use three 0.188`,
  );
}

/** Before `init`, it may yet fall back to WebGL. */
export function isOnWebGpu(renderer: WebGPURenderer): boolean {
  const { isWebGPURenderer, backend } = open(renderer) ?? {};
  return isWebGPURenderer === true && backend?.isWebGPUBackend === true;
}

export function checkInternals(renderer: WebGPURenderer): void {
  const inner = open(renderer);
  const lacks = (owner: object, ...names: string[]): boolean =>
    names.some((name) => typeof Reflect.get(owner, name) !== 'function');
  if (typeof inner._callDepth !== 'number' || lacks(inner, '_renderScene', '_renderObjectDirect'))
    throw differs('its renderer');
  const methods = [
    'get',
    'updateAttribute',
    'updateTexture',
    'updateViewport',
    'copyFramebufferToTexture',
    'finishRender',
    '_resetRenderContextData',
  ];
  if (lacks(inner.backend, '_draw', ...methods) || !inner.backend.pipelineUtils)
    throw differs('its back end');
}

const stockDraws = new WeakMap<WebGPURenderer, Backend['_draw']>();

/** Has the renderer call the hooks, and returns what ends that. On WebGL they are never called. */
export function installHooks(renderer: WebGPURenderer, hooks: Hooks): () => void {
  const inner = open(renderer);
  const wraps = new Wrappers();
  let hasParts = false;

  const hooked = new WeakSet<RenderList>();
  function hookList(list: RenderList): void {
    const push = list.push.bind(list);
    const proceed = (item: RenderItem): void => push(...item);
    list.push = (...item) => (wraps.isActive ? hooks.push(list, item, proceed) : proceed(item));
    hooked.add(list);
  }

  // These parts are there only once the renderer has chosen its back end.
  function hookParts(): void {
    const { backend } = inner;
    wraps.wrap(inner._renderLists, 'get', (stock) => (scene, camera, ...rest) => {
      const list = stock(scene, camera, ...rest);
      if (!hooked.has(list)) hookList(list);
      hooks.list(scene, camera, inner._currentRenderContext, list);
      return list;
    });
    wraps.wrap(
      inner,
      '_renderObjectDirect',
      (stock) =>
        (object, material, ...rest) =>
          hooks.object(object, material, () => stock(object, material, ...rest)),
    );
    wraps.wrap(backend, 'updateAttribute', (stock) => (attribute) => {
      hooks.upload(attribute);
      stock(attribute);
    });
    wraps.wrap(backend, 'updateTexture', (stock) => (texture, options) => {
      const copy = backend.get(texture).texture;
      if (!copy || !hooks.isUploaded(texture, copy)) stock(texture, options);
    });
    wraps.wrap(backend, '_draw', (stock) => {
      stockDraws.set(renderer, stock);
      return (...call) => hooks.draw(call) || stock(...call);
    });
    wraps.wrap(backend, 'copyFramebufferToTexture', (stock) => (texture, context, rectangle) => {
      hooks.read(context);
      stock(texture, context, rectangle);
    });
    wraps.wrap(backend, 'finishRender', (stock) => (context) => {
      hooks.finish(context);
      stock(context);
    });
  }

  wraps.wrap(inner, '_renderScene', (stock) => (...args) => {
    if (!isOnWebGpu(renderer)) return stock(...args);
    if (!hasParts) hookParts();
    hasParts = true;
    return hooks.render(() => stock(...args));
  });
  wraps.wrap(renderer, 'dispose', (stock) => () => {
    hooks.dispose();
    return stock();
  });
  return () => wraps.undo();
}

export const deviceOf = (renderer: WebGPURenderer): GPUDevice => open(renderer).backend.device;

/** Nothing until three.js has drawn from it as a vertex or storage buffer. */
export function bufferOf(renderer: WebGPURenderer, attribute: Uploaded): GPUBuffer | undefined {
  return open(renderer).backend.get(attribute).buffer;
}

/** An object that inherits all from this one but its listeners, which expect their own target. */
export function heirOf<Of extends Object3D>(object: Of): Of {
  return Object.create(object, { _listeners: { value: undefined, writable: true } }) as Of;
}

export function isShadowPass(scene: Object3D): boolean {
  const material = (scene as Scene).overrideMaterial as { isShadowPassMaterial?: boolean } | null;
  return material?.isShadowPassMaterial === true;
}

/** Has three.js describe a draw's pipeline again, to a device that only listens. */
export function recipeOf(renderer: WebGPURenderer, renderObject: RenderObject): PipelineRecipe {
  const { backend } = open(renderer);
  let groupLayouts: GPUBindGroupLayout[] | undefined;
  let descriptor: GPURenderPipelineDescriptor | undefined;
  // three.js empties its descriptors after each use.
  const device = {
    createPipelineLayout: (given: { bindGroupLayouts: GPUBindGroupLayout[] }) =>
      void (groupLayouts = [...given.bindGroupLayouts]),
    createRenderPipeline: (given: GPURenderPipelineDescriptor) =>
      void (descriptor = { ...given, multisample: { ...given.multisample } }),
    pushErrorScope: () => {},
    popErrorScope: () => Promise.resolve(null),
  };
  const get = (key: object): object => (key === renderObject.pipeline ? {} : backend.get(key));
  const listening: unknown = Object.create(backend, {
    device: { value: device },
    get: { value: get },
  });
  const utils = Object.create(backend.pipelineUtils, {
    backend: { value: listening },
  }) as Backend['pipelineUtils'];
  utils.createRenderPipeline(renderObject, null);
  if (!descriptor || !groupLayouts) throw differs('its pipelines');
  return { descriptor, groupLayouts, vertexCode: renderObject.pipeline.vertexProgram.code };
}

/** Passes on what sets state, and drops the draws. */
class StateOnly {
  target!: GPURenderPassEncoder;
  setPipeline = (pipeline: GPURenderPipeline): void => this.target.setPipeline(pipeline);
  setBindGroup = (index: number, group: GPUBindGroup): void =>
    this.target.setBindGroup(index, group);
  setIndexBuffer = (buffer: GPUBuffer, format: GPUIndexFormat): void =>
    this.target.setIndexBuffer(buffer, format);
  setVertexBuffer = (slot: number, buffer: GPUBuffer): void =>
    this.target.setVertexBuffer(slot, buffer);
  setStencilReference = (reference: number): void => this.target.setStencilReference(reference);
  /** A bundle has none. */
  setBlendConstant = (color: GPUColor): void => this.target.setBlendConstant?.(color);
  draw = (): void => {};
  drawIndexed = (): void => {};
}

const stateOnly = /* @__PURE__ */ new StateOnly();
/** As for its own indirect draws, three.js counts no triangles. */
const UNCOUNTED = { update: (): void => {} };

/**
 * Sets all that three.js would for a draw, with another pipeline, and returns the encoder. The caller
 * then sets that one's own vertex slot and bind group. With `isResumed` it is in the pass that is open now.
 */
export function setDrawState(
  renderer: WebGPURenderer,
  call: DrawCall,
  own: PullingPipeline,
  isResumed: boolean,
): DrawEncoder {
  const [renderObject, , pass, , bindings, buffers, range, , , cameraSlot] = call;
  const encoder = isResumed ? pass.currentPass : call[7];
  const state = isResumed ? pass.currentSets : call[8];
  const target = stateOnly as unknown as DrawEncoder;
  stateOnly.target = encoder as GPURenderPassEncoder;
  // It then skips the buffers that are pulled.
  for (const { slot } of own.pulled) state.attributes[slot] = buffers[slot];
  stockDraws.get(renderer)!(
    renderObject,
    UNCOUNTED,
    pass,
    own.pipeline,
    bindings,
    buffers,
    range,
    target,
    state,
    cameraSlot,
  );
  for (const { slot } of own.pulled) state.attributes[slot] = undefined;
  state.attributes[own.idSlot] = state.bindingGroups[own.group] = undefined;
  return encoder;
}

/** The depth of a render that is under way, if its pass can be ended to read it and then go on. */
export function readableDepthOf(
  renderer: WebGPURenderer,
  context: RenderContext,
): GPUTexture | undefined {
  const { backend } = open(renderer);
  const { descriptor, currentPass } = backend.get(context);
  const { x, y, z: width, w: height, minDepth, maxDepth } = context.viewportValue;
  if (!context.depth || !context.depthTexture || !currentPass) return undefined;
  if (context.activeMipmapLevel > 0 || context.occlusionQueryCount > 0) return undefined;
  const { depthStoreOp, stencilStoreOp } = descriptor!.depthStencilAttachment!;
  const colorOps = [...descriptor!.colorAttachments].map((color) => color?.storeOp);
  if ([depthStoreOp, stencilStoreOp, ...colorOps].includes('discard')) return undefined;
  const { texture, msaaTexture: depth = texture } = backend.get(context.depthTexture);
  if (!depth || depth.depthOrArrayLayers > 1 || !(depth.usage & GPUTextureUsage.TEXTURE_BINDING))
    return undefined;
  const isInside = x >= 0 && y >= 0 && x + width <= depth.width && y + height <= depth.height;
  return isInside && width > 0 && height > 0 && minDepth === 0 && maxDepth === 1
    ? depth
    : undefined;
}

/** Ends the render's pass, has `record` use its encoder, and opens another that keeps what is drawn. */
export function interruptPass(
  renderer: WebGPURenderer,
  context: RenderContext,
  record: (encoder: GPUCommandEncoder) => void,
): void {
  const { backend } = open(renderer);
  const pass = backend.get(context) as Pass;
  const { descriptor, encoder } = pass;
  pass.currentPass.end();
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

/** The parts of a `BatchedMesh` that say what it draws. */
export interface Batch {
  readonly _instanceInfo: readonly { visible: boolean; active: boolean; geometryIndex: number }[];
  readonly _geometryInfo: readonly {
    active: boolean;
    start: number;
    count: number;
    vertexStart: number;
    vertexCount: number;
    boundingBox: Box3 | null;
  }[];
  readonly _matricesTexture: DataTexture;
  /** For each draw, its instance. */
  readonly _indirectTexture: DataTexture;
  /** Set by every edit but those of matrices and colours. */
  _visibilityChanged: boolean;
  _mergedDrawCount: number;
  /** Culls and sorts on the CPU, and fills the texture. */
  _updateDrawParameters?: (
    camera: Camera,
    geometry: BufferGeometry,
    material: Material,
    format: string,
    texture?: DataTexture,
  ) => void;
}

export function openBatch(mesh: BatchedMesh): Batch {
  const batch = mesh as unknown as Batch;
  if (!batch._instanceInfo || !batch._indirectTexture || !batch._updateDrawParameters)
    throw differs('its BatchedMesh');
  return batch;
}
