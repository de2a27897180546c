import type { Draw } from '../types.js';
import type { ViewState } from '../views/view-state.js';
import { CullerView, type ViewOwner } from '../views/view.js';
import type { MergeLayout } from './layout.js';
import type { MergedOutput } from './output.js';

/** A view whose merged meshes have index buffers. */
export class MergingView extends CullerView {
  readonly #output: MergedOutput;
  readonly #layout: () => MergeLayout;

  constructor(state: ViewState, owner: ViewOwner, output: MergedOutput, layout: () => MergeLayout) {
    super(state, owner);
    this.#output = output;
    this.#layout = layout;
  }

  override get draws(): readonly Draw[] {
    return this.#current.draws;
  }

  override get lateDraws(): readonly Draw[] {
    return this.#current.lateDraws ?? super.lateDraws;
  }

  override get drawsVersion(): number {
    this.#output.follow(this.#layout());
    return super.drawsVersion;
  }

  override destroy(): void {
    // Reading them later would make buffers that nothing frees.
    this.#output.layOut();
    super.destroy();
  }

  get #current(): MergedOutput {
    this.#output.follow(this.#layout());
    return this.#output;
  }
}
