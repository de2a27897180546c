// Everything that the adapter takes from PlayCanvas beyond its documented API.

import type {
  AppBase,
  BlendState,
  Camera,
  DepthState,
  IndexBuffer,
  Mesh,
  MeshInstance,
  RenderTarget,
  VertexBuffer,
  VertexFormat,
} from 'playcanvas';
import { isReadable, readableTwinOf } from '../gather/depth.js';
import { checkMembers, type Wrappers } from '../core/wrappers.js';
import type { BufferRange, Mat4, Viewport } from '../../index.js';

export type Primitive = Mesh['primitive'][number];

/** A shader's text, with its chunks and conditions resolved. */
export interface ShaderSource {
  readonly vshader: string;
  readonly fshader: string;
  /** The semantic of each attribute. */
  readonly attributes?: Record<string, string>;
}

interface Backed {
  readonly impl?: { readonly buffer?: GPUBuffer | null };
}

interface Target {
  readonly transientColor: boolean;
  readonly transientDepth: boolean;
  readonly impl: {
    readonly renderPassDescriptor: GPURenderPassDescriptor;
    readonly depthAttachment: {
      depthTexture: GPUTexture | null;
      readonly depthTextureInternal: boolean;
      readonly multisampledDepthBuffer: GPUTexture | null;
    } | null;
  };
}

interface RenderPass {
  readonly renderTarget?: Target | null;
  readonly colorArrayOps: { store: boolean }[];
  readonly depthStencilOps: Record<
    'clearDepth' | 'clearStencil' | 'storeDepth' | 'storeStencil',
    boolean
  >;
}

interface Graphics extends Readonly<Record<'vx' | 'vy' | 'vw' | 'vh', number>> {
  readonly wgpu: GPUDevice;
  readonly vertexBuffers: VertexBuffer[];
  readonly shader: { readonly definition: ShaderSource };
  readonly blendState: BlendState;
  readonly depthState: DepthState;
  readonly stencilEnabled: boolean;
  readonly renderTarget: Target;
  readonly backBuffer: Target;
  passEncoder: GPURenderPassEncoder | null;
  insideRenderPass: boolean;
  draw(
    primitive: Primitive,
    indexBuffer?: IndexBuffer | null,
    count?: number,
    commands?: object,
    first?: boolean,
    last?: boolean,
    firstInstance?: number,
  ): void;
  submitVertexBuffer(vertexBuffer: VertexBuffer, slot: number): number;
  bindVertexBuffer(slot: number, buffer: GPUBuffer, offset: number): void;
  clearVertexBuffer(): void;
  computeDispatch(computes: { parameters: Map<string, { value?: Backed }> }[], name?: string): void;
  startRenderPass(pass: RenderPass): void;
  initRenderTarget(target: Target): void;
  setupPassEncoderDefaults(): void;
  getCommandEncoder(): GPUCommandEncoder;
  deferDestroy(resource: GPUTexture): void;
  submit(): void;
  frameEnd(): void;
  /** In the debug build alone. */
  pushMarker?(name: string): void;
  popMarker?(): void;
}

interface Renderer {
  readonly viewId: { readonly value: Float32Array };
  readonly projId: { readonly value: Float32Array };
  readonly shadowRenderer: {
    renderFace(light: unknown, camera: Camera | null, ...rest: unknown[]): void;
  };
  setCameraUniforms(camera: Camera, target: RenderTarget | null): unknown[] | null;
  setMeshInstanceMatrices(instance: MeshInstance, withNormals?: boolean): void;
  setupViewport(camera: Camera, target: RenderTarget | null): void;
  setupViewUniformBuffers(format: unknown, views: null): void;
  renderForward(
    camera: Camera,
    target: RenderTarget | null,
    instances: readonly MeshInstance[],
    ...rest: [
      lights: unknown,
      pass: number,
      onDraw: unknown,
      layer: unknown,
      flips: boolean,
      format: unknown,
    ]
  ): void;
}

