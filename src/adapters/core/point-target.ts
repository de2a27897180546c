/** The same number as in points.wgsl. */
const SIZE = 256;
const FORMAT = 'r8unorm';
/**
 * A tiling GPU holds all the varyings of a pass, and older Mali GPUs lose the device past 180 MB.
 * At the 84 bytes of the largest points, this is 22 MB.
 */
const PASS_POINTS = 2 ** 18;

/** A pipeline whose points write to storage. Only a draw can read a buffer that is for vertices alone. */
export function createPointPipeline(
  device: GPUDevice,
  label: string,
  vertex: GPUVertexState,
): GPURenderPipeline {
  return device.createRenderPipeline({
    label,
    layout: 'auto',
    vertex,
    primitive: { topology: 'point-list' },
    fragment: { module: vertex.module, targets: [{ format: FORMAT, writeMask: 0 }] },
  });
}

/** What such a pipeline draws to. */
export class PointTarget {
  readonly #texture: GPUTexture;
  readonly #view: GPUTextureView;
  #pass?: GPURenderPassEncoder;
  #room = 0;

  constructor(device: GPUDevice) {
    const label = 'webgpu-cull points';
    const usage = GPUTextureUsage.RENDER_ATTACHMENT;
    this.#texture = device.createTexture({ label, size: [SIZE, SIZE], format: FORMAT, usage });
    this.#view = this.#texture.createView();
  }

  /** Gives a pass, and how many of these points to draw in it. It may be a new one, with nothing set. `end` must follow. */
  passFor(
    encoder: GPUCommandEncoder,
    points: number,
  ): [pass: GPURenderPassEncoder, points: number] {
    if (this.#room === 0) this.end();
    if (!this.#pass) this.#room = PASS_POINTS;
    this.#pass ??= encoder.beginRenderPass({
      colorAttachments: [{ view: this.#view, loadOp: 'clear', storeOp: 'discard' }],
    });
    const taken = Math.min(points, this.#room);
    this.#room -= taken;
    return [this.#pass, taken];
  }

  end(): void {
    this.#pass?.end();
    this.#pass = undefined;
  }

  destroy(): void {
    this.#texture.destroy();
  }
}
