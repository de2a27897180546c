import type { Camera } from '@babylonjs/core/Cameras/camera.js';
import type { WebGPUEngine } from '@babylonjs/core/Engines/webgpuEngine.js';
import type { Matrix } from '@babylonjs/core/Maths/math.vector.js';
import type { Scene } from '@babylonjs/core/scene.js';
import { mat4, type Mat4, type Viewport } from '../../index.js';
import { type CameraState, isSameViewport } from '../core/camera.js';
import type { Pass } from '../core/engine.js';
import { isSameMatrix } from '../core/matrices.js';
import type { Opened } from '../core/member-table.js';
import { type EngineInsides, internals } from './internals.js';
import { generatorsOf, type ShadowMaps } from './shadow-maps.js';

function widened(projection: Mat4, jitter?: number | null): Mat4 {
  if (!jitter) return projection;
  const scale = 1 / (1 + jitter);
  return mat4.mul(mat4.fromScale({ x: scale, y: scale, z: 1 }), projection);
}

/** How the scene's cameras, mirrors and shadow maps see it. */
export class Passes {
  readonly #scene: Scene;
  readonly #sceneInsides: Opened<typeof internals, 'Scene'>;
  readonly #engine: WebGPUEngine;
  readonly #insides: EngineInsides;
  readonly #shadowMaps: ShadowMaps;
  #latest?: { pass: Pass; frame: number; updateFlag: number };

  constructor(scene: Scene, engine: WebGPUEngine, insides: EngineInsides, shadowMaps: ShadowMaps) {
    this.#shadowMaps = shadowMaps;
    this.#scene = scene;
    this.#sceneInsides = internals.open('Scene', scene);
    this.#engine = engine;
    this.#insides = insides;
  }

  /** The one that is being drawn. */
  current(isShadow: boolean): Pass {
    const scene = this.#scene;
    const viewport = this.viewport();
    const camera = scene.activeCamera;
    const { updateFlag } = scene.getTransformMatrix();
    const frame = scene.getFrameId();
    if (this.#latest?.updateFlag === updateFlag && this.#latest.frame === frame) {
      const { pass } = this.#latest;
      const isSameUse = pass.camera === camera && isShadow === Boolean(pass.shadow);
      if (isSameUse && isSameViewport(pass.state.viewport, viewport)) return pass;
    }
    const own = this.#stateOf(scene.getViewMatrix(), scene.getProjectionMatrix(), viewport);
    const state = {
      viewMatrix: own.viewMatrix,
      projectionMatrix: widened(own.projectionMatrix, camera && this.jitterOf(camera)),
      depth: own.depth,
      viewport,
      seesAll: !this.#areMatricesSent(),
    };
    const shadow = isShadow
      ? this.#shadowFor(camera ? this.#lastStateOf(camera) : state)
      : undefined;
    const pass = { camera: camera ?? scene, state, shadow };
    this.#latest = { pass, frame, updateFlag };
    return pass;
  }

  main(): Pass | undefined {
    const { frameGraph, activeCameras, activeCamera } = this.#scene;
    const camera = frameGraph?.findMainCamera() ?? activeCameras?.[0] ?? activeCamera;
    return camera ? { camera, state: this.#lastStateOf(camera) } : undefined;
  }

  of(camera: Camera): Pass {
    // They bring what the camera has stored up to date.
    camera.getViewMatrix();
    camera.getProjectionMatrix();
    return { camera, state: this.#lastStateOf(camera) };
  }

  /** What the engine gives `setViewport`. */
  viewport(): Viewport {
    const { _viewportCached: given, _currentRenderTarget: target } = this.#insides;
    const width = Math.floor(given.z);
    const height = Math.floor(given.w);
    const fromBottom = Math.floor(given.y);
    const y = target ? fromBottom : this.#engine.getRenderHeight(true) - fromBottom - height;
    return { x: Math.floor(given.x), y, width, height };
  }

  /** How far temporal antialiasing shifts vertices in clip space. Nothing if it is off. */
  jitterOf(camera: Camera): number | undefined {
    if (!this.#sceneInsides._taaMaterialManager?.isEnabled) return undefined;
    const { x, y } = this.#sceneInsides._getTaaJitter(camera);
    return Math.max(Math.abs(x), Math.abs(y));
  }

  /** Whether the scene's view and projection are still those that it has sent to shaders. */
  #areMatricesSent(): boolean {
    const scene = this.#scene;
    const view = scene.getViewMatrix();
    const projection = scene.getProjectionMatrix();
    const { _viewUpdateFlag, _projectionUpdateFlag } = this.#sceneInsides;
    if (view.updateFlag === _viewUpdateFlag && projection.updateFlag === _projectionUpdateFlag)
      return true;
    // A render target clears the flags. Shaders read the product from the scene, or from the start of its uniforms.
    const product = view.multiply(projection);
    return (
      product.equals(scene.getTransformMatrix()) &&
      isSameMatrix(Float32Array.from(product.m), scene.getSceneUniformBuffer().getData())
    );
  }

  /** The camera's getters would use up `hasMoved`, and take the shape of whatever target is bound. */
  #lastStateOf(camera: Camera): CameraState {
    const target = camera.outputRenderTarget;
    const { width, height } = camera.viewport.toGlobal(
      target?.getRenderWidth() ?? this.#engine.getRenderWidth(true),
      target?.getRenderHeight() ?? this.#engine.getRenderHeight(true),
    );
    const viewport = { width: Math.floor(width), height: Math.floor(height) };
    const { _computedViewMatrix, _projectionMatrix } = internals.open('Camera', camera);
    return this.#stateOf(_computedViewMatrix, _projectionMatrix, viewport);
  }

  #stateOf(view: Matrix, projection: Matrix, viewport: Viewport): CameraState {
    const depth = this.#engine.useReverseDepthBuffer ? 'reversed' : 'zero-to-one';
    return { viewMatrix: view.m.slice(), projectionMatrix: projection.m.slice(), depth, viewport };
  }

  #shadowFor(viewerState: CameraState): Pass['shadow'] {
    const biases = generatorsOf(this.#scene).map(({ normalBias }) => Math.abs(normalBias) || 0);
    const lookUp = this.#shadowMaps.claim(this.#insides._currentRenderTarget);
    return { viewerState, margin: Math.max(0, ...biases), lookUp };
  }
}
