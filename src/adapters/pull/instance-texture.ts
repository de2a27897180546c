import type { MatrixSource } from '../core/driven-ranges.js';

/** The same number as in instance-texture.wgsl. No device has a lower limit. */
const ROW_TEXELS = 4096;

/** Records whose size allows it take four words a texel. */
export const texelBytesFor = (stride: number): number => (stride % 16 === 0 ? 16 : 4);

/**
 * A copy of an engine's per-instance data, which shaders can read by index. It is a texture because an
 * engine's vertex buffers cannot be bound as storage, and compatibility mode has no storage in the
 * vertex stage at all.
 */
export class InstanceTexture implements MatrixSource {
  readonly resource: GPUTextureView;
  readonly #device: GPUDevice;
  readonly #texture: GPUTexture;
  readonly #texelBytes: number;
  readonly #texels: number;

  static fits({ limits }: GPUDevice, bytes: number, stride: number): boolean {
    return bytes / texelBytesFor(stride) <= ROW_TEXELS * limits.maxTextureDimension2D;
  }

  constructor(device: GPUDevice, bytes: number, stride: number) {
    this.#device = device;
    this.#texelBytes = texelBytesFor(stride);
    this.#texels = Math.floor(bytes / this.#texelBytes);
    const texels = Math.max(this.#texels, 1);
    this.#texture = device.createTexture({
      label: 'webgpu-cull instance data',
      size: [Math.min(texels, ROW_TEXELS), Math.ceil(texels / ROW_TEXELS)],
      format: this.#texelBytes === 16 ? 'rgba32uint' : 'r32uint',
      usage: GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.COPY_DST,
    });
    this.resource = this.#texture.createView();
  }

  /** Copies the rows that hold the bytes from `first` to before `end`. */
  copy(encoder: GPUCommandEncoder, buffer: GPUBuffer, first = 0, end = Infinity): void {
    this.#eachBlock(first, end, (layout, target, size) =>
      encoder.copyBufferToTexture({ buffer, ...layout }, target, size),
    );
  }

  write(data: Float32Array<ArrayBuffer>): void {
    this.#eachBlock(0, Infinity, (layout, target, size) =>
      this.#device.queue.writeTexture(target, data, layout, size),
    );
  }

  destroy(): void {
    this.#texture.destroy();
  }

  /** The whole rows, and then the last one if it is short. */
  #eachBlock(
    first: number,
    end: number,
    send: (
      layout: GPUTexelCopyBufferLayout,
      target: GPUTexelCopyTextureInfo,
      size: number[],
    ) => void,
  ): void {
    const bytesPerRow = ROW_TEXELS * this.#texelBytes;
    const wholeRows = Math.floor(this.#texels / ROW_TEXELS);
    const firstRow = Math.floor(first / bytesPerRow);
    const endRow = Math.ceil(end / bytesPerRow);
    const block = (row: number, width: number, rows: number): void => {
      if (width === 0 || rows <= 0) return;
      const target = { texture: this.#texture, origin: [0, row] };
      send({ offset: row * bytesPerRow, bytesPerRow }, target, [width, rows]);
    };
    block(firstRow, ROW_TEXELS, Math.min(endRow, wholeRows) - firstRow);
    if (endRow > wholeRows) block(wholeRows, this.#texels % ROW_TEXELS, 1);
  }
}
