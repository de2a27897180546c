// Everything that the adapter takes from Babylon.js beyond its documented API.

import type { Buffer, VertexBuffer } from '@babylonjs/core/Buffers/buffer.js';
import type { Camera } from '@babylonjs/core/Cameras/camera.js';
import type { WebGPUEngine } from '@babylonjs/core/Engines/webgpuEngine.js';
import type { Effect } from '@babylonjs/core/Materials/effect.js';
import type { Material } from '@babylonjs/core/Materials/material.js';
import type { MaterialPluginBase } from '@babylonjs/core/Materials/materialPluginBase.js';
import type { Matrix } from '@babylonjs/core/Maths/math.vector.js';
import type { Mesh } from '@babylonjs/core/Meshes/mesh.js';
import type { SubMesh } from '@babylonjs/core/Meshes/subMesh.js';
import type { Scene } from '@babylonjs/core/scene.js';
import { isReadable, readableTwinOf } from '../gather/depth.js';
import type { Depth } from '../gather/driver.js';
import type { Stream } from '../gather/engine.js';
import { isSameMatrix } from '../core/lens.js';
import { checkMembers, Wrappers } from '../core/wrappers.js';
import type { BufferRange, Viewport } from '../../index.js';

interface Wrapped {
  readonly underlyingResource: GPUBuffer;
}

interface Slot {
  readonly effectiveBuffer: Wrapped | null;
  readonly effectiveByteStride?: number;
  readonly _validOffsetRange?: boolean;
  readonly byteOffset: number;
}

interface TargetDepth {
  readonly underlyingResource: GPUTexture | null;
  getMSAATexture(samples: number): GPUTexture | null;
}

interface Insides {
  readonly _device: GPUDevice;
  readonly _currentEffect: Effect | null;
  readonly _currentVertexBuffers: Record<string, VertexBuffer>;
  readonly _currentIndexBuffer: Parameters<WebGPUEngine['bindBuffers']>[1];
  readonly _currentMaterialContext: { readonly useVertexPulling: boolean };
  readonly _currentDrawContext: {
    readonly _externalIndirectDrawBuffer: Wrapped | null;
    readonly _enableIndirectDrawInCompatMode: boolean;
    _setExternalIndirectDraw(buffer: Wrapped | null, offset: number): void;
  };
  readonly _cacheRenderPipeline: { vertexBuffers: Slot[]; _setVertexState(effect: Effect): void };
  readonly _viewportCached: { x: number; y: number; z: number; w: number };
  readonly _currentRenderTarget: {
    readonly _disableEngineYFlip?: boolean;
    readonly _depthStencilTexture: { readonly _hardwareTexture: TargetDepth | null } | null;
  } | null;
  readonly currentSampleCount: number;
  readonly _textureHelper: { releaseTexture(texture: GPUTexture): void };
  readonly _mainRenderPassWrapper: { readonly renderPassDescriptor: GPURenderPassDescriptor };
  _depthTexture: GPUTexture;
  _startMainRenderPass(clears: boolean, color: unknown, depth?: boolean, stencil?: boolean): void;
  _computeDispatch(
    effect: unknown,
    context: unknown,
    bindings: Record<string, { type: number; object: unknown }>,
    ...rest: unknown[]
  ): void;
}

const insidesOf = (engine: WebGPUEngine): Insides => engine as unknown as Insides;

const check = (...needed: Parameters<typeof checkMembers>[2]): void =>
  checkMembers('Babylon.js', 'Babylon.js 9.37', needed);

export function checkInternals(scene: Scene, engine: WebGPUEngine): void {
  const insides = insidesOf(engine);
  check(
    [engine, '_viewportCached _currentRenderTarget _mainRenderPassWrapper _startMainRenderPass'],
    [engine, '_device _depthTexture _textureHelper _currentVertexBuffers _currentIndexBuffer'],
    [insides._cacheRenderPipeline, 'vertexBuffers _setVertexState'],
    [engine.createDrawContext(), '_setExternalIndirectDraw _externalIndirectDrawBuffer'],
    [scene, '_viewUpdateFlag _projectionUpdateFlag _getTaaJitter'],
  );
  const mesh = scene.meshes.find(isMesh);
  if (mesh) checkMesh(mesh);
}

