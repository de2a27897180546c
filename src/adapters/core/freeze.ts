import type { CameraState } from './camera.js';
import type { Pass } from './engine.js';
import type { Placement } from './instance-store.js';
import { isSameMatrix } from './matrices.js';

/** A view's first frame hides nothing, as it has no depth to test against. */
const SETTLING_FRAMES = 2;

/** Temporal antialiasing shifts the projection for the length of a render, so only its scale is compared. */
const isSameView = (a: CameraState, b: CameraState): boolean =>
  isSameMatrix(a.viewMatrix, b.viewMatrix) &&
  [0, 5].every((at) => Math.abs(a.projectionMatrix[at] / b.projectionMatrix[at] - 1) < 2 ** -20);

/** A camera's part of a frame. */
export interface CameraFrame {
  readonly pass: Pass;
  /** What it drew with occlusion. */
  readonly occluded: WeakSet<Placement>;
}

/** Has every pass of a scene culled as one camera was, so that the cull can be seen from outside. */
export class Freeze {
  readonly #passNow: () => Pass;
  #settledFrames = 0;
  #pass: Pass;

  constructor(passNow: () => Pass) {
    this.#passNow = passNow;
    this.#pass = { ...passNow(), frozen: {} };
  }

  get camera(): object {
    return this.#pass.camera;
  }

  /** Takes each frame that was not frozen, and the last one before the freeze. One of its own view becomes the frozen frame. */
  noteFrame({ pass: { camera, state }, occluded }: CameraFrame, isSettled: boolean): void {
    if (camera !== this.camera || !isSameView(state, this.#pass.state)) return;
    this.#settledFrames += isSettled ? SETTLING_FRAMES : 1;
    this.#pass = { camera, state, frozen: { occluded } };
  }

  /** What to cull for in place of this pass. */
  passFor(pass: Pass): Pass {
    if (pass.frozen) return pass;
    const { camera, state } = this.#pass;
    if (pass.shadow) {
      const shadow = { viewerState: state, margin: pass.shadow.margin };
      return { camera, state: pass.state, shadow };
    }
    const isSettling = this.#settledFrames < SETTLING_FRAMES && pass.camera === camera;
    return isSettling && isSameView(this.#passNow().state, state) ? pass : this.#pass;
  }
}
