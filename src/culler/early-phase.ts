import { Recording } from '../gpu/recording.js';
import { badArgument } from '../packing/validate.js';
import { type Frame, recordPasses } from './passes.js';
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
function lodCameraOf(
  { scene: { meshes } }: Shared,
  { name, view }: Shot,
  shots: readonly Shot[],
): Camera {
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
  const { scene, timer } = shared;
  const lodCameras = shots.map((shot) => lodCameraOf(shared, shot, shots));
  scene.beginCull(shots.length);

  const { precise } = scene.slots;
  const recording = new Recording(shared.transients, encoder, timer?.writes);
  scene.recordDriven(recording);
  shots.forEach(({ view, camera, filters }, index) => {
    const { hysteresis } = view.lodSource.settings;
    const frame: Frame = {
      view,
      camera: packCamera(camera, lodCameras[index], filters, hysteresis, precise),
      precise,
      measures:
        scene.meshes.hasThresholds || filters.maxDistance < Infinity || filters.minPixels > 0,
      matrices: view.settings.output === 'matrices' ? scene.lendMatrices() : undefined,
      eye: view.settings.cameraRelative ? camera.position : undefined,
    };
    view.beginFrame(camera);
    recordPasses(recording, shared, frame);
    if (view.settings.occlusion) view.early = { frame, camera, sceneVersion: scene.version };
  });
  recording.end();
  for (const { view } of shots) timer?.deliver(encoder, view.times);
}
