/** The same number as in points.wgsl. */
const SIZE = 256;
const FORMAT = 'r8unorm';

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

  constructor(device: GPUDevice) {
    const label = 'webgpu-cull points';
    const usage = GPUTextureUsage.RENDER_ATTACHMENT;
    this.#texture = device.createTexture({ label, size: [SIZE, SIZE], format: FORMAT, usage });
    this.#view = this.#texture.createView();
  }

  beginPass(encoder: GPUCommandEncoder): GPURenderPassEncoder {
    return encoder.beginRenderPass({
      colorAttachments: [{ view: this.#view, loadOp: 'clear', storeOp: 'discard' }],
    });
  }

  destroy(): void {
    this.#texture.destroy();
  }
}
