import source from '../../../shaders/culler/views/forget-lods.wgsl?kernel';
import { writeBytes } from '../../gpu/buffers.js';
import type { Recording } from '../../gpu/recording.js';
import { shaderOf } from '../../gpu/shader.js';
import { spreadThreads } from '../../gpu/windows.js';
import type { Chunk } from '../../gpu/primitives/journal.js';
import type { History } from '../scene/upkeep.js';
import type { ViewState } from './view-state.js';

const { kernels, structs } = shaderOf(source);

/** The LODs that views with hysteresis remember. A new instance must start with none. */
export class LodHistories implements History {
  readonly #views: ReadonlySet<ViewState>;

  constructor(views: ReadonlySet<ViewState>) {
    this.#views = views;
  }

  get isEmpty(): boolean {
    return ![...this.#views].some(({ buffers }) => buffers.lodHistory);
  }

  forgetAll(device: GPUDevice): void {
    for (const { buffers } of this.#views) {
      const history = buffers.lodHistory;
      if (history)
        buffers.allocation.guard(() =>
          writeBytes(device, history.buffer, 0, new Uint8Array(history.size)),
        );
    }
  }

  forget(recording: Recording, ids: readonly Chunk[]): void {
    for (const { indices, count } of ids) {
      const forgetting = recording.params(structs.Forgetting, { count });
      const threads = spreadThreads(count, recording.tuning.light);
      for (const { buffers, failure } of this.#views) {
        const lod_history = buffers.lodHistory;
        if (lod_history && !failure)
          recording.dispatch(kernels.forget_lods, threads, { forgetting, indices, lod_history });
      }
    }
  }
}
