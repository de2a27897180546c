// The LODs that views with hysteresis remember. A new instance must start with none.

import source from '../../../shaders/culler/views/forget-lods.wgsl?kernel';
import { writeBytes } from '../../gpu/buffers.js';
import type { ScatterUpload } from '../../gpu/primitives/scatter-upload.js';
import { trySubmit } from '../../gpu/recording.js';
import { shaderOf } from '../../gpu/shader.js';
import type { UploadArena } from '../../gpu/upload-arena.js';
import { spreadThreads } from '../../gpu/windows.js';
import type { ViewState } from './view-state.js';

const { kernels, structs } = shaderOf(source);

export const forgetLodsKernel = kernels.forget_lods;

export function remembersLods(views: ReadonlySet<ViewState>): boolean {
  return [...views].some(({ buffers }) => buffers.lodHistory);
}

export function forgetAllLods(views: ReadonlySet<ViewState>): void {
  for (const { buffers } of views) {
    const { allocation, lodHistory } = buffers;
    if (!lodHistory) continue;
    const zeros = new Uint8Array(lodHistory.size);
    allocation.guard(() => writeBytes(allocation.device, lodHistory.buffer, 0, zeros));
  }
}

/** It has a submit of its own, so that a view's failed buffer does not take the edits with it. */
export function forgetRemovedLods(
  arena: UploadArena,
  views: ReadonlySet<ViewState>,
  removed: ScatterUpload,
): void {
  if (removed.length === 0) return;
  trySubmit(arena, (recording) => {
    for (const { indices, count } of removed.seal()) {
      const forgetting = recording.params(structs.Forgetting, { count });
      const threads = spreadThreads(count, recording.tuning.light);
      for (const { buffers, failure } of views) {
        const lod_history = buffers.lodHistory;
        if (lod_history && !failure)
          recording.dispatch(kernels.forget_lods, threads, { forgetting, indices, lod_history });
      }
    }
  });
}
