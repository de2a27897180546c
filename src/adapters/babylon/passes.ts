import type { Camera } from '@babylonjs/core/Cameras/camera.js';
import type { WebGPUEngine } from '@babylonjs/core/Engines/webgpuEngine.js';
import type { Matrix } from '@babylonjs/core/Maths/math.vector.js';
import type { Scene } from '@babylonjs/core/scene.js';
import type { Pass } from '../gather/engine.js';
import { isSameViewport, type Sight } from '../core/lens.js';
import { mat4, type Mat4, type Viewport } from '../../index.js';
import { areMatricesSent, jitterOf, lastMatricesOf, viewportOf } from './internals.js';

function widened(projection: Mat4, jitter?: number | null): Mat4 {
  if (!jitter) return projection;
  const scale = 1 / (1 + jitter);
  return mat4.mul(mat4.fromScale({ x: scale, y: scale, z: 1 }), projection);
}

/** How the scene's cameras, mirrors and shadow maps see it. */
export class Passes {
  readonly #scene: Scene;
  readonly #engine: WebGPUEngine;
  #latest?: { pass: Pass; frame: number; updateFlag: number };

  constructor(scene: Scene, engine: WebGPUEngine) {
    this.#scene = scene;
    this.#engine = engine;
  }

  /** The one that is being drawn. */
  current(isShadow: boolean): Pass {
    const [scene, viewport] = [this.#scene, viewportOf(this.#engine)];
    const [camera, { updateFlag }, frame] = [
      scene.activeCamera,
      scene.getTransformMatrix(),
      scene.getFrameId(),
    ];
    if (this.#latest?.updateFlag === updateFlag && this.#latest.frame === frame) {
      const { pass } = this.#latest;
      const isSameUse = pass.camera === camera && isShadow === Boolean(pass.shadow);
      if (isSameUse && isSameViewport(pass.sight.viewport, viewport)) return pass;
    }
    const own = this.#sightOf(scene.getViewMatrix(), scene.getProjectionMatrix(), viewport);
    const sight = {
      viewMatrix: own.viewMatrix,
      projectionMatrix: widened(own.projectionMatrix, camera && jitterOf(scene, camera)),
      depth: own.depth,
      viewport,
      seesAll: !areMatricesSent(scene),
    };
    const served = isShadow && (camera ? this.#sightOfCamera(camera) : sight);
    const shadow = served ? { served, margin: this.#greatestNormalBias() } : undefined;
    const pass = { camera: camera ?? scene, sight, shadow };
    this.#latest = { pass, frame, updateFlag };
    return pass;
  }

  main(): Pass | undefined {
    const camera = this.#scene.activeCameras?.[0] ?? this.#scene.activeCamera;
    return camera ? { camera, sight: this.#sightOfCamera(camera) } : undefined;
  }

  #sightOfCamera(camera: Camera): Sight {
    const [engine, target] = [this.#engine, camera.outputRenderTarget];
    const { width, height } = camera.viewport.toGlobal(
      target?.getRenderWidth() ?? engine.getRenderWidth(true),
      target?.getRenderHeight() ?? engine.getRenderHeight(true),
    );
    const viewport = { width: Math.floor(width), height: Math.floor(height) };
    return this.#sightOf(...lastMatricesOf(camera), viewport);
  }

  #sightOf(view: Matrix, projection: Matrix, viewport: Viewport): Sight {
    const depth = this.#engine.useReverseDepthBuffer ? 'reversed' : 'zero-to-one';
    return { viewMatrix: view.m.slice(), projectionMatrix: projection.m.slice(), depth, viewport };
  }

  #greatestNormalBias(): number {
    const generators = this.#scene.lights.flatMap((light) => [
      ...(light.getShadowGenerators()?.values() ?? []),
    ]);
    return Math.max(
      0,
      ...generators.map((one) => Math.abs((one as { normalBias?: number }).normalBias ?? 0)),
    );
  }
}