const checkMesh = (mesh: Mesh): void =>
  check(
    [mesh, '_renderWithThinInstances _bind _draw _getRenderingFillMode _runsCodeOnDraw'],
    [mesh, '_thinInstanceDataStorage'],
  );

export const isMesh = (value: unknown): value is Mesh =>
  (value as Partial<Mesh> | undefined)?._isMesh === true;

export const deviceOf = (engine: WebGPUEngine): GPUDevice => insidesOf(engine)._device;

/** The bytes that a draw reads: a copy, if the user's were not aligned as WebGPU needs. */
export function sourceOf(attribute: VertexBuffer): (Stream & { offset: number }) | undefined {
  const { effectiveBuffer, effectiveByteStride, effectiveByteOffset } = attribute;
  const buffer = effectiveBuffer?.underlyingResource as GPUBuffer | undefined;
  return buffer && { buffer, stride: effectiveByteStride, offset: effectiveByteOffset };
}

/** The mesh has them still when an update has made its buffer forget its data. */
export const keptMatricesOf = (mesh: Mesh): Float32Array | null =>
  mesh._thinInstanceDataStorage.matrixData;

export const fillModeOf = (mesh: Mesh, material: Material | null): number =>
  mesh._getRenderingFillMode(material?.fillMode ?? 0);

export const hasRenderHooks = (mesh: Mesh): boolean =>
  (mesh as unknown as { _runsCodeOnDraw(): boolean })._runsCodeOnDraw();

export const activePluginsOf = ({ pluginManager }: Material): readonly MaterialPluginBase[] =>
  (pluginManager as unknown as { _activePlugins: MaterialPluginBase[] })?._activePlugins ?? [];

/** Whether the scene's view and projection are still those that it has sent to shaders. */
export function areMatricesSent(scene: Scene): boolean {
  const sent = scene as unknown as { _viewUpdateFlag: number; _projectionUpdateFlag: number };
  const [view, projection] = [scene.getViewMatrix(), scene.getProjectionMatrix()];
  if (
    view.updateFlag === sent._viewUpdateFlag &&
    projection.updateFlag === sent._projectionUpdateFlag
  )
    return true;
  // A render target clears the flags. Shaders read the product from the scene, or from the start of its uniforms.
  const product = view.multiply(projection);
  return (
    product.equals(scene.getTransformMatrix()) &&
    isSameMatrix(Float32Array.from(product.m), scene.getSceneUniformBuffer().getData())
  );
}

/** As last computed. Its getters would use up `hasMoved`, and take the shape of whatever target is bound. */
export const lastMatricesOf = (camera: Camera): [view: Matrix, projection: Matrix] => [
  camera._computedViewMatrix,
  camera._projectionMatrix,
];

export const isMultiview = ({ activeCamera }: Scene): boolean =>
  activeCamera?._renderingMultiview === true;

/** How far temporal antialiasing shifts vertices in clip space. Nothing if it is off. */
export function jitterOf(scene: Scene, camera: Camera): number | undefined {
  if (!scene._taaMaterialManager?.isEnabled) return undefined;
  const { x, y } = scene['_getTaaJitter'](camera) as { x: number; y: number };
  return Math.max(Math.abs(x), Math.abs(y));
}

/** What the engine gives `setViewport`. */
export function viewportOf(engine: WebGPUEngine): Viewport {
  const { _viewportCached: given, _currentRenderTarget: target } = insidesOf(engine);
  const [x, y] = [Math.floor(given.x), Math.floor(given.y)];
  const [width, height] = [Math.floor(given.z), Math.floor(given.w)];
  return { x, y: target ? y : engine.getRenderHeight(true) - y - height, width, height };
}

/** The depth that is being drawn to. */
export function depthOf(engine: WebGPUEngine): Depth | undefined {
  const { _currentRenderTarget: target, _depthTexture, currentSampleCount } = insidesOf(engine);
  if (!target) return { depthTexture: _depthTexture };
  const depth = target._depthStencilTexture?._hardwareTexture;
  const depthTexture =
    currentSampleCount > 1 ? depth?.getMSAATexture(currentSampleCount) : depth?.underlyingResource;
  return depthTexture ? { depthTexture, flipY: !target._disableEngineYFlip } : undefined;
}

