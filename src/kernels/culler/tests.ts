import clustersSource from '../../../shaders/kernels/culler/classify-clusters.wgsl?kernel';
import boxesSource from '../../../shaders/kernels/culler/test-boxes.wgsl?kernel';
import instancesSource from '../../../shaders/kernels/culler/test-instances.wgsl?kernel';
import matricesSource from '../../../shaders/kernels/culler/test-matrices.wgsl?kernel';
import type { Records } from '../../gpu/buffer-arguments.js';
import { bindable, type Range } from '../../gpu/buffers.js';
import { Kernel } from '../../gpu/kernel.js';
import type { Recording, Resources } from '../../gpu/recording.js';
import { Struct, type StructValues } from '../../gpu/structs.js';

import { MATRIX_BYTES } from '../../packing/matrices.js';
import { spreadThreads, windowLength } from '../windows.js';
import { cameraStruct, type Schedule, VIEWS_A_BATCH } from './layout.js';

const clustersKernel = new Kernel(clustersSource, 'classify_clusters');
const instancesKernel = new Kernel(instancesSource, 'test_instances');
const boxesKernel = new Kernel(boxesSource, 'test_boxes');
const matricesKernel = new Kernel(matricesSource, 'test_matrices');
const batchStruct = new Struct(clustersSource, 'ViewBatch');
const windowStruct = new Struct(matricesSource, 'MatrixWindow');
const anyMeshStruct = new Struct(matricesSource, 'AnyMesh');

/** No more than the bits of a word, in which the kernel notes the ones to test further. */
const IDS_A_THREAD = 32;

/** A culler's instances on the GPU. */
export interface SceneBindings {
  readonly resources: Resources;
  /** Rises whenever edits reach the GPU. */
  readonly version: number;
  readonly schedule: Schedule;
  readonly clusterCount: number;
  readonly groupCount: number;
  readonly meshCount: number;
  readonly lodCount: number;
  readonly precise: boolean;
  readonly capacity: number;
  /** Most slots are holes, so boxes are stored by id instead. */
  readonly sparse: boolean;
  /** Set when the matrices are the caller's, and slots hold no boxes. */
  readonly borrowed?: Records;
  /** How far any mesh reaches from its own origin. */
  readonly meshRadius: number;
}

/** One view's part in the tests. */
export interface ViewTest {
  readonly camera: StructValues;
  readonly resources: Resources;
  readonly measures: boolean;
  readonly hysteresis: boolean;
}

/** Binds `columns` and `matrix_window` for each run of matrices that fits a binding. */
export function* matrixWindows(
  recording: Recording,
  matrices: Records,
): Generator<{ count: number; resources: Resources }> {
  const { buffer, offset, stride } = matrices;
  const length = windowLength(recording.device, stride);
  for (let first = 0; first < matrices.count; first += length) {
    const count = Math.min(length, matrices.count - first);
    const size = (count - 1) * stride + MATRIX_BYTES;
    const { binding, firstWord } = bindable({ buffer, offset: offset + first * stride, size });
    const window = {
      first_id: first,
      count,
      first_column: firstWord / 4,
      stride_columns: stride / 16,
    };
    yield {
      count,
      resources: { columns: binding, matrix_window: recording.params(windowStruct, window) },
    };
  }
}

/** Whether every instance is tested, in the order of the ids, with no help from clusters. */
export function goesById(scene: SceneBindings): boolean {
  return scene.sparse || scene.borrowed !== undefined;
}

/** Fills each view's masks, which must be cleared. */
export function recordTests(
  recording: Recording,
  scene: SceneBindings,
  views: readonly ViewTest[],
): void {
  if (goesById(scene)) {
    for (const view of views) recordTestById(recording, scene, view);
    return;
  }
  const survivors = recording.scratch(views.length * (2 + scene.clusterCount) * 4);
  recording.clear({ ...survivors, size: views.length * 8 });
  for (let first = 0; first < views.length; first += VIEWS_A_BATCH)
    recordBatch(recording, scene, views, first, survivors);
}

function recordBatch(
  recording: Recording,
  scene: SceneBindings,
  all: readonly ViewTest[],
  first: number,
  survivors: Range,
): void {
  const { clusterCount, lodCount: LODS, precise: PRECISE } = scene;
  const views = all.slice(first, first + VIEWS_A_BATCH);
  const cameras = recording.upload(
    cameraStruct.pack(Array.from({ length: VIEWS_A_BATCH }, (_, i) => views[i]?.camera ?? {})),
  );
  const batches = views.map((_, index) =>
    recording.params(batchStruct, {
      first: first + index,
      count: views.length,
      total: all.length,
      cluster_count: clusterCount,
    }),
  );
  recording.dispatch(clustersKernel, {
    resources: { ...scene.resources, survivors, cameras, batch: batches[0] },
    constants: { LODS, MEASURES: views.some((view) => view.measures) },
    threads: spreadThreads(clusterCount, scene.schedule.clustersAThread),
  });
  views.forEach((view, index) => {
    const camera = {
      ...cameras,
      offset: cameras.offset + index * cameraStruct.size,
      size: cameraStruct.size,
    };
    recording.dispatch(instancesKernel, {
      resources: {
        ...scene.resources,
        ...view.resources,
        survivors,
        view_camera: camera,
        batch: batches[index],
      },
      constants: {
        LODS,
        PRECISE,
        LANES: scene.schedule.lanes,
        MEASURES: view.measures,
        HYSTERESIS: view.hysteresis,
      },
      threads: scene.schedule.threads,
    });
  });
}

function recordTestById(recording: Recording, scene: SceneBindings, view: ViewTest): void {
  const shared = {
    ...scene.resources,
    ...view.resources,
    view_camera: recording.params(cameraStruct, view.camera),
  };
  const constants = {
    LODS: scene.lodCount,
    PRECISE: scene.precise,
    MEASURES: view.measures,
    HYSTERESIS: view.hysteresis,
  };
  if (!scene.borrowed) {
    return recording.dispatch(boxesKernel, {
      resources: shared,
      constants,
      threads: spreadThreads(scene.capacity, IDS_A_THREAD),
    });
  }
  const anyMesh = recording.params(anyMeshStruct, { radius: scene.meshRadius });
  for (const { count, resources } of matrixWindows(recording, scene.borrowed)) {
    recording.dispatch(matricesKernel, {
      resources: { ...shared, ...resources, any_mesh: anyMesh },
      constants,
      threads: spreadThreads(count, IDS_A_THREAD),
    });
  }
}
