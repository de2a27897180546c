// Lays out the working memory of a view's meshlet passes.

import source from '../../../shaders/culler/meshlets/plan-meshlets.wgsl?kernel';
import { alignUp, BINDING_ALIGNMENT, type BufferSlice } from '../../gpu/buffers.js';
import { scanStride } from '../../gpu/primitives/scan.js';
import type { Recording } from '../../gpu/recording.js';
import { shaderOf } from '../../gpu/shader.js';
import type { ValuesOf } from '../../gpu/structs.js';
import type { Scene } from '../scene/scene.js';
import type { Camera } from '../views/camera.js';
import type { ViewSettings } from '../views/settings.js';
import { keptWordsFor } from './history.js';
import type { MeshletTable } from './table.js';

const { structs } = shaderOf(source);

/** What both phases need. Its parts of the working memory end at word `end`. */
export interface MeshletPlan {
  readonly table: BufferSlice;
  readonly params: Record<
    Exclude<keyof ValuesOf<typeof structs.MeshletParams>, 'is_writing'>,
    number
  >;
  readonly end: number;
}

export function planMeshlets(
  recording: Recording,
  scene: Scene,
  meshletTable: MeshletTable,
  settings: ViewSettings,
  camera: Camera,
  start: number,
): MeshletPlan {
  const { capacity, batchCount: batches } = scene.sizes;
  const index = meshletTable.index(recording, scene.meshes, scene.sizes);
  const mostWords = capacity * Math.ceil(index.largest / 32);
  const threads = Math.min(mostWords + 1, recording.tuning.expanders);
  const sumsStride = scanStride(Math.max(index.sources, 1));
  const keptWords = keptWordsFor(settings.maxVisible);
  let end = start;
  // The scan binds its rows alone.
  const take = (words: number): number => {
    const first = alignUp(end, BINDING_ALIGNMENT / 4);
    end = first + words;
    return first;
  };
  const params = {
    first_source: index.firstSource,
    first_batch: index.firstBatch,
    sources: index.sources,
    batches,
    threads,
    first_rank: take(index.sources),
    first_sum: take(2 * sumsStride),
    sums_stride: sumsStride,
    first_count: take(scanStride(threads + batches)),
    first_mask: take(Math.min(keptWords, mostWords)),
    kept_words: keptWords,
    // Vertices that may leave their bounds may turn too.
    tests_cones: Number(settings.coneCulling && camera.margin === 0 && camera.seesFronts),
  };
  return { table: index.table, params, end };
}
