// The dispatches of one view in one phase: test, scan and write, and what its options add.

import rankSource from '../../shaders/culler/rank-ids.wgsl?kernel';
import earlySource from '../../shaders/culler/test-early.wgsl?kernel';
import lateSource from '../../shaders/culler/test-late.wgsl?kernel';
import drawsSource from '../../shaders/culler/write-draws.wgsl?kernel';
import type { Kernel } from '../gpu/kernel.js';
import { shaderOf } from '../gpu/shader.js';
import type { Recording } from '../gpu/recording.js';
import type { ValuesOf } from '../gpu/structs.js';
import type { Tuning } from '../gpu/tuning.js';
import { recordScan } from '../gpu/primitives/scan.js';
import type { Pyramid } from './depth-pyramid.js';
import { isRadixSorted, recordListSort } from './list-sort.js';
import { recordGathers } from './gather.js';
import { recordMeshlets } from './meshlets/passes.js';
import {
  type CullPlan,
  type PassInputs,
  type ViewConstants,
  ViewParams,
  type ViewResources,
} from './plan.js';
import type { SceneBindings } from './scene/buffers.js';
import type { ViewSettings } from './views/settings.js';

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

const testOf = ({ barriers }: Tuning): 'test_together' | 'test_alone' =>
  barriers ? 'test_together' : 'test_alone';

export function passKernelsOf(
  { occlusion, sort }: ViewSettings,
  tuning: Tuning,
  isLate: boolean,
): Kernel[] {
  return [
    (isLate ? lateShader : earlyShader).kernels[testOf(tuning)],
    drawsShader.kernels.write_draws,
    ...(occlusion ? [earlyShader.kernels.roll_history] : []),
    ...(sort === 'id' ? [rankShader.kernels.rank_ids] : []),
  ];
}

export function viewConstantsOf(
  plan: Pick<CullPlan, 'settings' | 'measures' | 'hasMargin' | 'hasHysteresis' | 'isStaged'>,
  lodCount: number,
  { barriers }: Tuning,
  isLate: boolean,
): ViewConstants {
  const { occlusion, sort, output, gather, cameraRelative } = plan.settings;
  return {
    LODS: lodCount,
    LANES: barriers ? 128 : 1,
    MEASURES: plan.measures,
    HAS_MARGIN: plan.measures && plan.hasMargin,
    HYSTERESIS: plan.hasHysteresis,
    OCCLUSION: occlusion,
    IS_LATE: isLate,
    LISTS_EARLY_AGAIN: isLate && output === 'meshlets',
    STAGED: plan.isStaged,
    BY_ID: sort === 'id',
    GATHERS: output === 'matrices' || gather.length > 0,
    CAMERA_RELATIVE: cameraRelative,
    BACK_TO_FRONT: sort === 'back-to-front',
  };
}

/** With `depth` it records the late phase, and otherwise the early or only one. */
export function recordPasses(
  recording: Recording,
  bindings: SceneBindings,
  plan: CullPlan,
  depth?: Depth,
): void {
  const { buffers, params } = plan;
  const { groupCount } = bindings.layout;
  const { capacity, meshCapacity: meshCount, lodCount } = buffers.sizes;
  const list = depth ? buffers.lateList! : buffers.list;
  const work = depth?.pyramid.texels ?? recording.scratch(plan.workWords * 4);
  const test = testOf(recording.tuning);
  const constants = viewConstantsOf(plan, lodCount, recording.tuning, depth !== undefined);
  const filled = params.has_receivers ? ViewParams.size : 4 * ViewParams.word('casters');
  const own: ViewResources = {
    view_params: recording.params(ViewParams, params, filled),
    work,
    state: buffers.state,
    lod_history: plan.lodHistory,
    ranges: plan.ranges,
  };
  const inputs: PassInputs = [bindings.resources, list.resources, constants, own];
  const threads = groupCount * constants.LANES;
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
  if (constants.BY_ID)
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
  if (constants.GATHERS) recordGathers(recording, plan, list, inputs);
}
