// Checks the requests of a `cull`. Whatever throws does so here, before anything is changed.

import { CullError } from '../errors.js';
import type { CasterVolume } from '../math/types.js';
import { badArgument, checkChoice } from '../validate/arguments.js';
import { NO_LIMIT } from './scene/layout.js';
import type { Scene } from './scene/scene.js';
import type { CullRequest, ViewFilters } from './types.js';
import { type Camera, readCamera } from './views/camera.js';
import { checkOutputs } from './views/check-outputs.js';
import { readReceivers } from './views/receivers.js';
import { FILTER_NAMES, readFilters } from './views/settings.js';
import type { ViewState } from './views/view-state.js';

export const REQUEST_FIELDS = [
  'view',
  'viewMatrix',
  'projectionMatrix',
  'depth',
  'viewport',
  'receivers',
  'frozen',
  ...FILTER_NAMES,
];

/** A checked request. */
export interface ViewRequest {
  readonly view: ViewState;
  readonly camera: Camera;
  /** The camera that chooses its LODs. */
  lodCamera: Camera;
  readonly filters: Required<ViewFilters>;
  /** Only if the request has `receivers`. */
  readonly casters?: CasterVolume;
  readonly isFrozen: boolean;
  /** Only if the request or the view's options give one, or the LODs cannot be measured. */
  lodScale?: number;
}

/** `views` has the view of each request. */
export function readRequests(
  scene: Scene,
  views: readonly ViewState[],
  given: readonly CullRequest[],
): ViewRequest[] {
  const requests = given.map((request, index): ViewRequest => {
    const name = `requests[${index}]`;
    const view = views[index];
    const filters = readFilters(name, request, view.settings);
    const camera = readCamera(name, request, filters.margin, view.settings);
    const { receivers, frozen = false } = request;
    // The history of meshlets lasts for one frame.
    checkChoice(
      `${name}.frozen`,
      frozen,
      view.settings.output === 'meshlets' ? [false] : [true, false],
    );
    const casters = receivers === undefined ? undefined : readReceivers(name, receivers, camera);
    if (filters.minPixels > 0 && !camera.viewport)
      throw badArgument(`${name} has minPixels but no viewport; pass viewport: { width, height }`);
    checkOutputs(`${name}.view`, scene, view.settings, filters.layers);
    if (view.lodSource.destroyed)
      throw new CullError(
        'destroyed',
        `${name}.view takes its LOD from a destroyed view; create it again`,
      );
    const lodScale = request.lodScale ?? view.givenLodScale;
    return {
      view,
      camera,
      lodCamera: camera,
      filters: measurable(filters, camera),
      casters,
      isFrozen: frozen,
      lodScale,
    };
  });
  for (const [index, request] of requests.entries()) {
    request.lodCamera = lodCameraOf(scene, requests, index);
    // At this scale every instance takes its finest LOD, and none passes a last threshold.
    if (!canChooseLods(scene, request.lodCamera)) request.lodScale = 0;
  }
  return requests;
}

/** Leaves out the filters that need an eye, if the camera has none. */
function measurable(filters: Required<ViewFilters>, camera: Camera): Required<ViewFilters> {
  if (camera.hasEye) return filters;
  const minPixels = camera.perspective ? 0 : filters.minPixels;
  return { ...filters, maxDistance: Infinity, minPixels };
}

/** Only the sizes under an orthographic camera need no eye. */
function canChooseLods({ meshes }: Scene, { hasEye, perspective }: Camera): boolean {
  if (hasEye || !meshes.hasThresholds) return true;
  if (perspective) return false;
  return meshes.list.every((mesh) => !mesh || mesh.lods.bySize || mesh.lods.limits[0] >= NO_LIMIT);
}

/** From this call if the view that chooses the LODs is in it, or else from that view's last. */
function lodCameraOf({ meshes }: Scene, requests: readonly ViewRequest[], index: number): Camera {
  const { lodSource } = requests[index].view;
  const camera = requests.find(({ view }) => view === lodSource)?.camera ?? lodSource.camera;
  if (!camera)
    throw badArgument(
      `requests[${index}].view takes its LOD from a view that was never culled; pass that view too`,
    );
  if (meshes.needsViewport && !camera.viewport) {
    throw badArgument(
      `requests[${index}] needs a viewport, as a mesh has LODs by minPixels; pass viewport: { width, height } with the view that chooses the LODs`,
    );
  }
  return camera;
}
