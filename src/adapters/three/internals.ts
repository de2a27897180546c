// Every member of three.js that the adapter touches and its documentation does not have.

import type {
  Box3,
  BufferAttribute,
  BufferGeometry,
  Camera,
  DataTexture,
  InterleavedBuffer,
  Material,
  Matrix4,
  Node,
  NodeFrame,
  LightsNode,
  Object3D,
  Texture,
  Vector4,
} from 'three/webgpu';
import { member, MemberTable, nullable, type Opened } from '../core/member-table.js';
import type { DrawEncoder } from '../pull/pulling-pipeline.js';

/** What three.js keeps a `GPUBuffer` for. */
export type Uploaded = BufferAttribute | InterleavedBuffer;

/** The arguments of the back end's `_draw`. */
export type DrawArguments = readonly [
  renderObject: object,
  info: object,
  passData: object,
  pipeline: GPURenderPipeline,
  bindings: unknown,
  vertexBuffers: readonly Uploaded[],
  drawParameters: object,
  encoder: DrawEncoder,
  passState: object,
  cameraSlot?: number,
];

type PushRenderItem = (
  list: object,
  object: Object3D,
  geometry: BufferGeometry,
  material: Material,
  groupOrder: number,
  z: number,
  group: object | null,
  clipping: unknown,
) => void;

type Project = (
  object: Object3D,
  camera: Camera,
  groupOrder: number,
  list: object,
  clipping: unknown,
) => void;

type UpdateDrawParameters = (
  camera: Camera,
  geometry: BufferGeometry,
  material: Material,
  format: string,
  texture?: DataTexture,
) => void;

export const internals = /* @__PURE__ */ new MemberTable('three.js', 'r187 or r188', {
  /** These are documented, but as an experiment. */
  DrawingPipeline: {
    begin: member<(camera: Camera, context: object) => void>(),
    beginRenderList: member<(list: object) => void>(),
    project: member<Project>(),
    pushRenderItem: member<PushRenderItem>(),
  },
  /** Unlike `render`, no reference that was taken earlier gets round it. */
  Renderer: { _renderScene: member<(scene: Object3D, ...rest: unknown[]) => unknown>() },
  Library: { getMaterialNodeClass: member<(type: string) => { prototype: object } | null>() },
  Backend: {
    device: member<GPUDevice>(),
    pipelineUtils: member<object>(),
    get: member<(resource: object) => object>(),
    createRenderPipeline:
      member<(renderObject: object, promises: Promise<unknown>[] | null) => void>(),
    _draw: member<(...args: DrawArguments) => void>(),
    createNodeBuilder: member<(object: Object3D | null, renderer: object) => object>(),
    _resetRenderContextData: member<(passData: object) => void>(),
    createAttribute: member<(attribute: Uploaded) => void>(),
    updateAttribute: member<(attribute: Uploaded) => void>(),
    updateTexture: member<(texture: Texture, options: object) => void>(),
    updateViewport: member<(context: object) => void>(),
    updateScissor: member<(context: object) => void>(),
    copyFramebufferToTexture: member<(texture: object, context: object, area: Vector4) => void>(),
    finishRender: member<(context: object) => void>(),
  },
  PipelineUtils: {
    backend: member<object>(),
    createRenderPipeline: member<(renderObject: object, promises: null) => void>(),
  },
  RenderContext: {
    clippingContext: member<object>(),
    viewportValue: member<Vector4>(),
    viewport: member<boolean>(),
    scissor: nullable<boolean>(),
    depth: nullable<boolean>(),
    stencil: nullable<boolean>(),
    depthTexture: nullable<object | null>(),
    activeMipmapLevel: member<number>(),
    occlusionQueryCount: member<number>(),
  },
  ClippingContext: { shadowPass: member<boolean>() },
  Viewport: { minDepth: member<number>(), maxDepth: member<number>() },
  RenderObject: {
    object: member<Object3D>(),
    material: member<Material>(),
    context: member<object>(),
    pipeline: member<object>(),
    getIndex: member<() => BufferAttribute | null>(),
    getMonitor: member<() => object>(),
  },
  RenderList: { lightsNode: member<LightsNode>() },
  NodeBuilder: {
    scene: nullable<Object3D | null>(),
    camera: nullable<Camera | null>(),
    material: nullable<Material | null>(),
    renderer: member<object>(),
    object: member<Object3D>(),
    geometry: member<BufferGeometry>(),
    /** One for each built shader. */
    observer: nullable<object | null>(),
    vertexShader: nullable<string | null>(),
    updateNodes: member<Node[]>(),
    updateBeforeNodes: member<Node[]>(),
    updateAfterNodes: member<Node[]>(),
    addContext: member<(context: unknown) => void>(),
    build: member<() => unknown>(),
  },
  /** Gives the one node that all built-in materials read that colour through. */
  MaterialNode: { getColor: member<(name: string) => Node>() },
  VelocityNode: { previousModelWorldMatrix: member<Node & { value: Matrix4 }>() },
  ShadowNode: {
    updateBefore: member<(frame: NodeFrame) => unknown>(),
    updateShadow: member<(frame: NodeFrame) => void>(),
  },
  RenderPipeline: { vertexProgram: member<object>() },
  ProgrammableStage: { code: member<string>() },
  DrawParameters: { vertexCount: member<number>(), firstVertex: member<number>() },
  /** What the back end keeps for a render context. */
  PassData: {
    encoder: member<GPUCommandEncoder>(),
    descriptor: member<GPURenderPassDescriptor>(),
    currentPass: nullable<GPURenderPassEncoder | null>(),
    currentSets: member<object>(),
  },
  /** What it believes to be set in a pass. */
  PassState: {
    attributes: member<Record<number, unknown>>(),
    bindingGroups: member<unknown[]>(),
    index: nullable<unknown>(),
  },
  AttributeData: { buffer: member<GPUBuffer>() },
  TextureData: { texture: member<GPUTexture>() },
  EventDispatcher: { _listeners: member<object>() },
  BatchedMesh: {
    _instanceInfo: member<readonly object[]>(),
    _geometryInfo: member<readonly object[]>(),
    _matricesTexture: member<DataTexture>(),
    /** For each draw, its instance. */
    _indirectTexture: member<DataTexture>(),
    /** Set by every edit but those of matrices and colours. */
    _visibilityChanged: member<boolean>(),
    _mergedDrawCount: member<number>(),
    /** Culls and sorts on the CPU, and fills the texture. */
    _updateDrawParameters: member<UpdateDrawParameters>(),
  },
  BatchedInstance: {
    active: member<boolean>(),
    visible: nullable<boolean>(),
    geometryIndex: member<number>(),
  },
  BatchedGeometry: { active: member<boolean>(), boundingBox: nullable<Box3 | null>() },
});

export type Inside<Kind extends string> = Opened<typeof internals, Kind>;
