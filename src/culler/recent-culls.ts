import type { InstanceBuffers } from './scene/buffers.js';
import type { ViewState } from './views/view-state.js';

export interface CullCall {
  readonly encoder: GPUCommandEncoder;
  readonly views: readonly ViewState[];
}

/**
 * Guesses whether a cull has yet to be submitted, which WebGPU never says. A frame is the culls that
 * the caller makes without yielding. It is over once one of its views comes again in another encoder.
 */
export class RecentCulls {
  #encoder?: GPUCommandEncoder;
  #buffers?: InstanceBuffers;
  #frame = 0;
  readonly #frameOf = new WeakMap<ViewState, number>();
  #hasYielded = true;
  readonly #noteYield = (): void => {
    this.#hasYielded = true;
  };

  note({ encoder, views }: CullCall, buffers: InstanceBuffers): void {
    if (this.#hasYielded) {
      this.#hasYielded = false;
      this.#frame++;
      void Promise.resolve().then(this.#noteYield);
    }
    this.#encoder = encoder;
    this.#buffers = buffers;
    for (const view of views) this.#frameOf.set(view, this.#frame);
  }

  /** `next` is the cull that asks. Without it a query does, which most often begins a frame. */
  mayStillRead(buffers: InstanceBuffers, next?: CullCall): boolean {
    if (buffers !== this.#buffers) return false;
    if (!this.#hasYielded) return true;
    if (!next) return false;
    const comesAgain = next.views.some((view) => this.#frameOf.get(view) === this.#frame);
    return next.encoder === this.#encoder || !comesAgain;
  }
}
