import { createCuller, mat4 } from 'webgpu-cull';
import type { Culler, Mat4, View } from 'webgpu-cull';
import { type Batch, Renderer, shapes } from '../../test/support/render.js';
import { submitAndWait } from '../harness.js';

export interface Size {
  readonly width: number;
  readonly height: number;
}

export async function cullerOfBoxes(device: GPUDevice, matrices: Float32Array): Promise<Culler> {
  const capacity = matrices.length / 16;
  const culler = await createCuller(device, { capacity, meshes: [shapes.box] });
  culler.setInstances({ matrices });
  return culler;
}

/** A view, and the id buffer that it is drawn to with reversed depth. */
export class DrawnView {
  readonly view: View;
  readonly renderer: Renderer;
  readonly #device: GPUDevice;
  readonly #culler: Culler;
  readonly #projectionMatrix: Mat4;
  readonly #early: Batch;
  readonly #late?: Batch;

  constructor(device: GPUDevice, culler: Culler, size: Size, occlusion: boolean) {
    const { matrixBuffer } = culler;
    this.#device = device;
    this.#culler = culler;
    this.view = culler.createView({ occlusion });
    this.renderer = new Renderer(device, { ...size, reversedDepth: true });
    this.#projectionMatrix = mat4.perspective({
      fovY: Math.PI / 3,
      aspect: size.width / size.height,
      near: 0.5,
      far: 3000,
      depth: 'reversed',
    });
    this.#early = this.renderer.indirect(this.view.draws, { matrixBuffer });
    if (occlusion) this.#late = this.renderer.indirect(this.view.lateDraws, { matrixBuffer });
  }

  recordEarly(encoder: GPUCommandEncoder, viewMatrix: Mat4): void {
    const { view, renderer } = this;
    const projectionMatrix = this.#projectionMatrix;
    renderer.setCamera(mat4.mul(projectionMatrix, viewMatrix));
    this.#culler.cull(encoder, [{ view, viewMatrix, projectionMatrix, depth: 'reversed' }]);
    renderer.pass(encoder, [this.#early]);
  }

  recordLateCull(encoder: GPUCommandEncoder): void {
    this.#culler.cullLate(encoder, [{ view: this.view, depthTexture: this.renderer.depthTexture }]);
  }

  /** Culls and draws a whole frame, and waits for it. */
  draw(viewMatrix: Mat4): Promise<void> {
    return submitAndWait(this.#device, (encoder) => {
      this.recordEarly(encoder, viewMatrix);
      if (!this.#late) return;
      this.recordLateCull(encoder);
      this.renderer.pass(encoder, [this.#late], { load: true });
    });
  }
}
