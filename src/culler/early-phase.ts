import { Recording } from '../gpu/recording.js';
import * as vec3 from '../math/vec3.js';
import { ORIGIN, packPlanes } from '../validate/planes.js';
import { badArgument } from '../validate/arguments.js';
import { scanStride } from '../gpu/primitives/scan.js';
import { NO_LIMIT } from './scene/layout.js';
import { planMeshlets } from './meshlets/passes.js';
import { type Frame, recordPasses, type ViewParams } from './passes.js';
import type { Shared } from './shared.js';
import type { ViewFilters } from './types.js';
import { type Camera, forwardOf, originOf } from './views/camera.js';
import type { ViewState } from './views/view-state.js';

/** A checked request. */
export interface Shot {
  readonly name: string;
  readonly view: ViewState;
  readonly camera: Camera;
  readonly filters: Required<ViewFilters>;
  /** Only if the request or the view's options give one. */
  readonly lodScale?: number;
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

/** A view's own scale, or else that of the view which it takes its LODs from, and whose it is. */
function lodScaleOf(view: ViewState, shots: readonly Shot[]): { scale: number; owner: ViewState } {
  const own = (shots.find((shot) => shot.view === view) ?? view).lodScale;
  if (!view.lodFrom) return { scale: own ?? 1, owner: view };
  const inherited = lodScaleOf(view.lodFrom, shots);
  if (own === undefined || own === inherited.scale) return inherited;
  return { scale: own, owner: view };
}

function paramsOf(
  { scene }: Shared,
  { view, camera, filters }: Shot,
  lodCamera: Camera,
  lodScale: number,
  drawsAllEarly: boolean,
): ViewParams {
  const origin = originOf(camera, scene.slots.precise);
  const { hysteresis } = view.lodSource.settings;
  const { runLength, roomStep } = view.buffers.list.layout;
  const { sort, output, maxVisible } = view.settings;
  const { groupCount, clusterCount } = scene.slots.layout;
  const { lodCount } = scene.sizes;
  const totalsStride = scanStride(groupCount);
  return {
    frustum: packPlanes(camera.frustum, origin),
    origin,
    layers: filters.layers,
    eye: vec3.sub(camera.eye, origin),
    pixel_scale: camera.pixelScale,
    perspective: camera.perspective,
    lod_eye: vec3.sub(lodCamera.eye, origin),
    lod_pixel_scale: lodCamera.pixelScale,
    lod_perspective: lodCamera.perspective,
    lod_scale: lodScale,
    margin: camera.margin,
    lod_margin: lodCamera.margin,
    draws_all_early: drawsAllEarly,
    max_distance: Math.min(filters.maxDistance, NO_LIMIT),
    max_smallness: Math.min(1 / filters.minPixels, NO_LIMIT),
    band: [1 + hysteresis, 1 - hysteresis],
    frame: view.frame,
    tested: scene.roster.count,
    lod_stride: runLength,
    max_visible: Math.min(maxVisible, runLength),
    room_step: roomStep,
    totals_stride: totalsStride,
    first_mask: lodCount * totalsStride,
    first_listed: lodCount * (totalsStride + clusterCount * 4),
    is_sorted: sort !== undefined,
    forward: sort || output === 'meshlets' ? forwardOf(camera) : ORIGIN,
    // Two lists, one after the other, would not be in order.
    draws_all_late: sort === 'back-to-front',
  };
}

/** Records one call of `cull`. Whatever throws does so before anything is changed. */
export function recordCull(
  shared: Shared,
  encoder: GPUCommandEncoder,
  shots: readonly Shot[],
): void {
  const { scene, rooms, timer } = shared;
  const lodCameras = shots.map((shot) => lodCameraOf(shared, shot, shots));
  scene.beginCull(shots.length);

  const { precise } = scene.slots;
  const recording = new Recording(shared.transients, encoder, timer?.writes);
  shared.freeOutgrown(recording);
  scene.drivenReader()?.(recording);
  shots.forEach((shot, index) => {
    const { view, camera, filters } = shot;
    const { scale, owner } = lodScaleOf(view, shots);
    // With nothing in the late draws, it does no harm to draw them from where they were.
    const drawsAllEarly = view.beginFrame(camera, shot.lodScale);
    const params = paramsOf(shared, shot, lodCameras[index], scale, drawsAllEarly);
    const { output, sort, packed, gather } = view.settings;
    const isStaged = sort !== undefined || output === 'meshlets';
    const keepsListed = isStaged || (!packed && (output === 'matrices' || gather.length > 0));
    const listedEnd = Number(params.first_listed) + (keepsListed ? scene.sizes.capacity : 0);
    const meshlets =
      output === 'meshlets' ? planMeshlets(recording, shared, view, camera, listedEnd) : undefined;
    const frame: Frame = {
      view,
      buffers: view.buffers,
      params,
      isStaged,
      workWords: meshlets?.end ?? listedEnd,
      meshlets,
      rooms: rooms.table(recording),
      history: view.historyOf(owner.destroyed ? view : owner),
      precise,
      measures:
        scene.meshes.hasThresholds || filters.maxDistance < Infinity || filters.minPixels > 0,
      matrices: output === 'ids' ? undefined : scene.lendMatrices(),
      eye: view.settings.cameraRelative ? camera.position : undefined,
    };
    recordPasses(recording, shared, frame);
    if (view.settings.occlusion) view.early = { frame, camera, sceneVersion: scene.version };
  });
  recording.end();
  for (const { view } of shots) timer?.deliver(encoder, view.times);
}
