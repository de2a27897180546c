export const DEPTH_FORMAT = 'depth32float';

/** A canvas, with the depth and multisampled textures that match its size. */
export class Surface {
  private readonly context: GPUCanvasContext;
  private textures?: { depth: GPUTexture; color?: GPUTexture };

  constructor(
    private readonly device: GPUDevice,
    readonly canvas: HTMLCanvasElement,
    private readonly sampleCount: number,
  ) {
    this.context = canvas.getContext('webgpu') as GPUCanvasContext;
    this.context.configure({ device, format: navigator.gpu.getPreferredCanvasFormat() });
  }

  get depth(): GPUTexture {
    return this.allocate().depth;
  }

  resize(width: number, height: number): void {
    const limit = this.device.limits.maxTextureDimension2D;
    const [columns, rows] = [width, height].map((side) =>
      Math.min(limit, Math.max(1, Math.round(side))),
    );
    if (columns === this.canvas.width && rows === this.canvas.height) return;
    this.destroy();
    this.canvas.width = columns;
    this.canvas.height = rows;
  }

  /** Only the last pass of a frame resolves its samples. */
  beginPass(encoder: GPUCommandEncoder, loadOp: GPULoadOp, isLast: boolean): GPURenderPassEncoder {
    const { depth, color } = this.allocate();
    const screen = this.context.getCurrentTexture().createView();
    return encoder.beginRenderPass({
      colorAttachments: [
        {
          view: color?.createView() ?? screen,
          resolveTarget: color && isLast ? screen : undefined,
          loadOp,
          storeOp: 'store',
        },
      ],
      depthStencilAttachment: {
        view: depth.createView(),
        depthClearValue: 0,
        depthLoadOp: loadOp,
        depthStoreOp: 'store',
      },
    });
  }

  destroy(): void {
    this.textures?.depth.destroy();
    this.textures?.color?.destroy();
    this.textures = undefined;
  }

  private allocate(): { depth: GPUTexture; color?: GPUTexture } {
    const { device, canvas, sampleCount } = this;
    const create = (format: GPUTextureFormat): GPUTexture =>
      device.createTexture({
        size: [canvas.width, canvas.height],
        format,
        sampleCount,
        usage: GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.TEXTURE_BINDING,
      });
    this.textures ??= {
      depth: create(DEPTH_FORMAT),
      color: sampleCount > 1 ? create(navigator.gpu.getPreferredCanvasFormat()) : undefined,
    };
    return this.textures;
  }
}
