// The dispatches of one view in one phase: test, scan, write, and gather if it outputs matrices.

import gatherSource from '../../shaders/kernels/culler/gather-matrices.wgsl?kernel';
import earlySource from '../../shaders/kernels/culler/test-early.wgsl?kernel';
import lateSource from '../../shaders/kernels/culler/test-late.wgsl?kernel';
import drawsSource from '../../shaders/kernels/culler/write-draws.wgsl?kernel';
import type { Records } from '../gpu/buffer-arguments.js';
import type { Range } from '../gpu/buffers.js';
import { shaderOf } from '../gpu/shader.js';
import type { Recording, Resources } from '../gpu/recording.js';
import type { ValuesOf } from '../gpu/structs.js';
import type { Tuning } from '../gpu/tuning.js';
import { windowLength } from '../gpu/windows.js';
import type { Vec3 } from '../math/types.js';
import * as world from '../math/world.js';
import { MATRIX_BYTES } from '../packing/matrices.js';
import { ORIGIN } from '../packing/planes.js';
import { scatterKernel } from '../primitives/journal.js';
import { recordScan } from '../primitives/scan.js';
import { recordWindows } from '../scene/record-windows.js';
import { orderKernels } from '../scene/order.js';
import { slotKernels } from '../scene/slots.js';
import { recordPyramid } from './depth-pyramid.js';
import type { Shared } from './shared.js';
import type { ViewBuffers } from './views/view-buffers.js';
import type { ViewState } from './views/view-state.js';

const earlyShader = shaderOf(earlySource);
const drawsShader = shaderOf(drawsSource);
const gatherShader = shaderOf(gatherSource);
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
  /** Set if the view outputs them. */
  readonly matrices?: Records;
  /** Subtracted from the matrices that are output. */
  readonly eye?: Vec3;
}

/** The depth that a late phase tests against. */
export interface Depth {
  readonly texture: GPUTexture;
  readonly layer: number;
  readonly reversed: boolean;
  readonly projection: ProjectionValues;
}

function formOf({ barriers }: Tuning): { test: 'test_together' | 'test_alone'; LANES: number } {
  return barriers ? { test: 'test_together', LANES: 128 } : { test: 'test_alone', LANES: 1 };
}

/** Compiles what loading, editing and a view with the default options need. */
export async function warmUp({ device, scene, transients: { tuning } }: Shared): Promise<unknown> {
  const { test, LANES } = formOf(tuning);
  const [LODS, MEASURES] = [scene.sizes.lodCount, scene.meshes.hasThresholds];
  const constants = { LODS, MEASURES, LANES, GROUP_CLUSTERS: scene.slots.layout.groupClusters };
  const unset = {
    PRECISE: false,
    OWN_BOUNDS: false,
    HAS_MARGIN: false,
    HYSTERESIS: false,
    OCCLUSION: false,
    IS_LATE: false,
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
  const { clusterCount, groupCount } = scene.slots.layout;
  const { capacity, meshRoom: meshCount, lodCount } = buffers.sizes;
  const list = depth ? buffers.lateList! : buffers.list;
  const rankWords = Number(params.first_mask) + lodCount * clusterCount * 4;
  const pyramid =
    depth &&
    recordPyramid(recording, depth.texture, depth.reversed, {
      start: rankWords,
      layer: depth.layer,
    });
  const work = pyramid?.texels ?? recording.scratch(rankWords * 4);
  const { test, LANES } = formOf(recording.tuning);
  const own = {
    view_params: recording.params(earlyShader.structs.ViewParams, params),
    work,
    state: buffers.state,
    lod_history: frame.history,
    rooms: frame.rooms,
    args: list.args,
    ids: list.ids,
    LODS: lodCount,
    LANES,
    MEASURES: frame.measures,
    HAS_MARGIN: frame.measures && Boolean(params.margin || params.lod_margin),
    HYSTERESIS: view.lodSource.settings.hysteresis > 0,
    OCCLUSION: view.settings.occlusion,
    IS_LATE: depth !== undefined,
    CAMERA_RELATIVE: frame.eye !== undefined,
  };
  const inputs = [scene.slots.resources, own] as const;
  const threads = groupCount * LANES;

  if (pyramid) {
    const levels = pyramid.table;
    const projection = recording.params(lateShader.structs.Projection, depth.projection);
    recording.dispatch(lateShader.kernels[test], threads, ...inputs, { levels, projection });
  } else {
    if (buffers.lateList) {
      recording.dispatch(
        earlyShader.kernels.roll_history,
        Math.max(capacity / 32, meshCount * lodCount),
        ...inputs,
        { late_args: buffers.lateList.args },
      );
    }
    recording.dispatch(earlyShader.kernels[test], threads, ...inputs);
  }
  const totals = { buffer: work.buffer, offset: 0, size: Number(params.first_mask) * 4 };
  if (groupCount > 1) recordScan(recording, totals, lodCount);
  recording.dispatch(drawsShader.kernels.write_draws, threads + meshCount, ...inputs);
  if (!frame.matrices) return;
  for (const window of recordWindows(recording, frame.matrices, MATRIX_BYTES)) {
    for (const output of gatherWindows(recording, list.gathered, list.lodStride, frame.eye)) {
      recording.dispatch(
        gatherShader.kernels.gather_matrices,
        threads,
        ...inputs,
        window.resources,
        output,
      );
    }
  }
}

/** Binds each run of each LOD's output that fits a binding. */
function* gatherWindows(
  recording: Recording,
  buffers: readonly GPUBuffer[],
  entries: number,
  eye = ORIGIN,
): Generator<Resources<'gather' | 'gathered'>> {
  const { high, low } = world.split(eye);
  const length = windowLength(recording.device, MATRIX_BYTES);
  for (const [lod, buffer] of buffers.entries()) {
    for (let first = 0; first < entries; first += length) {
      const count = Math.min(length, entries - first);
      const gathered: Range = { buffer, offset: first * MATRIX_BYTES, size: count * MATRIX_BYTES };
      yield {
        gathered,
        gather: recording.params(gatherShader.structs.Gather, {
          eye_high: high,
          eye_low: low,
          lod,
          first,
          count,
        }),
      };
    }
  }
}