/** The canvas's depth cannot be read as it is made, so it is replaced when it is next cleared. */
export function keepCanvasDepthReadable(engine: WebGPUEngine, wrappers: Wrappers): void {
  const insides = insidesOf(engine);
  wrappers.wrap(insides, '_startMainRenderPass', (stock) => (clears, color, depth, stencil) => {
    const old = insides._depthTexture;
    const losesNothing = clears && depth && (stencil || !engine.isStencilEnable);
    if (losesNothing && !isReadable(old)) {
      insides._depthTexture = readableTwinOf(insides._device, old);
      const { depthStencilAttachment } = insides._mainRenderPassWrapper.renderPassDescriptor;
      depthStencilAttachment!.view = insides._depthTexture.createView();
      insides._textureHelper.releaseTexture(old);
    }
    stock(clears, color, depth, stencil);
  });
}

const [STORAGE_BUFFER_BINDING, DATA_BUFFER_BINDING] = [3, 7];

/** Tells of the buffers that each compute pass had bound, once it is recorded. */
export function watchCompute(
  engine: WebGPUEngine,
  wrappers: Wrappers,
  onComputed: (buffers: GPUBuffer[]) => void,
): void {
  const insides = insidesOf(engine);
  // The method comes with the engine's compute extension, which may be imported later.
  const prototype = Object.getPrototypeOf(engine) as Insides;
  const inherited: Insides['_computeDispatch'] = (...args) =>
    prototype._computeDispatch.apply(engine, args);
  if (!('_computeDispatch' in engine)) {
    insides._computeDispatch = inherited;
    wrappers.onUndo(() => Reflect.deleteProperty(insides, '_computeDispatch'));
  }
  wrappers.wrap(insides, '_computeDispatch', (stock) => (effect, context, bindings, ...rest) => {
    stock(effect, context, bindings, ...rest);
    const bound = Object.values(bindings).flatMap(({ type, object }) => {
      if (type === STORAGE_BUFFER_BINDING) return (object as Buffer).getBuffer() ?? [];
      return type === DATA_BUFFER_BINDING ? (object as Wrapped) : [];
    });
    onComputed(bound.map(({ underlyingResource }) => underlyingResource as GPUBuffer));
  });
}

/** A draw of thin instances, as any of the engine's renderers makes it. */
export interface Drawing {
  readonly mesh: Mesh;
  readonly subMesh: SubMesh;
  readonly effect: Effect;
  readonly fillMode: number;
}

/** Calls `use` with the class of the scene's meshes once it has one, so that nothing need be imported. */
export function withMeshClass(
  scene: Scene,
  wrappers: Wrappers,
  use: (prototype: Mesh) => void,
): void {
  let isFound = false;
  const look = (): void => {
    let owner = isFound ? undefined : scene.meshes.find(isMesh);
    if (!owner) return;
    isFound = true;
    try {
      checkMesh(owner);
    } catch (error) {
      // There is no call left to throw from but the engine's frame.
      return console.warn(`webgpu-cull: ${(error as Error).message}`);
    }
    while (!Object.hasOwn(owner, '_renderWithThinInstances'))
      owner = Object.getPrototypeOf(owner) as Mesh;
    use(owner);
  };
  const observer = scene.onBeforeRenderTargetsRenderObservable.add(look);
  wrappers.onUndo(() => observer.remove());
  look();
}

/** `around` must call `proceed`, which binds the mesh and has the engine draw it. */
export function watchDrawings(
  prototype: Mesh,
  wrappers: Wrappers,
  around: (drawing: Drawing, proceed: () => void) => void,
): void {
  wrappers.wrapInherited(
    prototype,
    '_renderWithThinInstances',
    (stock) =>
      function (this: Mesh, subMesh, fillMode, effect, engine) {
        const drawing = { mesh: this, subMesh, effect, fillMode };
        around(drawing, () => stock.call(this, subMesh, fillMode, effect, engine));
      },
  );
}

/** Whether the engine is about to make this drawing, from the mesh's buffers and with arguments of its own. */
export function isDirectDrawOf(engine: WebGPUEngine, { mesh, effect }: Drawing): boolean {
  const insides = insidesOf(engine);
  const context = insides._currentDrawContext;
  return (
    insides._currentEffect === effect &&
    insides._currentVertexBuffers === mesh.geometry?.getVertexBuffers() &&
    !insides._currentMaterialContext.useVertexPulling &&
    !context._externalIndirectDrawBuffer &&
    !context._enableIndirectDrawInCompatMode
  );
}

