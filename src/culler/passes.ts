// The dispatches of one view in one phase: test, scan and write, and what its options add.

import rankSource from '../../shaders/culler/rank-ids.wgsl?kernel';
import earlySource from '../../shaders/culler/test-early.wgsl?kernel';
import lateSource from '../../shaders/culler/test-late.wgsl?kernel';
import drawsSource from '../../shaders/culler/write-draws.wgsl?kernel';
import { shaderOf } from '../gpu/shader.js';
import type { Recording } from '../gpu/recording.js';
import type { ValuesOf } from '../gpu/structs.js';
import type { Tuning } from '../gpu/tuning.js';
import { scatterKernel } from '../gpu/primitives/scatter-upload.js';
import { sortKernels } from '../gpu/primitives/radix-sort.js';
import { recordScan, scanKernel } from '../gpu/primitives/scan.js';
import { ARGS_WORDS } from './scene/layout.js';
import { sceneSortKernels } from './scene/sort.js';
import { slotKernels } from './scene/slots.js';
import type { Pyramid } from './depth-pyramid.js';
import { isRadixSorted, recordListSort } from './list-sort.js';
import { recordGathers } from './gather.js';
import { recordMeshlets } from './meshlets/passes.js';
import { type CullPlan, type PassInputs, UNSET, ViewParams, type ViewResources } from './plan.js';
import type { SceneBindings } from './scene/buffers.js';
import type { Scene } from './scene/scene.js';

const earlyShader = shaderOf(earlySource);
const rankShader = shaderOf(rankSource);
const drawsShader = shaderOf(drawsSource);
const lateShader = shaderOf(lateSource);

export type ProjectionValues = ValuesOf<typeof lateShader.structs.Projection>;

/** The depth that a late phase tests against. */
export interface Depth {
  readonly pyramid: Pyramid;
  readonly projection: ProjectionValues;
}

function formOf({ barriers }: Tuning): { test: 'test_together' | 'test_alone'; LANES: number } {
  return barriers ? { test: 'test_together', LANES: 128 } : { test: 'test_alone', LANES: 1 };
}

/** Compiles what loading, editing and a view with the default options need. */
export async function warmUp(scene: Scene): Promise<unknown> {
  const { device, tuning } = scene.arena;
  const { test, LANES } = formOf(tuning);
  const LODS = scene.sizes.lodCount;
  const MEASURES = scene.meshes.hasThresholds;
  const constants = { LODS, MEASURES, LANES, GROUP_CLUSTERS: scene.bindings.layout.groupClusters };
  const unset = {
    ...UNSET,
    PRECISE: false,
    OWN_BOUNDS: false,
    PACKED: false,
    BIN_WORDS: ARGS_WORDS,
  };
  const kernels = [
    earlyShader.kernels[test],
    drawsShader.kernels.write_draws,
    ...slotKernels,
    ...sceneSortKernels,
    ...sortKernels(tuning),
    scanKernel,
  ];
  return Promise.all([
    ...kernels.map((kernel) => kernel.warmUp(device, tuning, { ...constants, ...unset })),
    ...[1, 16].map((RECORD_WORDS) => scatterKernel.warmUp(device, tuning, { RECORD_WORDS })),
  ]);
}

/** With `depth` it records the late phase, and otherwise the early or only one. */
export function recordPasses(
  recording: Recording,
  bindings: SceneBindings,
  plan: CullPlan,
  depth?: Depth,
): void {
  const { settings, buffers, params } = plan;
  const { groupCount } = bindings.layout;
  const { capacity, meshCapacity: meshCount, lodCount } = buffers.sizes;
  const list = depth ? buffers.lateList! : buffers.list;
  const work = depth?.pyramid.texels ?? recording.scratch(plan.workWords * 4);
  const { test, LANES } = formOf(recording.tuning);
  const filled = params.has_receivers ? ViewParams.size : 4 * ViewParams.word('casters');
  const own: ViewResources = {
    view_params: recording.params(ViewParams, params, filled),
    work,
    state: buffers.state,
    lod_history: plan.lodHistory,
    ranges: plan.ranges,
    LODS: lodCount,
    LANES,
    MEASURES: plan.measures,
    HAS_MARGIN: plan.measures && Boolean(params.margin || params.lod_margin),
    HYSTERESIS: plan.hasHysteresis,
    OCCLUSION: settings.occlusion,
    IS_LATE: depth !== undefined,
    LISTS_EARLY_AGAIN: depth !== undefined && plan.meshlets !== undefined,
    STAGED: plan.isStaged,
    BY_ID: settings.sort === 'id',
    GATHERS: list.outputs.length > 0,
    CAMERA_RELATIVE: plan.eye !== undefined,
  };
  const inputs: PassInputs = [bindings.resources, list.resources, own];
  const threads = groupCount * LANES;
  const late = depth && {
    levels: depth.pyramid.table,
    projection: recording.params(lateShader.structs.Projection, depth.projection),
  };

  if (late) recording.dispatch(lateShader.kernels[test], threads, ...inputs, late);
  else {
    if (buffers.lateList) {
      const { binCount } = list.layout;
      recording.dispatch(
        earlyShader.kernels.roll_history,
        Math.max(capacity / 32, binCount),
        ...inputs,
        {
          late_bins: buffers.lateList.resources.bins,
          bin_count: recording.word(binCount),
        },
      );
      buffers.lateList.recordArgs(recording);
    }
    recording.dispatch(earlyShader.kernels[test], threads, ...inputs);
  }
  const totals = { buffer: work.buffer, offset: 0, size: Number(params.first_mask) * 4 };
  const { rank_ids: rankIds } = rankShader.kernels;
  if (own.BY_ID)
    recording.dispatch(rankIds, (rankIds.workgroupSize + groupCount) * lodCount, ...inputs);
  else if (groupCount > 1) recordScan(recording, totals, lodCount);
  recording.dispatch(drawsShader.kernels.write_draws, threads + meshCount, ...inputs);

  if (plan.meshlets) recordMeshlets(recording, plan, inputs, late);
  if (isRadixSorted(plan)) {
    // It must not overlap what the sort binds.
    own.work = { ...work, size: plan.workWords * 4 };
    recordListSort(recording, plan, inputs);
  }
  list.recordArgs(recording);
  if (own.GATHERS) recordGathers(recording, plan, list, inputs);
}