const graphicsOf = (app: AppBase): Graphics => app.graphicsDevice as unknown as Graphics;
const rendererOf = (app: AppBase): Renderer => app.renderer as unknown as Renderer;

export function checkInternals(app: AppBase): void {
  const [graphics, renderer] = [graphicsOf(app), rendererOf(app)];
  checkMembers('PlayCanvas', 'PlayCanvas 2.24', [
    [graphics, 'wgpu vertexBuffers draw submitVertexBuffer bindVertexBuffer clearVertexBuffer'],
    [graphics, 'submit frameEnd computeDispatch startRenderPass initRenderTarget deferDestroy'],
    [graphics, 'setupPassEncoderDefaults getCommandEncoder backBuffer insideRenderPass'],
    [renderer, 'viewId projId setCameraUniforms setMeshInstanceMatrices renderForward'],
    [renderer, 'setupViewport setupViewUniformBuffers'],
    [renderer?.shadowRenderer, 'renderFace'],
  ]);
}

export const deviceOf = (app: AppBase): GPUDevice => graphicsOf(app).wgpu;

/** Nothing until it has been given data. */
export const gpuBufferOf = (buffer: VertexBuffer): GPUBuffer | undefined =>
  (buffer as Backed).impl?.buffer ?? undefined;

export const instanceBufferOf = ({ instancingData }: MeshInstance): VertexBuffer | undefined =>
  instancingData?.vertexBuffer ?? undefined;

export interface Element {
  readonly name: string;
  readonly offset: number;
  readonly stride: number;
  readonly dataType: number;
  readonly numComponents: number;
  readonly normalize: boolean;
}

export const elementsOf = (format: VertexFormat): readonly Element[] =>
  format.elements as Element[];

/** The bytes of a vertex. Nothing if each attribute has an array of its own. */
export const strideOf = ({ interleaved, size }: VertexFormat): number | undefined =>
  interleaved ? size : undefined;

/** What a mesh draws as solid, wireframe or points. */
export function primitiveOf(mesh: Mesh, style: number): [Primitive, IndexBuffer | null] {
  if (!mesh.primitive[style]) mesh.prepareRenderState(style);
  return [mesh.primitive[style], mesh.indexBuffer[style]];
}

/** What the device is set to draw with. */
export const stateOf = (
  app: AppBase,
): Pick<Graphics, 'shader' | 'blendState' | 'depthState' | 'stencilEnabled'> => graphicsOf(app);

/** What the device has given `setViewport`. */
export function viewportOf(app: AppBase): Viewport {
  const { vx: x, vy: y, vw: width, vh: height } = graphicsOf(app);
  return { x, y, width, height };
}

/** Copies of what shaders have now: with depth from 0 to 1, and any flip or jitter. */
export function sentMatricesOf(app: AppBase): { viewMatrix: Mat4; projectionMatrix: Mat4 } {
  const { viewId, projId } = rendererOf(app);
  return { viewMatrix: viewId.value.slice(), projectionMatrix: projId.value.slice() };
}

/** Whose matrices the renderer has sent. A shadow tells the camera that it serves, if it serves only one. */
export interface Viewer {
  readonly camera: Camera | null;
  readonly isShadow: boolean;
  /** In XR, one draw is repeated for several views. */
  readonly hasViews: boolean;
}

export function watchViewers(
  app: AppBase,
  wrappers: Wrappers,
  onChange: (viewer: Viewer) => void,
): void {
  const renderer = rendererOf(app);
  let shadow: { camera: Camera | null } | undefined;
  wrappers.wrap(renderer.shadowRenderer, 'renderFace', (stock) => (light, camera, ...rest) => {
    shadow = { camera };
    try {
      stock(light, camera, ...rest);
    } finally {
      shadow = undefined;
    }
  });
  wrappers.wrap(renderer, 'setCameraUniforms', (stock) => (camera, target) => {
    const views = stock(camera, target);
    onChange({ camera, ...shadow, isShadow: shadow !== undefined, hasViews: Boolean(views) });
    return views;
  });
}

