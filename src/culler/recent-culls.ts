import type { InstanceBuffers } from './scene/buffers.js';
import type { ViewState } from './views/view-state.js';

export interface CullCall {
  readonly encoder: GPUCommandEncoder;
  readonly views: readonly ViewState[];
}

/** A loop that submits and never yields would otherwise copy the scene in every round. */
const MOST_FORKS = 2;

/**
 * Guesses whether a cull has yet to be submitted, which WebGPU never says. A frame is the culls that
 * the caller makes without yielding. It is over once one of its views comes again in another encoder.
 */
export class RecentCulls {
  #encoder?: GPUCommandEncoder;
  #buffers?: InstanceBuffers;
  #frame = 0;
  /** Those of this frame that were for another encoder. */
  #forks = 0;
  readonly #frameOf = new WeakMap<ViewState, number>();
  #hasYielded = true;
  readonly #noteYield = (): void => {
    this.#hasYielded = true;
    this.#forks = 0;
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

  /** Says whether to fork. `next` is the cull that asks. Without it a query does, which most often begins a frame. */
  claimFork(buffers: InstanceBuffers, next?: CullCall): boolean {
    if (!this.#mayStillRead(buffers, next)) return false;
    if (next?.encoder === this.#encoder) return true;
    this.#forks++;
    return this.#forks <= MOST_FORKS;
  }

  #mayStillRead(buffers: InstanceBuffers, next?: CullCall): boolean {
    if (buffers !== this.#buffers) return false;
    if (!this.#hasYielded) return true;
    if (!next) return false;
    const comesAgain = next.views.some((view) => this.#frameOf.get(view) === this.#frame);
    return next.encoder === this.#encoder || !comesAgain;
  }
}