/** Draws a LOD's vertices with the shader and the instances of the drawing. */
export function drawLod(
  engine: WebGPUEngine,
  drawing: Drawing,
  lod: Mesh,
  partIndex: number,
): void {
  const [{ mesh, effect }, subMesh] = [drawing, lod.subMeshes[partIndex]];
  const own = Object.entries(mesh.geometry!.getVertexBuffers()!);
  const instanced = Object.fromEntries(own.filter(([, attribute]) => attribute.getIsInstanced()));
  const insides = insidesOf(engine);
  lod._bind(subMesh, effect, drawing.fillMode, false);
  engine.bindBuffers(insides._currentVertexBuffers, insides._currentIndexBuffer, effect, instanced);
  lod._draw(subMesh, drawing.fillMode, 1);
}

/** Has `draw` take its arguments from a buffer, and its instances from `gathered` in place of `streams`. */
export type Redirect = (
  args: BufferRange,
  streams: readonly Stream[],
  gathered: readonly BufferRange[],
  draw: () => void,
) => void;

export function makeRedirect(engine: WebGPUEngine, wrappers: Wrappers): Redirect {
  const insides = insidesOf(engine);
  const pipelines = insides._cacheRenderPipeline;
  let swap: { streams: readonly Stream[]; gathered: readonly BufferRange[] } | undefined;
  // The layout is found from the mesh's own attributes, so the pipeline stays the same.
  wrappers.wrap(pipelines, '_setVertexState', (stock) => (effect) => {
    stock(effect);
    if (!swap) return;
    const { streams, gathered } = swap;
    pipelines.vertexBuffers.forEach((slot, at, slots) => {
      const own = slot.effectiveBuffer?.underlyingResource;
      const index = streams.findIndex(
        ({ buffer, stride }) => buffer === own && stride === slot.effectiveByteStride,
      );
      if (index < 0 || !(slot as VertexBuffer).getIsInstanced()) return;
      const { buffer: underlyingResource, offset: byteOffset } = gathered[index];
      slots[at] = { effectiveBuffer: { underlyingResource }, _validOffsetRange: false, byteOffset };
    });
  });
  return (args, streams, gathered, draw) => {
    const context = insides._currentDrawContext;
    swap = { streams, gathered };
    context._setExternalIndirectDraw({ underlyingResource: args.buffer }, args.offset);
    try {
      draw();
    } finally {
      swap = undefined;
      context._setExternalIndirectDraw(null, 0);
    }
  };
}

interface Group {
  readonly _alphaTestSubMeshes: { readonly length: number };
  readonly _depthOnlySubMeshes: object;
  _renderOpaque(subMeshes: object): void;
  _renderAlphaTest(subMeshes: object): void;
}

/** Tells when a camera starts and ends drawing the opaque and alpha-tested meshes of a rendering group. */
export function watchSolids(
  scene: Scene,
  wrappers: Wrappers,
  onStart: () => void,
  onEnd: () => void,
): void {
  // The methods are replaced whenever the user sets an order, so they are wrapped for one render.
  let current: Wrappers | undefined;
  const before = scene.onBeforeRenderingGroupObservable.add(
    ({ renderingManager, renderingGroupId }) => {
      if (renderingManager !== scene.renderingManager) return;
      const group = renderingManager.getRenderingGroup(renderingGroupId) as unknown as Group;
      current?.undo();
      current = new Wrappers();
      let hasStarted = false;
      for (const name of ['_renderOpaque', '_renderAlphaTest'] as const) {
        current.wrap(group, name, (stock) => (subMeshes) => {
          if (subMeshes === group._depthOnlySubMeshes) return stock(subMeshes);
          let isLast = true;
          if (!hasStarted) onStart();
          hasStarted = true;
          try {
            stock(subMeshes);
            isLast = name === '_renderAlphaTest' || group._alphaTestSubMeshes.length === 0;
          } finally {
            if (isLast) onEnd();
          }
        });
      }
    },
  );
  wrappers.onUndo(() => (before.remove(), current?.undo()));
}
