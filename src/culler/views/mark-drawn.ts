import source from '../../../shaders/culler/views/mark-drawn.wgsl?kernel';
import type { BufferSlice } from '../../gpu/buffers.js';
import type { Recording } from '../../gpu/recording.js';
import { shaderOf } from '../../gpu/shader.js';
import { spreadThreads } from '../../gpu/windows.js';
import { recordScan, scanStride } from '../../gpu/primitives/scan.js';
import type { DrawList } from './draw-list.js';
import type { ViewBuffers } from './view-buffers.js';

const { kernels, structs } = shaderOf(source);

const MARKED_A_THREAD = 64;

/** Sets the bit of every id that the last cull to run has put in a list. */
export function recordMarks(
  recording: Recording,
  { sizes, totals }: ViewBuffers,
  { layout, resources: list }: DrawList,
  bits: BufferSlice,
): void {
  const { runLength, runCount: rows, binCount, entryBytes } = layout;
  if (!totals) {
    // Meshlets have a bin for each batch, and packed ids a last one for all of them.
    const firstBin = layout.hasMeshlets ? 0 : binCount - 1;
    const runs = recording.params(structs.Runs, {
      first_bin: firstBin,
      entry_words: entryBytes / 4,
    });
    const threads = spreadThreads(layout.rangeStep || runLength, MARKED_A_THREAD);
    return recording.dispatch(kernels.mark_runs, [threads, binCount - firstBin], list, {
      runs,
      bits,
    });
  }
  const count = sizes.meshCapacity;
  const drawn = recording.params(structs.DrawnLayout, {
    mesh_count: count,
    lod_stride: runLength,
    totals_stride: scanStride(count),
  });
  const resources = { drawn, totals, bits };
  recording.dispatch(kernels.copy_counts, [count, rows], list, resources);
  if (count > 1) recordScan(recording, totals, rows);
  const threads = spreadThreads(runLength, MARKED_A_THREAD);
  recording.dispatch(kernels.mark_drawn, [threads, rows], list, resources);
}
