// The dispatches of one view in one phase: test, scan and write, and what its options add.

import earlySource from '../../shaders/culler/test-early.wgsl?kernel';
import lateSource from '../../shaders/culler/test-late.wgsl?kernel';
import drawsSource from '../../shaders/culler/write-draws.wgsl?kernel';
import type { Records } from '../gpu/buffer-arguments.js';
import type { Range } from '../gpu/buffers.js';
import { shaderOf } from '../gpu/shader.js';
import type { Recording } from '../gpu/recording.js';
import type { ValuesOf } from '../gpu/structs.js';
import type { Tuning } from '../gpu/tuning.js';
import type { Vec3 } from '../math/types.js';
import { scatterKernel } from '../gpu/primitives/journal.js';
import { recordScan } from '../gpu/primitives/scan.js';
import { ARGS_WORDS } from './scene/layout.js';
import { orderKernels } from './scene/order.js';
import { slotKernels, type Slots } from './scene/slots.js';
import type { Pyramid } from './depth-pyramid.js';
import { recordDepthSort } from './depth-sort.js';
import { recordGathers } from './gather.js';
import { type MeshletPlan, recordMeshlets } from './meshlets/passes.js';
import type { Shared } from './shared.js';
import type { DrawList } from './views/draw-list.js';
import type { ViewBuffers } from './views/view-buffers.js';
import type { ViewState } from './views/view-state.js';

const earlyShader = shaderOf(earlySource);
const drawsShader = shaderOf(drawsSource);
const lateShader = shaderOf(lateSource);

export type ViewParams = ValuesOf<typeof earlyShader.structs.ViewParams>;
export type ProjectionValues = ValuesOf<typeof lateShader.structs.Projection>;

/** What both phases of a view's frame have in common. */
export interface Frame {
  readonly view: ViewState;
  readonly buffers: ViewBuffers;
  readonly params: ViewParams;
  readonly rooms: Range;
  readonly history: Range;
  readonly precise: boolean;
  /** Some LOD or filter depends on distance or size. */
  readonly measures: boolean;
  /** The ids are sorted or expanded before they are output. */
  readonly isStaged: boolean;
  /** Of working memory, before any sort's or pyramid's. */
  readonly workWords: number;
  readonly meshlets?: MeshletPlan;
  /** Set if the view outputs them, or meshlets. */
  readonly matrices?: Records;
  /** Subtracted from the matrices that are output. */
  readonly eye?: Vec3;
}

/** The depth that a late phase tests against. */
export interface Depth {
  readonly pyramid: Pyramid;
  readonly projection: ProjectionValues;
}

type ViewResources = Record<'view_params' | 'work' | 'state' | 'lod_history' | 'rooms', Range> &
  Record<'LODS' | 'LANES', number> &
  Record<keyof typeof UNSET | 'MEASURES' | 'CAMERA_RELATIVE', boolean>;

/** What every pass of a view is given. */
export type PassInputs = readonly [Slots['resources'], DrawList['resources'], ViewResources];

/** The constants that are false for a view with the default options. */
const UNSET = {
  HAS_MARGIN: false,
  HYSTERESIS: false,
  OCCLUSION: false,
  IS_LATE: false,
  LISTS_EARLY_AGAIN: false,
  STAGED: false,
  GATHERS: false,
};

function formOf({ barriers }: Tuning): { test: 'test_together' | 'test_alone'; LANES: number } {
  return barriers ? { test: 'test_together', LANES: 128 } : { test: 'test_alone', LANES: 1 };
}

/** Compiles what loading, editing and a view with the default options need. */
export async function warmUp({ device, scene, transients: { tuning } }: Shared): Promise<unknown> {
  const { test, LANES } = formOf(tuning);
  const [LODS, MEASURES] = [scene.sizes.lodCount, scene.meshes.hasThresholds];
  const constants = { LODS, MEASURES, LANES, GROUP_CLUSTERS: scene.slots.layout.groupClusters };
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
    ...orderKernels,
  ];
  return Promise.all([
    ...kernels.map((kernel) => kernel.warmUp(device, tuning, { ...constants, ...unset })),
    ...[1, 16].map((RECORD_WORDS) => scatterKernel.warmUp(device, tuning, { RECORD_WORDS })),
  ]);
}

/** With `depth` it records the late phase, and otherwise the early or only one. */
export function recordPasses(
  recording: Recording,
  { scene }: Shared,
  frame: Frame,
  depth?: Depth,
): void {
  const { view, buffers, params } = frame;
  const { settings } = view;
  const { groupCount } = scene.slots.layout;
  const { capacity, meshRoom: meshCount, lodCount } = buffers.sizes;
  const list = depth ? buffers.lateList! : buffers.list;
  const work = depth?.pyramid.texels ?? recording.scratch(frame.workWords * 4);
  const { test, LANES } = formOf(recording.tuning);
  const own: ViewResources = {
    view_params: recording.params(earlyShader.structs.ViewParams, params),
    work,
    state: buffers.state,
    lod_history: frame.history,
    rooms: frame.rooms,
    LODS: lodCount,
    LANES,
    MEASURES: frame.measures,
    HAS_MARGIN: frame.measures && Boolean(params.margin || params.lod_margin),
    HYSTERESIS: view.lodSource.settings.hysteresis > 0,
    OCCLUSION: settings.occlusion,
    IS_LATE: depth !== undefined,
    LISTS_EARLY_AGAIN: depth !== undefined && frame.meshlets !== undefined,
    STAGED: frame.isStaged,
    GATHERS: list.outputs.length > 0,
    CAMERA_RELATIVE: frame.eye !== undefined,
  };
  const inputs: PassInputs = [scene.slots.resources, list.resources, own];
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
  if (groupCount > 1) recordScan(recording, totals, lodCount);
  recording.dispatch(drawsShader.kernels.write_draws, threads + meshCount, ...inputs);

  if (frame.meshlets) recordMeshlets(recording, frame, inputs, late);
  if (settings.sort) {
    // It must not overlap what the sort binds.
    own.work = { ...work, size: frame.workWords * 4 };
    recordDepthSort(recording, frame, inputs);
  }
  list.recordArgs(recording);
  if (own.GATHERS) recordGathers(recording, frame, list, inputs);
}
