import { Recording } from '../gpu/recording.js';
import { type ListJob, recordList } from '../kernels/culler/lists.js';
import { recordTests, type ViewTest } from '../kernels/culler/tests.js';
import { badArgument } from '../packing/validate.js';
import type { Shared } from './shared.js';
import type { ViewFilters } from './types.js';
import { type Camera, packCamera } from './views/camera.js';
import type { ViewState } from './views/view-state.js';

/** A checked request. */
export interface Shot {
  readonly name: string;
  readonly view: ViewState;
  readonly camera: Camera;
  readonly filters: Required<ViewFilters>;
}

/** The camera that chooses a shot's LODs: from this call if its view is in it, or else the last. */
function lodCameraOf({ meshes }: Shared, { name, view }: Shot, shots: readonly Shot[]): Camera {
  const camera =
    shots.find((shot) => shot.view === view.lodSource)?.camera ?? view.lodSource.camera;
  if (!camera)
    throw badArgument(
      `${name}.view takes its LOD from a view that was never culled; pass that view too`,
    );
  if (meshes.needsViewport && !camera.viewport) {
    throw badArgument(
      `${name} needs a viewport, as a mesh has LODs by minPixels; pass viewport: { width, height } with the view that chooses the LODs`,
    );
  }
  return camera;
}

/** Records one call of `cull`. Whatever throws does so before anything is changed. */
export function recordCull(
  shared: Shared,
  encoder: GPUCommandEncoder,
  shots: readonly Shot[],
): void {
  const { instances, meshes, timer } = shared;
  const lodCameras = shots.map((shot) => lodCameraOf(shared, shot, shots));
  const matrices = shots.map(({ view }) =>
    view.settings.output === 'matrices' ? instances.matrices : undefined,
  );
  const scene = instances.flush();

  const recording = new Recording(shared.device, encoder, shared.transients, timer?.writes);
  const tests = shots.map(({ view, camera, filters }, index): ViewTest => {
    view.beginFrame(recording, camera);
    const { hysteresis } = view.lodSource.settings;
    return {
      camera: packCamera(camera, lodCameras[index], filters, hysteresis, scene.precise),
      resources: view.resources,
      measures: meshes.hasThresholds || filters.maxDistance < Infinity || filters.minPixels > 0,
      hysteresis: hysteresis > 0,
    };
  });
  recordTests(recording, scene, tests);
  shots.forEach(({ view, camera }, index) => {
    const job: ListJob = {
      list: view.list.bindings,
      resources: view.resources,
      phase: view.settings.occlusion ? 'early' : 'only',
      frame: view.frame,
      tested: instances.count,
      matrices: matrices[index],
      eye: view.settings.cameraRelative ? camera.position : undefined,
    };
    recordList(recording, scene, job);
    if (view.settings.occlusion) view.early = { scene, camera, job };
  });
  recording.end();
  timer?.deliver(
    encoder,
    shots.map(({ view }) => view.times),
  );
}
