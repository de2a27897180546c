// Every use of what three.js does not document. Tested with the revisions in docs/three.md.

import {
  type BufferAttribute,
  type Material,
  type Object3D,
  type RenderTarget,
  REVISION,
  type Scene,
  TSL,
  type WebGPURenderer,
} from 'three/webgpu';
import { CullError } from '../errors.js';

interface Internals {
  readonly isWebGPURenderer?: boolean;
  readonly _callDepth: number;
  readonly _textures?: { get(target: RenderTarget): { depthTexture?: object } };
  readonly backend?: {
    readonly isWebGPUBackend?: boolean;
    readonly device?: GPUDevice;
    get(resource: object): { buffer?: GPUBuffer; texture?: GPUTexture; msaaTexture?: GPUTexture };
  };
}

const open = (renderer: WebGPURenderer): Internals => renderer as unknown as Internals;

function differs(what: string): CullError {
  return new CullError(
    'unsupported',
    `three.js r${REVISION} differs inside from the r188 that CulledMesh was tested with (${what}); use three 0.188`,
  );
}

export function checkRenderer(renderer: WebGPURenderer): void {
  const { isWebGPURenderer, backend, _callDepth } = open(renderer) ?? {};
  if (!isWebGPURenderer || !backend?.isWebGPUBackend) {
    throw new CullError(
      'unsupported',
      "CulledMesh needs a WebGPURenderer that runs on WebGPU; on WebGL, cull with createBoundsService('cpu') and cullSync",
    );
  }
  if (typeof backend.get !== 'function' || typeof _callDepth !== 'number')
    throw differs('its renderer');
  // Before this node, instance matrices were drawn from a private copy of their attribute.
  if (!('referenceAttribute' in TSL)) throw differs('its instancing');
}

/** Call it during a render: only then is the renderer sure to have chosen its back end. */
export function deviceOf(renderer: WebGPURenderer): GPUDevice {
  checkRenderer(renderer);
  const { device } = open(renderer).backend!;
  if (!device) throw differs('its device');
  return device;
}

/** How many renders enclose the present one. A shadow map is rendered inside the main render. */
export function nestingOf(renderer: WebGPURenderer): number {
  return open(renderer)._callDepth;
}

/** Rises with every render, nested ones too. */
export function renderCountOf(renderer: WebGPURenderer): number {
  return renderer.info.calls;
}

/** The buffer that the next draw finds behind an attribute. three.js destroys it with the attribute. */
export function setBuffer(
  renderer: WebGPURenderer,
  attribute: BufferAttribute,
  buffer: GPUBuffer,
): void {
  open(renderer).backend!.get(attribute).buffer = buffer;
}

export function depthTextureOf(renderer: WebGPURenderer, target: RenderTarget): GPUTexture {
  const depth = open(renderer)._textures?.get(target).depthTexture;
  const { msaaTexture, texture = msaaTexture } = depth ? open(renderer).backend!.get(depth) : {};
  if (!texture) throw differs('its render targets');
  return msaaTexture ?? texture;
}

export function isShadowPass(scene: Scene): boolean {
  return (
    (scene.overrideMaterial as { isShadowPassMaterial?: boolean } | null)?.isShadowPassMaterial ===
    true
  );
}

/** Whether three.js draws a material after the opaque ones. */
export function isBlended(material: Material): boolean {
  const {
    transmission = 0,
    transmissionNode,
    backdropNode,
  } = material as { transmission?: number; transmissionNode?: object; backdropNode?: object };
  return material.transparent || transmission > 0 || Boolean(transmissionNode ?? backdropNode);
}

/**
 * Has the renderer treat an object as it does an LOD: it calls `update(camera)` for each camera but
 * those of shadows before it draws anything, and then draws the children instead of the object.
 */
export function drawThroughChildren(object: Object3D): void {
  Object.assign(object, { isLOD: true, autoUpdate: true });
}

/** Has stock materials instance a plain mesh from its `instanceMatrix`, always as a vertex buffer. */
export function drawAsInstanced(mesh: Object3D, instanceMatrix: BufferAttribute): void {
  // A count that would fit a uniform buffer is read from the attribute's array instead.
  Object.assign(instanceMatrix, { count: 2 ** 24 });
  // Velocity reads last frame's matrices from a clone, whose slots would hold other instances.
  instanceMatrix.clone = () => instanceMatrix;
  Object.assign(mesh, { isInstancedMesh: true, instanceMatrix, morphTexture: null });
}
