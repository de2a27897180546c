import type { Recording } from '../gpu/recording.js';
import * as mat4 from '../math/mat4.js';
import type { DepthConvention } from '../math/types.js';
import * as vec3 from '../math/vec3.js';
import { badArgument, checkChoice, checkInteger, describe } from '../validate/arguments.js';
import { type Pyramid, recordPyramid, viewDimensionOf } from './depth-pyramid.js';
import { scratchWordsOf } from './list-sort.js';
import { type ProjectionValues, recordPasses } from './passes.js';
import type { LateRequest } from './types.js';
import { type Camera, originOf } from './views/camera.js';
import type { ViewState } from './views/view-state.js';
import type { CullPlan } from './plan.js';
import type { SceneBindings } from './scene/buffers.js';
import type { Scene } from './scene/scene.js';

export const LATE_FIELDS = ['view', 'depthTexture', 'layer', 'flipY'];

const TEXTURE_BINDING = 0x4;

/** Two steps of each format: one for the stored depth, and one for that of the tested object. */
const DEPTH_STEPS: Partial<Record<GPUTextureFormat, number>> = {
  depth16unorm: 2 / 65535,
  depth24plus: 2 ** -22,
  'depth24plus-stencil8': 2 ** -22,
  depth32float: 0,
  'depth32float-stencil8': 0,
};

/** Each turns clip z into what the pyramid holds, as factors of z and w. */
const PYRAMID_DEPTH: Record<DepthConvention, readonly [number, number]> = {
  'zero-to-one': [1, 0],
  'minus-one-to-one': [0.5, 0.5],
  reversed: [-1, 0],
};

/** Up to here a renderer may well use absolute f32 positions, and err by a few of their steps. */
const ABSOLUTE_RENDERING_RANGE = 2 ** 16;
const ABSOLUTE_RENDERING_ERROR = 2 ** -20;

/** A checked request of `cullLate`. */
export interface LateViewRequest {
  readonly view: ViewState;
  readonly early: CullPlan;
  readonly texture: GPUTexture;
  readonly layer: number;
  readonly flipY: boolean;
  readonly viewport: readonly number[];
}

function checkTexture(name: string, texture: GPUTexture): void {
  if (typeof texture?.createView !== 'function')
    throw badArgument(`${name} is ${describe(texture)}; pass the GPUTexture, not a view of it`);
  if (!(texture.format in DEPTH_STEPS)) {
    throw badArgument(
      `${name} has the format ${texture.format}; use one of ${Object.keys(DEPTH_STEPS).join(', ')}`,
    );
  }
  if ((texture.usage & TEXTURE_BINDING) === 0) {
    throw badArgument(
      `${name} lacks TEXTURE_BINDING usage; add GPUTextureUsage.TEXTURE_BINDING when you create it`,
    );
  }
  if (viewDimensionOf(texture) === 'cube') {
    throw badArgument(
      `${name} can only be bound as a cube; create it with a textureBindingViewDimension of '2d-array'`,
    );
  }
}

function readLayer(name: string, { depthTexture, layer }: LateRequest): number {
  const layers = depthTexture.depthOrArrayLayers;
  if (layer === undefined && layers > 1) {
    throw badArgument(
      `${name}.depthTexture has ${layers} layers; pass a texture with one, or the layer that the view was drawn to`,
    );
  }
  if (layer !== undefined) checkInteger(`${name}.layer`, layer, 0, layers - 1);
  return layer ?? 0;
}

/** The pixels that the view was drawn to. A wrong guess would hide the wrong things. */
function drawnRectangle(name: string, { viewport }: Camera, texture: GPUTexture): number[] {
  const { x, y, width, height } = viewport ?? {
    x: 0,
    y: 0,
    width: texture.width,
    height: texture.height,
  };
  const placed = x !== undefined || y !== undefined;
  const left = x ?? 0;
  const top = y ?? 0;
  const inside =
    left >= 0 && top >= 0 && left + width <= texture.width && top + height <= texture.height;
  if (placed ? !inside : width !== texture.width || height !== texture.height) {
    throw badArgument(
      `${name} is ${texture.width} x ${texture.height}, but the view was culled with a viewport of ${width} x ${height} at ${left}, ${top}; pass the texture's size, or x and y too for a part of it`,
    );
  }
  return [left, top, width, height];
}

export function readLateRequest(
  scene: Scene,
  name: string,
  view: ViewState,
  request: LateRequest,
): LateViewRequest {
  const { depthTexture: texture, flipY = false } = request;
  if (!view.settings.occlusion)
    throw badArgument(`${name}.view has no late phase; create it with { occlusion: true }`);
  const { early } = view;
  if (!early)
    throw badArgument(
      `${name}.view has no cull to finish; call cull, draw view.draws, then call cullLate once`,
    );
  if (early.sceneVersion !== scene.version) {
    throw badArgument(
      `${name}.view was culled before edits that another cull or a query has since applied; edit before cull or after cullLate`,
    );
  }
  // The cull may have had buffers that found no memory, and have since been given up.
  const { instanceBuffers, meshBuffers } = scene.bindings;
  for (const { allocation } of [early.buffers, instanceBuffers, meshBuffers])
    if (allocation.failure) throw allocation.failure;
  checkTexture(`${name}.depthTexture`, texture);
  checkChoice(`${name}.flipY`, flipY, [true, false]);
  return {
    view,
    early,
    texture,
    layer: readLayer(name, request),
    flipY,
    viewport: drawnRectangle(`${name}.depthTexture`, early.camera, texture),
  };
}

function packProjection({ early, texture, flipY, viewport }: LateViewRequest): ProjectionValues {
  const { camera, precise } = early;
  const origin = originOf(camera, precise);
  const clip = mat4.mul(
    camera.projectionMatrix,
    mat4.mul(camera.viewMatrix, mat4.fromTranslation(origin)),
  );
  const [ofZ, ofW] = PYRAMID_DEPTH[camera.depth];
  for (let z = 2; z < 16; z += 4) clip[z] = ofZ * clip[z] + ofW * clip[z + 1];
  if (flipY) for (let y = 1; y < 16; y += 4) clip[y] = -clip[y];
  const margin =
    camera.margin +
    Math.min(vec3.length(origin), ABSOLUTE_RENDERING_RANGE) * ABSOLUTE_RENDERING_ERROR;
  return { clip, depth_step: DEPTH_STEPS[texture.format]!, viewport, margin };
}

const isReversed = ({ early }: LateViewRequest): boolean => early.camera.depth === 'reversed';

const shareDepth = (a: LateViewRequest, b: LateViewRequest): boolean =>
  a.texture === b.texture && a.layer === b.layer && isReversed(a) === isReversed(b);

/** Records one call of `cullLate`. */
export function recordLatePhase(
  recording: Recording,
  bindings: SceneBindings,
  requests: readonly LateViewRequest[],
): void {
  const start = Math.max(...requests.map(({ early }) => scratchWordsOf(early)));
  let pyramid: Pyramid | undefined;
  for (const [index, request] of requests.entries()) {
    const { view, early, texture, layer } = request;
    if (!pyramid || !shareDepth(request, requests[index - 1]))
      pyramid = recordPyramid(recording, texture, isReversed(request), { start, layer });
    recordPasses(recording, bindings, early, { pyramid, projection: packProjection(request) });
    view.early = undefined;
  }
}
