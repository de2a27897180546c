// Plans and records the cull of some views. With occlusion, this is their early phase.

import { scanStride } from '../gpu/primitives/scan.js';
import type { Recording } from '../gpu/recording.js';
import * as vec3 from '../math/vec3.js';
import { ORIGIN, packPlanes } from '../validate/planes.js';
import { planMeshlets } from './meshlets/plan.js';
import type { MeshletTable } from './meshlets/table.js';
import { recordPasses } from './passes.js';
import { type CullPlan, isStagedFor, measuresFor, type ViewParams } from './plan.js';
import type { ViewRequest } from './requests.js';
import { NO_LIMIT } from './scene/layout.js';
import type { Scene } from './scene/scene.js';
import { forwardOf, originOf } from './views/camera.js';
import type { OutputRanges } from './views/output-ranges.js';
import type { ViewState } from './views/view-state.js';

/** A view's own scale, or else that of the view which it takes its LODs from, and whose it is. */
function lodScaleOf(
  view: ViewState,
  requests: readonly ViewRequest[],
): { scale: number; owner: ViewState } {
  const own = (requests.find((request) => request.view === view) ?? view).lodScale;
  if (!view.lodFrom) return { scale: own ?? 1, owner: view };
  const inherited = lodScaleOf(view.lodFrom, requests);
  if (own === undefined || own === inherited.scale) return inherited;
  return { scale: own, owner: view };
}

function paramsOf(
  scene: Scene,
  { view, camera, lodCamera, filters, casters, isFrozen }: ViewRequest,
  lodScale: number,
  drawsAllEarly: boolean,
  isStaged: boolean,
): ViewParams {
  const origin = originOf(camera, scene.bindings.precise);
  const { hysteresis } = view.lodSource.settings;
  const { runLength, rangeStep } = view.buffers.list.layout;
  const { sort, output, maxVisible } = view.settings;
  const { groupCount, clusterCount } = scene.bindings.layout;
  const { lodCount } = scene.sizes;
  const totalsStride = scanStride(groupCount);
  const isByDepth = sort !== undefined && sort !== 'id';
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
    max_inverse_size: Math.min(1 / filters.minPixels, NO_LIMIT),
    band: [1 + hysteresis, 1 - hysteresis],
    frame: view.frame,
    tested: scene.instances.count,
    lod_stride: runLength,
    max_visible: Math.min(maxVisible, runLength),
    range_step: rangeStep,
    totals_stride: totalsStride,
    first_mask: lodCount * totalsStride,
    first_listed: lodCount * (totalsStride + clusterCount * 4),
    is_sorted: isStaged && sort !== undefined,
    forward: isByDepth || output === 'meshlets' ? forwardOf(camera) : ORIGIN,
    // Two lists, one after the other, would not be in order.
    draws_all_late: sort === 'back-to-front' && !isFrozen,
    is_frozen: isFrozen,
    history_words: view.buffers.historyWords,
    first_run: view.buffers.firstRun,
    has_receivers: casters !== undefined,
    casters: casters ? packPlanes(casters, origin) : [],
  };
}

export function recordCull(
  recording: Recording,
  scene: Scene,
  ranges: OutputRanges,
  meshletTable: MeshletTable,
  requests: readonly ViewRequest[],
): void {
  scene.drivenReader()?.(recording);
  for (const request of requests) {
    const { view, camera, filters } = request;
    const { scale, owner } = lodScaleOf(view, requests);
    // With nothing in the late draws, it does no harm to draw them from where they were.
    const drawsAllEarly = view.beginFrame(camera, request.lodScale);
    const { output, sort, packed, gather } = view.settings;
    // The order of the ids is that of the meshes too, if each mesh is a run of them.
    const hasRuns =
      sort === 'id' && view.buffers.takeRuns(scene.instances.runs.table(), recording.encoder);
    const isStaged = isStagedFor(view.settings, hasRuns);
    const params = paramsOf(scene, request, scale, drawsAllEarly, isStaged);
    const keepsListed = isStaged || (!packed && (output === 'matrices' || gather.length > 0));
    const listedEnd = Number(params.first_listed) + (keepsListed ? scene.sizes.capacity : 0);
    const meshlets =
      output === 'meshlets'
        ? planMeshlets(recording, scene, meshletTable, view.settings, camera, listedEnd)
        : undefined;
    const plan: CullPlan = {
      settings: view.settings,
      buffers: view.buffers,
      camera,
      sceneVersion: scene.version,
      params,
      isStaged,
      workWords: meshlets?.end ?? listedEnd,
      meshlets,
      ranges: ranges.table(recording),
      hasHysteresis: view.lodSource.settings.hysteresis > 0,
      lodHistory: view.historyOf(owner.destroyed ? view : owner),
      precise: scene.bindings.precise,
      measures: measuresFor(scene, filters),
      hasMargin: Boolean(params.margin || params.lod_margin),
      matrices: output === 'ids' ? undefined : scene.lendMatrices(),
      eye: view.settings.cameraRelative ? camera.position : undefined,
    };
    recordPasses(recording, scene.bindings, plan);
    if (view.settings.occlusion) view.early = request.isFrozen ? undefined : plan;
  }
}
