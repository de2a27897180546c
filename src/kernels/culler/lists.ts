import gatherSource from '../../../shaders/kernels/culler/gather-matrices.wgsl?kernel';
import drawsSource from '../../../shaders/kernels/culler/write-draws.wgsl?kernel';
import type { Records } from '../../gpu/buffer-arguments.js';
import type { Range } from '../../gpu/buffers.js';
import { type Constants, Kernel } from '../../gpu/kernel.js';
import type { Recording, Resources } from '../../gpu/recording.js';
import { Struct } from '../../gpu/structs.js';
import type { Vec3 } from '../../math/types.js';
import * as world from '../../math/world.js';
import { MATRIX_BYTES } from '../../packing/matrices.js';
import { ORIGIN } from '../../packing/planes.js';
import { windowLength } from '../windows.js';
import { goesById, matrixWindows, type SceneBindings } from './tests.js';

const countKernel = new Kernel(drawsSource, 'count_groups');
const argsKernel = new Kernel(drawsSource, 'write_args');
const idsKernel = new Kernel(drawsSource, 'write_ids');
const markKernel = new Kernel(drawsSource, 'mark_drawn');
const gatherKernel = new Kernel(gatherSource, 'gather_matrices');
const listStruct = new Struct(drawsSource, 'ListLayout');
const gatherStruct = new Struct(gatherSource, 'Gather');

const PHASES = { only: 0, early: 1, late: 2 };
const MARKING_THREADS = 16384;

/** One set of draws on the GPU. */
export interface ListBindings {
  /** `args`, `ids` and `mesh_rooms`. */
  readonly resources: Resources;
  /** The entries of one LOD. */
  readonly lodStride: number;
  /** A buffer for each LOD, if matrices are output. */
  readonly gathered: readonly GPUBuffer[];
}

export interface ListJob {
  readonly list: ListBindings;
  /** The view's masks and working memory. */
  readonly resources: Resources;
  readonly phase: keyof typeof PHASES;
  readonly frame: number;
  readonly tested: number;
  readonly matrices?: Records;
  /** Subtracted from the matrices that are output. */
  readonly eye?: Vec3;
}

function listConstants(scene: SceneBindings, { phase }: ListJob): Constants {
  return {
    LODS: scene.lodCount,
    LANES: scene.schedule.lanes,
    BY_ID: goesById(scene),
    PHASE: PHASES[phase],
  };
}

/** Turns a view's masks into draw arguments, ids and, if it has room for them, matrices. */
export function recordList(recording: Recording, scene: SceneBindings, job: ListJob): void {
  const { clusterCount, meshCount, lodCount: rows } = scene;
  const layout = {
    lod_stride: job.list.lodStride,
    mesh_count: meshCount,
    cluster_count: clusterCount,
    frame: job.frame,
    tested: job.tested,
  };
  const resources = {
    ...scene.resources,
    ...job.resources,
    ...job.list.resources,
    list: recording.params(listStruct, layout),
  };
  const constants = listConstants(scene, job);
  recording.dispatch(countKernel, { resources, constants, threads: scene.groupCount, rows });
  recording.dispatch(argsKernel, { resources, constants, threads: meshCount, rows });
  recording.dispatch(idsKernel, {
    resources,
    constants,
    threads: scene.schedule.threads,
    rows,
  });
  if (job.matrices) recordGather(recording, scene, job, job.matrices, resources);
}

function recordGather(
  recording: Recording,
  scene: SceneBindings,
  job: ListJob,
  matrices: Records,
  shared: Resources,
): void {
  const { high, low } = world.split(job.eye ?? ORIGIN);
  const constants = {
    ...listConstants(scene, job),
    PRECISE: scene.precise,
    CAMERA_RELATIVE: job.eye !== undefined,
  };
  const length = windowLength(recording.device, MATRIX_BYTES);
  for (const { resources } of matrixWindows(recording, matrices)) {
    job.list.gathered.forEach((buffer, lod) => {
      for (let first = 0; first < job.list.lodStride; first += length) {
        const count = Math.min(length, job.list.lodStride - first);
        const gather = recording.params(gatherStruct, {
          eye_high: high,
          eye_low: low,
          lod,
          first,
          count,
        });
        const gathered = { buffer, offset: first * MATRIX_BYTES, size: count * MATRIX_BYTES };
        recording.dispatch(gatherKernel, {
          resources: { ...shared, ...resources, gather, gathered },
          constants,
          threads: scene.schedule.threads,
        });
      }
    });
  }
}

/** Sets the bit of every id in a list. */
export function recordMarkDrawn(
  recording: Recording,
  size: { meshCount: number; lodCount: number },
  list: ListBindings,
  bits: Range,
): void {
  const lanes = Math.ceil(MARKING_THREADS / size.meshCount);
  const layout = recording.params(listStruct, {
    lod_stride: list.lodStride,
    mesh_count: size.meshCount,
    lanes,
  });
  recording.dispatch(markKernel, {
    resources: { ...list.resources, list: layout, drawn_bits: bits },
    constants: { LODS: size.lodCount },
    threads: size.meshCount * lanes,
    rows: size.lodCount,
  });
}
