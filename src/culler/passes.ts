// The dispatches of one view in one phase: test, scan, write, and gather if it outputs matrices.

import gatherSource from '../../shaders/kernels/culler/gather-matrices.wgsl?kernel';
import earlySource from '../../shaders/kernels/culler/test-early.wgsl?kernel';
import lateSource from '../../shaders/kernels/culler/test-late.wgsl?kernel';
import drawsSource from '../../shaders/kernels/culler/write-draws.wgsl?kernel';
import type { Records } from '../gpu/buffer-arguments.js';
import type { Range } from '../gpu/buffers.js';
import { Kernel, type Warmup } from '../gpu/kernel.js';
import type { Recording, Resources } from '../gpu/recording.js';
import { Struct, type ValuesOf } from '../gpu/structs.js';
import type { Tuning } from '../gpu/tuning.js';
import { windowLength } from '../gpu/windows.js';
import type { Vec3 } from '../math/types.js';
import * as world from '../math/world.js';
import { MATRIX_BYTES } from '../packing/matrices.js';
import { ORIGIN } from '../packing/planes.js';
import { recordScan } from '../primitives/scan.js';
import { matrixWindows } from '../scene/matrix-windows.js';
import type { Scene } from '../scene/scene.js';
import { recordPyramid } from './depth-pyramid.js';
import type { Shared } from './shared.js';
import type { ViewState } from './views/view-state.js';

const rollKernel = new Kernel(earlySource, 'roll_history');
const earlyKernels = [
  new Kernel(earlySource, 'test_alone'),
  new Kernel(earlySource, 'test_together'),
] as const;
const lateKernels = [
  new Kernel(lateSource, 'test_alone'),
  new Kernel(lateSource, 'test_together'),
] as const;
const writeKernel = new Kernel(drawsSource, 'write_draws');
const gatherKernel = new Kernel(gatherSource, 'gather_matrices');
const paramsStruct = new Struct(earlySource, 'ViewParams');
const projectionStruct = new Struct(lateSource, 'Projection');
const gatherStruct = new Struct(gatherSource, 'Gather');

export type ViewParams = ValuesOf<typeof paramsStruct>;
export type ProjectionValues = ValuesOf<typeof projectionStruct>;

/** What both phases of a view's frame have in common. */
export interface Frame {
  readonly view: ViewState;
  readonly params: ViewParams;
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
  readonly reversed: boolean;
  readonly projection: ProjectionValues;
}

type PassConstants = Record<
  | 'LODS'
  | 'GROUP_CLUSTERS'
  | 'LANES'
  | 'PRECISE'
  | 'MEASURES'
  | 'HYSTERESIS'
  | 'OCCLUSION'
  | 'IS_LATE'
  | 'CAMERA_RELATIVE',
  number | boolean
>;

function constantsOf(
  { meshes, slots }: Scene,
  tuning: Tuning,
  frame?: Frame,
  late = false,
): PassConstants {
  return {
    LODS: meshes.lodCount,
    GROUP_CLUSTERS: slots.layout.groupClusters,
    LANES: tuning.barriers ? writeKernel.workgroupSize : 1,
    PRECISE: frame?.precise ?? false,
    MEASURES: frame?.measures ?? meshes.hasThresholds,
    HYSTERESIS: frame !== undefined && frame.view.lodSource.settings.hysteresis > 0,
    OCCLUSION: frame?.view.settings.occlusion ?? false,
    IS_LATE: late,
    CAMERA_RELATIVE: frame?.eye !== undefined,
  };
}

/** For a view with the default options. */
export function passWarmups(scene: Scene, tuning: Tuning): Warmup[] {
  const constants = constantsOf(scene, tuning);
  return [earlyKernels[Number(tuning.barriers)].warmup(constants), writeKernel.warmup(constants)];
}

/** With `depth` it records the late phase, and otherwise the early or only one. */
export function recordPasses(
  recording: Recording,
  { scene, rooms }: Shared,
  frame: Frame,
  depth?: Depth,
): void {
  const { view, params } = frame;
  const { clusterCount, groupCount } = scene.slots.layout;
  const { count: meshCount, lodCount } = scene.meshes;
  const list = depth ? view.lateList! : view.list;
  const rankWords = Number(params.first_mask) + lodCount * clusterCount * 4;
  const pyramid = depth && recordPyramid(recording, depth.texture, depth.reversed, rankWords);
  const work = pyramid?.texels ?? recording.scratch(rankWords * 4);
  // Spreading an object here would cost as much as the dispatches.
  const own = scene.slots.resources;
  const resources = {
    scene: own.scene,
    meshes: own.meshes,
    mesh_slots: own.mesh_slots,
    nodes: own.nodes,
    directory: own.directory,
    slot_boxes: own.slot_boxes,
    lows: own.lows,
    view_params: recording.params(paramsStruct, params),
    work,
    state: view.state,
    lod_history: view.history,
    rooms: rooms.table(recording),
    args: list.args,
    ids: list.ids,
  };
  const constants = constantsOf(scene, recording.tuning, frame, depth !== undefined);
  const form = Number(recording.tuning.barriers);
  const threads = groupCount * Number(constants.LANES);

  if (pyramid) {
    const levels = pyramid.table;
    const projection = recording.params(projectionStruct, depth.projection);
    recording.dispatch(lateKernels[form], {
      resources: { ...resources, levels, projection },
      constants,
      threads,
    });
  } else {
    if (view.lateList) {
      recording.dispatch(rollKernel, {
        resources: { ...resources, late_args: view.lateList.args },
        constants,
        threads: Math.max(scene.capacity / 32, meshCount * lodCount),
      });
    }
    recording.dispatch(earlyKernels[form], { resources, constants, threads });
  }
  const totals = { buffer: work.buffer, offset: 0, size: Number(params.first_mask) * 4 };
  if (groupCount > 1) recordScan(recording, totals, lodCount);
  recording.dispatch(writeKernel, { resources, constants, threads: threads + meshCount });
  if (!frame.matrices) return;
  for (const window of matrixWindows(recording, frame.matrices)) {
    for (const output of gatherWindows(recording, list.gathered, list.lodStride, frame.eye)) {
      recording.dispatch(gatherKernel, {
        resources: { ...resources, ...window.resources, ...output },
        constants,
        threads,
      });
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
        gather: recording.params(gatherStruct, { eye_high: high, eye_low: low, lod, first, count }),
      };
    }
  }
}
