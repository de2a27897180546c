// Every member of Babylon.js that the adapter touches and its documentation does not have.

import type { VertexBuffer } from '@babylonjs/core/Buffers/buffer.js';
import type { DataBuffer } from '@babylonjs/core/Buffers/dataBuffer.js';
import type { Camera } from '@babylonjs/core/Cameras/camera.js';
import type { RenderTargetWrapper } from '@babylonjs/core/Engines/renderTargetWrapper.js';
import type { Effect } from '@babylonjs/core/Materials/effect.js';
import type { MaterialPluginBase } from '@babylonjs/core/Materials/materialPluginBase.js';
import type { Matrix, Vector2 } from '@babylonjs/core/Maths/math.vector.js';
import type { SubMesh } from '@babylonjs/core/Meshes/subMesh.js';
import { member, MemberTable, nullable, type Opened } from '../core/member-table.js';

/** What a draw needs of a `DataBuffer`. */
export interface WrappedBuffer {
  readonly underlyingResource: GPUBuffer;
}

/** What a draw needs of a `VertexBuffer`. */
export type VertexSlot = VertexBuffer | { effectiveBuffer: WrappedBuffer; byteOffset: number };

export const internals = /* @__PURE__ */ new MemberTable('Babylon.js', '9.37', {
  Engine: {
    _device: member<GPUDevice>(),
    flushFramebuffer: member<(isEndOfFrame?: boolean) => void>(),
    _cacheRenderPipeline: member<object>(),
    _viewportCached: member<{ x: number; y: number; z: number; w: number }>(),
    _currentRenderTarget: nullable<RenderTargetWrapper | null>(),
    _depthTexture: member<GPUTexture>(),
    _textureHelper: member<object>(),
    _mainRenderPassWrapper: member<object>(),
    _startMainRenderPass:
      member<(clears: boolean, color: unknown, depth?: boolean, stencil?: boolean) => void>(),
  },
  /** The engine has these only once it has drawn. */
  EngineInDraw: {
    _currentEffect: nullable<Effect | null>(),
    _currentVertexBuffers: member<Record<string, VertexBuffer>>(),
    _currentIndexBuffer: nullable<DataBuffer | null>(),
    _currentMaterialContext: member<object>(),
    _currentDrawContext: member<object>(),
  },
  MaterialContext: { useVertexPulling: nullable<boolean>() },
  DrawContext: {
    _externalIndirectDrawBuffer: nullable<WrappedBuffer | null>(),
    _enableIndirectDrawInCompatMode: member<boolean>(),
    _setExternalIndirectDraw: member<(buffer: WrappedBuffer | null, offset: number) => void>(),
  },
  PipelineCache: {
    vertexBuffers: member<VertexSlot[]>(),
    _setVertexState: member<(effect: Effect) => void>(),
  },
  TextureHelper: { releaseTexture: member<(texture: GPUTexture) => void>() },
  RenderPassWrapper: { renderPassDescriptor: member<GPURenderPassDescriptor>() },
  RenderTarget: { _disableEngineYFlip: member<boolean>() },
  InternalTexture: { _hardwareTexture: nullable<object | null>() },
  HardwareTexture: {
    underlyingResource: nullable<GPUTexture | null>(),
    getMSAATexture: member<(samples: number) => GPUTexture | null>(),
  },
  ComputeBinding: { type: member<number>(), object: nullable<unknown>() },
  Scene: {
    _viewUpdateFlag: member<number>(),
    _projectionUpdateFlag: member<number>(),
    _taaMaterialManager: nullable<{ readonly isEnabled: boolean } | null>(),
    _getTaaJitter: member<(camera: Camera) => Vector2>(),
  },
  Camera: { _computedViewMatrix: member<Matrix>(), _projectionMatrix: member<Matrix>() },
  Mesh: {
    _renderWithThinInstances:
      member<(subMesh: SubMesh, fillMode: number, effect: Effect, engine: unknown) => void>(),
    _bind:
      member<(subMesh: SubMesh, effect: Effect, fillMode: number, instanced: boolean) => void>(),
    _draw: member<(subMesh: SubMesh, fillMode: number, instanceCount: number) => void>(),
    _runsCodeOnDraw: member<() => boolean>(),
  },
  PluginManager: { _activePlugins: member<readonly MaterialPluginBase[]>() },
  RenderingGroup: {
    _alphaTestSubMeshes: member<{ readonly length: number }>(),
    _depthOnlySubMeshes: member<object>(),
    _renderOpaque: member<(subMeshes: object) => void>(),
    _renderAlphaTest: member<(subMeshes: object) => void>(),
  },
});

export type EngineInsides = Opened<typeof internals, 'Engine'>;
