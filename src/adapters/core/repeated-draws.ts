import type { BufferRange, Draw } from '../../index.js';

interface Copies {
  readonly device: GPUDevice;
  readonly buffers: GPUBuffer[];
  /** How often the original or a copy has been handed out. */
  uses: number;
}

/** The culler gives a draw a whole buffer only on WebKit. */
const isAlone = ({ buffer, offset, size }: BufferRange): boolean =>
  offset === 0 && size === buffer.size;

/**
 * An engine may make one draw several times in a pass: for each side of a material, a depth prepass or an
 * outline. WebKit must not see one arguments buffer twice in a pass, so there each repeat reads a copy.
 */
export class RepeatedDraws {
  readonly #byOriginal = new Map<GPUBuffer, Copies>();

  /** The draws to make in place of these. They are right once `recordCopies` has run. */
  take(device: GPUDevice, draws: readonly Draw[]): readonly Draw[] {
    if (draws.length === 0 || !isAlone(draws[0].args)) return draws;
    return draws.map((draw) => {
      const buffer = this.#nextBuffer(device, draw.args.buffer);
      return buffer === draw.args.buffer ? draw : { ...draw, args: { ...draw.args, buffer } };
    });
  }

  /** Hands out the same buffers again. */
  rewind(): void {
    for (const copies of this.#byOriginal.values()) copies.uses = 0;
  }

  /** It must follow the cull. */
  recordCopies(encoder: GPUCommandEncoder): void {
    for (const [original, { buffers }] of this.#byOriginal)
      for (const buffer of buffers) encoder.copyBufferToBuffer(original, 0, buffer, 0, buffer.size);
  }

  /** The same in a submit of its own, if there are any. */
  submitCopies(): void {
    for (const { device, buffers } of this.#byOriginal.values()) {
      if (buffers.length === 0) continue;
      const encoder = device.createCommandEncoder({ label: 'webgpu-cull' });
      this.recordCopies(encoder);
      device.queue.submit([encoder.finish()]);
      return;
    }
  }

  /** Call it once the draws are submitted. */
  destroy(): void {
    for (const { buffers } of this.#byOriginal.values())
      for (const buffer of buffers) buffer.destroy();
    this.#byOriginal.clear();
  }

  #nextBuffer(device: GPUDevice, original: GPUBuffer): GPUBuffer {
    const copies = this.#byOriginal.get(original) ?? { device, buffers: [], uses: 0 };
    this.#byOriginal.set(original, copies);
    const repeat = copies.uses++;
    if (repeat === 0) return original;
    const { size, usage } = original;
    copies.buffers[repeat - 1] ??= device.createBuffer({
      label: 'webgpu-cull repeated draw',
      size,
      usage,
    });
    return copies.buffers[repeat - 1];
  }
}