export const flush = (app: AppBase): void => graphicsOf(app).submit();

export interface FrameListener {
  submit(proceed: () => void): void;
  afterCompute(buffers: readonly GPUBuffer[], flush: () => void): void;
  endFrame(): void;
}

export function watchFrames(app: AppBase, wrappers: Wrappers, listener: FrameListener): void {
  const graphics = graphicsOf(app);
  wrappers.wrap(graphics, 'submit', (stock) => () => listener.submit(stock));
  wrappers.wrap(graphics, 'frameEnd', (stock) => () => (stock(), listener.endFrame()));
  wrappers.wrap(graphics, 'computeDispatch', (stock) => (computes, name) => {
    stock(computes, name);
    const values = computes.flatMap(({ parameters }) => [...parameters.values()]);
    const buffers = values.flatMap(({ value }) => value?.impl?.buffer ?? []);
    listener.afterCompute(buffers, () => flush(app));
  });
}

/** A draw of a mesh instance that has a buffer of instances, and no draw commands of the user's. */
export interface Drawing {
  readonly instance: MeshInstance;
  readonly primitive: Primitive;
  readonly isIndexed: boolean;
  readonly count: number;
}

/** Makes the drawing with another mesh's vertices, other instances, and arguments from a buffer. */
export type Redirect = (mesh: Mesh, args: BufferRange, instances: BufferRange) => void;

const SLOT_BYTES = 20;
/** For the stats of the debug and profiler builds. Only the GPU knows. */
const getPrimitiveCount = (): number => 0;

/** Unless `replace` says that it has made a draw, the engine makes it. */
export function watchDrawings(
  app: AppBase,
  wrappers: Wrappers,
  replace: (drawing: Drawing, redirect: Redirect) => boolean,
): void {
  const [graphics, renderer] = [graphicsOf(app), rendererOf(app)];
  let next: MeshInstance | undefined;
  let swap: BufferRange | undefined;
  wrappers.wrap(renderer, 'setMeshInstanceMatrices', (stock) => (instance, withNormals) => {
    next = instance;
    stock(instance, withNormals);
  });
  wrappers.wrap(graphics, 'submitVertexBuffer', (stock) => (vertexBuffer, slot) => {
    if (!swap || slot === 0) return stock(vertexBuffer, slot);
    graphics.bindVertexBuffer(slot, swap.buffer, swap.offset);
    return 1;
  });
  wrappers.wrap(graphics, 'draw', (stock) => (primitive, indexBuffer, count, commands, ...rest) => {
    const [instance, { vertexBuffers }] = [next, graphics];
    next = undefined;
    const isOwn =
      instance &&
      count &&
      !commands &&
      vertexBuffers.length === 2 &&
      vertexBuffers[1] === instanceBufferOf(instance);
    const isReplaced =
      isOwn &&
      replace(
        { instance, primitive, isIndexed: Boolean(indexBuffer), count },
        (mesh, args, instances) => {
          // The engine multiplies this by 20, and WebGPU rounds the product down.
          const slotIndex = (args.offset + 0.5) / SLOT_BYTES;
          const indirect = {
            impl: { storage: { impl: args } },
            slotIndex,
            count: 1,
            getPrimitiveCount,
          };
          [vertexBuffers[0], swap] = [mesh.vertexBuffer, instances];
          stock(...primitiveOf(mesh, instance.renderStyle), count, indirect, true, false);
          swap = undefined;
        },
      );
    if (isReplaced) graphics.clearVertexBuffer();
    else stock(primitive, indexBuffer, count, commands, ...rest);
  });
}

/** A camera's render of one layer, which can be made in several passes. */
export interface LayerRender {
  readonly instances: readonly MeshInstance[];
  readonly depthTexture: GPUTexture;
  render(instances: readonly MeshInstance[]): void;
  /** Ends the pass and submits. The next `render` goes on with the same picture. */
  interrupt(): void;
}

