import source from '../../../shaders/kernels/culler/test-occlusion.wgsl?kernel';
import { Kernel } from '../../gpu/kernel.js';
import type { Recording, Resources } from '../../gpu/recording.js';
import { Struct, type StructValues } from '../../gpu/structs.js';
import { goesById, matrixWindows, type SceneBindings } from './tests.js';
import { levelStruct, type Pyramid } from './depth-pyramid.js';

const clustersKernel = new Kernel(source, 'open_clusters');
const slotsKernel = new Kernel(source, 'see_slots');
const matricesKernel = new Kernel(source, 'see_matrices');
const projectionStruct = new Struct(source, 'Projection');
const listStruct = new Struct(source, 'ListLayout');

const MAX_LEVELS = 16;

/** Sets the view's `seen` bit of every candidate that the pyramid does not hide. */
export function recordOcclusionTests(
  recording: Recording,
  scene: SceneBindings,
  view: Resources,
  { texels, levels }: Pyramid,
  projection: StructValues,
): void {
  // A box may ask for a level above the top, which the top serves as well.
  const padded = Array.from(
    { length: MAX_LEVELS },
    (_, index) => levels[Math.min(index, levels.length - 1)],
  );
  const resources = {
    ...scene.resources,
    ...view,
    pyramid: texels,
    levels: recording.upload(levelStruct.pack(padded)),
    late_projection: recording.params(projectionStruct, projection),
    list: recording.params(listStruct, { cluster_count: scene.clusterCount }),
  };
  const constants = {
    LODS: scene.lodCount,
    PRECISE: scene.precise,
    SPARSE: scene.sparse,
    LANES: scene.schedule.lanes,
    BY_ID: goesById(scene),
  };
  const threads = scene.schedule.threads;
  recording.dispatch(clustersKernel, { resources, constants, threads });
  if (!scene.borrowed) return recording.dispatch(slotsKernel, { resources, constants, threads });
  for (const window of matrixWindows(recording, scene.borrowed)) {
    recording.dispatch(matricesKernel, {
      resources: { ...resources, ...window.resources },
      constants,
      threads,
    });
  }
}
