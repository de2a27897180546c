// The dispatches that turn a view's staged instances into meshlets: see shaders/culler/meshlets.

import earlySource from '../../../shaders/culler/meshlets/expand-early.wgsl?kernel';
import lateSource from '../../../shaders/culler/meshlets/expand-late.wgsl?kernel';
import planSource from '../../../shaders/culler/meshlets/plan-meshlets.wgsl?kernel';
import { alignUp, BINDING_ALIGNMENT, type Range } from '../../gpu/buffers.js';
import type { Recording, Resources } from '../../gpu/recording.js';
import { shaderOf } from '../../gpu/shader.js';
import type { ValuesOf } from '../../gpu/structs.js';
import { MATRIX_BYTES } from '../../validate/matrices.js';
import { recordScan, scanStride } from '../../gpu/primitives/scan.js';
import { recordWindows } from '../scene/record-windows.js';
import type { Frame, PassInputs } from '../passes.js';
import type { Shared } from '../shared.js';
import { type Camera, seesFronts } from '../views/camera.js';
import type { ViewState } from '../views/view-state.js';
import { keptWordsFor } from './history.js';

const { kernels, structs } = shaderOf(planSource);
const [early, late] = [shaderOf(earlySource), shaderOf(lateSource)];

/** What both phases need. Its parts of the working memory end at word `end`. */
export interface MeshletPlan {
  readonly table: Range;
  readonly params: Record<
    Exclude<keyof ValuesOf<typeof structs.MeshletParams>, 'is_writing'>,
    number
  >;
  readonly end: number;
}

export function planMeshlets(
  recording: Recording,
  { scene, meshletTable }: Shared,
  { settings }: ViewState,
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
  const take = (words: number): number =>
    (end = alignUp(end, BINDING_ALIGNMENT / 4) + words) - words;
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
    tests_cones: Number(settings.coneCulling && camera.margin === 0 && seesFronts(camera)),
  };
  return { table: index.table, params, end };
}

/** With `depth` it records the late phase. */
export function recordMeshlets(
  recording: Recording,
  { meshlets, matrices, buffers }: Frame,
  inputs: PassInputs,
  depth?: Resources<'levels' | 'projection'>,
): void {
  const { table, params } = meshlets!;
  const [scene, list, { work }] = inputs;
  const rows = (first: number, words: number): Range => ({
    buffer: work.buffer,
    offset: first * 4,
    size: words * 4,
  });
  // With no matrices none is read, but something has to be bound.
  const none = { ...scene.meshes, stride: MATRIX_BYTES, count: 1 };
  const [window] = recordWindows(recording, matrices!.count > 0 ? matrices! : none, MATRIX_BYTES);
  const own = {
    ...window.resources,
    meshlet_table: table,
    meshlet_list: list.ids,
    meshlet_history: buffers.meshletHistory!,
    meshlet_params: recording.params(structs.MeshletParams, { ...params, is_writing: false }),
  };
  const threads = params.threads + params.batches;
  const expand = (): void =>
    depth
      ? recording.dispatch(late.kernels.expand, threads, ...inputs, own, depth)
      : recording.dispatch(early.kernels.expand, threads, ...inputs, own);

  recording.dispatch(kernels.count_words, Math.max(params.sources, 1), ...inputs, own);
  if (params.sources > 1) recordScan(recording, rows(params.first_sum, 2 * params.sums_stride), 2);
  expand();
  recordScan(recording, rows(params.first_count, scanStride(threads)));
  own.meshlet_params = recording.params(structs.MeshletParams, { ...params, is_writing: true });
  expand();
  recording.dispatch(kernels.write_batches, params.batches, ...inputs, own);
}
