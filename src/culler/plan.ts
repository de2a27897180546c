// What the passes of one view's cull are given.

import source from '../../shaders/culler/test-early.wgsl?kernel';
import type { Records } from '../gpu/buffer-arguments.js';
import type { BufferSlice } from '../gpu/buffers.js';
import { shaderOf } from '../gpu/shader.js';
import type { ValuesOf } from '../gpu/structs.js';
import type { Vec3 } from '../math/types.js';
import type { MeshletPlan } from './meshlets/plan.js';
import type { SceneBindings } from './scene/buffers.js';
import type { Scene } from './scene/scene.js';
import type { ViewFilters } from './types.js';
import type { Camera } from './views/camera.js';
import type { DrawList } from './views/draw-list.js';
import type { ViewSettings } from './views/settings.js';
import type { ViewBuffers } from './views/view-buffers.js';

export const { ViewParams } = shaderOf(source).structs;
export type ViewParams = ValuesOf<typeof ViewParams>;

/** What `cull` has decided for a view. Its late phase goes by the same plan. */
export interface CullPlan {
  readonly settings: ViewSettings;
  readonly buffers: ViewBuffers;
  readonly camera: Camera;
  readonly sceneVersion: number;
  readonly params: ViewParams;
  readonly ranges: BufferSlice;
  /** That of the view which chooses the LODs counts. */
  readonly hasHysteresis: boolean;
  readonly lodHistory: BufferSlice;
  readonly precise: boolean;
  /** Some LOD or filter depends on distance or size. */
  readonly measures: boolean;
  /** The view has one, or the view that chooses its LODs. */
  readonly hasMargin: boolean;
  /** The ids are sorted or expanded before they are output. */
  readonly isStaged: boolean;
  /** Of working memory, before any sort's or pyramid's. */
  readonly workWords: number;
  readonly meshlets?: MeshletPlan;
  /** Set if the view outputs them, or meshlets. */
  readonly matrices?: Records;
  /** Subtracted from the matrices that are output. */
  readonly eye?: Vec3;
}

export const isStagedFor = ({ sort, output }: ViewSettings, hasRuns: boolean): boolean =>
  (sort !== undefined && !hasRuns) || output === 'meshlets';

export const measuresFor = ({ meshes }: Scene, filters: Required<ViewFilters>): boolean =>
  meshes.hasThresholds || filters.maxDistance < Infinity || filters.minPixels > 0;

type Flag =
  | 'MEASURES'
  | 'HAS_MARGIN'
  | 'HYSTERESIS'
  | 'OCCLUSION'
  | 'IS_LATE'
  | 'LISTS_EARLY_AGAIN'
  | 'STAGED'
  | 'BY_ID'
  | 'GATHERS'
  | 'CAMERA_RELATIVE'
  | 'BACK_TO_FRONT';

export type ViewConstants = Record<'LODS' | 'LANES', number> & Record<Flag, boolean>;

export type ViewResources = Record<
  'view_params' | 'work' | 'state' | 'lod_history' | 'ranges',
  BufferSlice
>;

/** What every pass of a view is given. */
export type PassInputs = readonly [
  SceneBindings['resources'],
  DrawList['resources'],
  ViewConstants,
  ViewResources,
];
