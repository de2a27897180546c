import type { InstanceBuffers } from './scene/buffers.js';

/**
 * Guesses whether a cull has yet to be submitted, which WebGPU never says. One surely has if its
 * encoder comes again, and may well have if the caller has not yielded since.
 */
export class RecentCulls {
  #encoder?: GPUCommandEncoder;
  #buffers?: InstanceBuffers;
  #hasYielded = true;
  readonly #noteYield = (): void => {
    this.#hasYielded = true;
  };

  note(encoder: GPUCommandEncoder, buffers: InstanceBuffers): void {
    this.#encoder = encoder;
    this.#buffers = buffers;
    if (this.#hasYielded) void Promise.resolve().then(this.#noteYield);
    this.#hasYielded = false;
  }

  /** `encoder` is that of the call which asks, if it has one. */
  mayStillRead(buffers: InstanceBuffers, encoder?: GPUCommandEncoder): boolean {
    return buffers === this.#buffers && (!this.#hasYielded || encoder === this.#encoder);
  }
}
