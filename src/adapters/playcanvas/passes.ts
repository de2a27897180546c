import type { Camera, CameraComponent } from 'playcanvas';
import { mat4, type Viewport } from '../../index.js';
import type { CameraState } from '../core/camera.js';
import type { Pass } from '../core/engine.js';
import type { Hookup } from './hookup.js';
import { internals } from './internals.js';
import { ShadowMaps } from './shadow-maps.js';

/** Whose matrices the renderer has sent. A shadow tells the camera that it serves, if it serves only one. */
interface Viewer {
  readonly camera: Camera | null;
  /** Set for a shadow. */
  readonly light?: unknown;
  /** Made at its first draw. */
  pass?: Pass;
}

/** How the application's cameras and shadow maps see its scene. */
export class Passes {
  readonly #hookup: Hookup;
  readonly #shadowMaps: ShadowMaps;
  #viewer?: Viewer;

  constructor(hookup: Hookup) {
    this.#hookup = hookup;
    this.#shadowMaps = new ShadowMaps(hookup);
    const { renderer, patches } = hookup;
    const shadowRenderer = internals.open('ShadowRenderer', renderer.shadowRenderer);
    let shadow: Viewer | undefined;
    patches.wrap(shadowRenderer, 'renderFace', (stock) => (light, camera, ...rest) => {
      shadow = { camera, light };
      try {
        stock(light, camera, ...rest);
      } finally {
        shadow = undefined;
      }
    });
    patches.wrap(renderer, 'setCameraUniforms', (stock) => (camera, target) => {
      const xrViews = stock(camera, target);
      // In XR, one draw is repeated for several views.
      this.#viewer = xrViews ? undefined : { camera, ...shadow };
      return xrViews;
    });
  }

  /** The one that is being drawn, if it can be culled for. */
  current(): Pass | undefined {
    const viewer = this.#viewer;
    if (viewer) viewer.pass ??= this.#passOf(viewer);
    return viewer?.pass;
  }

  main(): Pass | undefined {
    const camera = this.#mainCamera();
    return camera && { camera, state: this.#stateOf(camera) };
  }

  of(component: CameraComponent): Pass {
    const { camera } = internals.open('CameraComponent', component);
    return { camera, state: this.#stateOf(camera) };
  }

  /** What the device has given `setViewport`. */
  viewport(): Viewport {
    const { vx: x, vy: y, vw: width, vh: height } = this.#hookup.device;
    return { x, y, width, height };
  }

  /** The shadows of local lights take their LODs from the main camera. */
  #passOf(viewer: Viewer): Pass {
    const { app, renderer } = this.#hookup;
    // What shaders have now: with depth from 0 to 1, and any flip or jitter.
    const state = {
      viewMatrix: renderer.viewId.getValue().slice(),
      projectionMatrix: renderer.projId.getValue().slice(),
      viewport: this.viewport(),
    };
    const camera = viewer.camera ?? this.#mainCamera();
    if (!viewer.light) return { camera: camera ?? app, state };
    const viewerState = camera ? this.#stateOf(camera) : state;
    const lookUp = this.#shadowMaps.claim(viewer.light, viewer.camera);
    return { camera: camera ?? app, state, shadow: { viewerState, margin: 0, lookUp } };
  }

  /** The first that draws to the canvas, or else the first. */
  #mainCamera(): Camera | undefined {
    const { cameras } = internals.open('Composition', this.#hookup.app.scene.layers);
    const component = cameras.find(({ renderTarget }) => !renderTarget) ?? cameras.at(0);
    return component && internals.open('CameraComponent', component).camera;
  }

  #stateOf(camera: Camera): CameraState {
    const { node, projectionMatrix, rect, renderTarget } = internals.open('Camera', camera);
    const { width, height } = renderTarget ?? this.#hookup.app.graphicsDevice;
    // The renderer ignores the scale of a camera's entity.
    const pose = mat4.compose(node.getPosition(), node.getRotation(), { x: 1, y: 1, z: 1 });
    return {
      viewMatrix: mat4.invert(pose),
      projectionMatrix: projectionMatrix.data.slice(),
      depth: 'minus-one-to-one',
      viewport: { width: Math.floor(rect.z * width), height: Math.floor(rect.w * height) },
    };
  }
}
