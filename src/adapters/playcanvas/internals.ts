// Every member of PlayCanvas that the adapter touches and its documentation does not have.

import type {
  BlendState,
  Camera,
  CameraComponent,
  DepthState,
  GraphNode,
  IndexBuffer,
  Mat4,
  Mesh,
  MeshInstance,
  RenderTarget,
  Vec4,
  VertexBuffer,
} from 'playcanvas';
import { member, MemberTable, nullable, type Opened } from '../core/member-table.js';

export type Primitive = Mesh['primitive'][number];

type Draw = (
  primitive: Primitive,
  indexBuffer?: IndexBuffer | null,
  count?: number,
  commands?: object,
  first?: boolean,
  last?: boolean,
  firstInstance?: number,
) => void;

type RenderForward = (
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
) => void;

export const internals = /* @__PURE__ */ new MemberTable('PlayCanvas', '2.24', {
  App: { renderer: member<object>() },
  Device: {
    wgpu: member<GPUDevice>(),
    vertexBuffers: member<VertexBuffer[]>(),
    blendState: member<BlendState>(),
    depthState: member<DepthState>(),
    stencilEnabled: member<boolean>(),
    renderTarget: nullable<object | null>(),
    backBuffer: member<object>(),
    vx: member<number>(),
    vy: member<number>(),
    vw: member<number>(),
    vh: member<number>(),
    insideRenderPass: member<boolean>(),
    draw: member<Draw>(),
    submitVertexBuffer: member<(vertexBuffer: VertexBuffer, slot: number) => number>(),
    bindVertexBuffer: member<(slot: number, buffer: GPUBuffer, offset: number) => void>(),
    clearVertexBuffer: member<() => void>(),
    startRenderPass: member<(pass: object) => void>(),
    initRenderTarget: member<(target: object) => void>(),
    setupPassEncoderDefaults: member<() => void>(),
    getCommandEncoder: member<() => GPUCommandEncoder>(),
    deferDestroy: member<(resource: GPUTexture) => void>(),
    submit: member<() => void>(),
    frameEnd: member<() => void>(),
  },
  /** The device has these only once it has drawn. */
  DeviceInPass: { passEncoder: nullable<GPURenderPassEncoder | null>() },
  DeviceInDraw: { shader: member<object>() },
  /** In the debug build alone. */
  DebugDevice: { pushMarker: member<(name: string) => void>(), popMarker: member<() => void>() },
  Renderer: {
    viewId: member<{ getValue(): Float32Array }>(),
    projId: member<{ getValue(): Float32Array }>(),
    shadowRenderer: member<object>(),
    setCameraUniforms: member<(camera: Camera, target: RenderTarget | null) => unknown[] | null>(),
    setMeshInstanceMatrices: member<(instance: MeshInstance, withNormals?: boolean) => void>(),
    setupViewport: member<(camera: Camera, target: RenderTarget | null) => void>(),
    setupViewUniformBuffers: member<(format: unknown, views: null) => void>(),
    renderForward: member<RenderForward>(),
  },
  ShadowRenderer: {
    renderFace: member<(light: unknown, camera: Camera | null, ...rest: unknown[]) => void>(),
  },
  Light: {
    type: member<number>(),
    shadowType: member<number>(),
    normalOffsetBias: member<number>(),
    shadowUpdateMode: member<number>(),
    shadowUpdateOverrides: nullable<number[] | null>(),
  },
  Composition: {
    cameras: member<readonly CameraComponent[]>(),
    layerList: member<readonly object[]>(),
  },
  Layer: {
    meshInstances: member<readonly MeshInstance[]>(),
    shadowCasters: member<readonly MeshInstance[]>(),
  },
  CameraComponent: { camera: member<Camera>() },
  Camera: {
    node: member<GraphNode>(),
    projectionMatrix: member<Mat4>(),
    rect: member<Vec4>(),
    renderTarget: nullable<RenderTarget | null>(),
    layers: member<readonly number[]>(),
  },
  MeshInstance: {
    instancingData: nullable<object | null>(),
    stencilFront: nullable<object | null>(),
    stencilBack: nullable<object | null>(),
  },
  InstancingData: { vertexBuffer: nullable<VertexBuffer | null>() },
  Mesh: { prepareRenderState: member<(style: number) => void>() },
  Buffer: { impl: member<object>() },
  BufferImpl: { buffer: nullable<GPUBuffer | null>() },
  VertexFormat: {
    elements: member<readonly object[]>(),
    interleaved: member<boolean>(),
    size: member<number>(),
  },
  VertexElement: {
    name: member<string>(),
    offset: member<number>(),
    stride: member<number>(),
    dataType: member<number>(),
    numComponents: member<number>(),
    normalize: nullable<boolean>(),
  },
  Shader: { definition: member<object>() },
  /** Its text, with the chunks and conditions resolved. */
  ShaderDefinition: { vshader: member<string>(), fshader: member<string>() },
  /** The semantic of each attribute, if it has any. */
  ShaderInputs: { attributes: member<Record<string, string>>() },
  Compute: { parameters: member<Map<string, unknown>>() },
  /** A camera's pass. */
  ForwardPass: { addLayerRenderStep: member<unknown>(), layerRenderSteps: member<unknown>() },
  RenderPass: {
    colorArrayOps: member<readonly { store: boolean }[]>(),
    depthStencilOps: member<object>(),
  },
  DepthStencilOps: {
    clearDepth: nullable<boolean>(),
    clearStencil: nullable<boolean>(),
    storeDepth: nullable<boolean>(),
    storeStencil: nullable<boolean>(),
  },
  RenderTarget: { impl: member<object>() },
  RenderTargetImpl: {
    renderPassDescriptor: member<GPURenderPassDescriptor>(),
    depthAttachment: nullable<object | null>(),
  },
  DepthAttachment: {
    depthTexture: nullable<GPUTexture | null>(),
    depthTextureInternal: member<boolean>(),
    multisampledDepthBuffer: nullable<GPUTexture | null>(),
  },
});

export type Inside<Kind extends string> = Opened<typeof internals, Kind>;
