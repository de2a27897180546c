// The dispatches that turn a view's staged instances into meshlets: see shaders/culler/meshlets.

import earlySource from '../../../shaders/culler/meshlets/expand-early.wgsl?kernel';
import lateSource from '../../../shaders/culler/meshlets/expand-late.wgsl?kernel';
import planSource from '../../../shaders/culler/meshlets/plan-meshlets.wgsl?kernel';
import type { BufferSlice } from '../../gpu/buffers.js';
import type { Kernel } from '../../gpu/kernel.js';
import type { Recording, Resources } from '../../gpu/recording.js';
import { shaderOf } from '../../gpu/shader.js';
import { MATRIX_BYTES } from '../../validate/matrices.js';
import { recordScan, scanStride } from '../../gpu/primitives/scan.js';
import { recordWindows } from '../scene/record-windows.js';
import type { CullPlan, PassInputs } from '../plan.js';

const { kernels, structs } = shaderOf(planSource);
const early = shaderOf(earlySource);
const late = shaderOf(lateSource);

export const meshletKernelsOf = (isLate: boolean): Kernel[] => [
  ...Object.values(kernels),
  (isLate ? late : early).kernels.expand,
];

/** With `depth` it records the late phase. */
export function recordMeshlets(
  recording: Recording,
  { meshlets, matrices, buffers }: CullPlan,
  inputs: PassInputs,
  depth?: Resources<'levels' | 'projection'>,
): void {
  const { table, params } = meshlets!;
  const [scene, list, , { work }] = inputs;
  const rows = (first: number, words: number): BufferSlice => ({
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