/** Has cameras' passes keep all that they draw, in a depth that can be read. Says if the current one does. */
function keepPictures(graphics: Graphics, wrappers: Wrappers): () => boolean {
  let isKept = false;
  wrappers.wrap(graphics, 'startRenderPass', (stock) => (pass) => {
    const target = pass.renderTarget ?? graphics.backBuffer;
    isKept = 'addLayerRenderStep' in pass && !target.transientColor && !target.transientDepth;
    if (!isKept) return stock(pass);
    if (target !== graphics.backBuffer) graphics.initRenderTarget(target);
    const [{ depthAttachment: depth, renderPassDescriptor }, ops] = [
      target.impl,
      pass.depthStencilOps,
    ];
    const losesNothing = depth?.depthTextureInternal && ops.clearDepth && ops.clearStencil;
    if (losesNothing && !isReadable(depth.depthTexture!)) {
      graphics.deferDestroy(depth.depthTexture!);
      depth.depthTexture = readableTwinOf(graphics.wgpu, depth.depthTexture!);
      renderPassDescriptor.depthStencilAttachment!.view = depth.depthTexture.createView();
    }
    const colorArrayOps = pass.colorArrayOps.map((own) => ({ ...own, store: true }));
    const depthStencilOps = { ...ops, storeDepth: true, storeStencil: true };
    stock(Object.assign(Object.create(pass) as RenderPass, { colorArrayOps, depthStencilOps }));
  });
  return () => isKept;
}

/** The debug groups that are open in the current pass, which cannot end within one. */
function trackMarkers(graphics: Graphics, wrappers: Wrappers): readonly string[] {
  const open: string[] = [];
  if (!graphics.pushMarker) return open;
  wrappers.wrap(graphics, 'pushMarker', (stock) => (name) => {
    if (graphics.passEncoder) open.push(name);
    stock!(name);
  });
  wrappers.wrap(graphics, 'popMarker', (stock) => () => {
    if (graphics.passEncoder) open.pop();
    stock!();
  });
  return open;
}

function resumePass(graphics: Graphics): void {
  const { colorAttachments, depthStencilAttachment } =
    graphics.renderTarget.impl.renderPassDescriptor;
  const stencilLoadOp = depthStencilAttachment!.stencilLoadOp && 'load';
  graphics.passEncoder = graphics.getCommandEncoder().beginRenderPass({
    colorAttachments: Array.from(colorAttachments, (own) => own && { ...own, loadOp: 'load' }),
    depthStencilAttachment: { ...depthStencilAttachment!, depthLoadOp: 'load', stencilLoadOp },
  });
  graphics.setupPassEncoderDefaults();
  graphics.insideRenderPass = true;
}

/** `replace` must render all the instances. */
export function watchLayers(
  app: AppBase,
  wrappers: Wrappers,
  replace: (layer: LayerRender) => void,
): void {
  const [graphics, renderer] = [graphicsOf(app), rendererOf(app)];
  const [isKept, markers] = [keepPictures(graphics, wrappers), trackMarkers(graphics, wrappers)];
  wrappers.wrap(renderer, 'renderForward', (stock) => (camera, target, instances, ...rest) => {
    const [, , onDraw, layer, , format] = rest;
    const depth = graphics.renderTarget.impl.depthAttachment;
    const depthTexture = depth?.multisampledDepthBuffer ?? depth?.depthTexture;
    if (!isKept() || !depthTexture || !layer || onDraw)
      return stock(camera, target, instances, ...rest);
    replace({
      instances,
      depthTexture,
      render(some) {
        if (!graphics.passEncoder) {
          resumePass(graphics);
          for (const name of markers) graphics.passEncoder!.pushDebugGroup(name);
          renderer.setupViewport(camera, target);
          renderer.setupViewUniformBuffers(format, null);
        }
        stock(camera, target, some, ...rest);
      },
      interrupt() {
        for (const _ of markers) graphics.passEncoder!.popDebugGroup();
        graphics.passEncoder!.end();
        [graphics.passEncoder, graphics.insideRenderPass] = [null, false];
        graphics.submit();
      },
    });
  });
}
