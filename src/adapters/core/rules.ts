// When a mesh is culled, in every engine. A refusal is the reason why the engine must draw it.

import type { MeshState, Traits } from './engine.js';
import { isAffine } from './matrices.js';
import { changesPicture, type MeshOptions } from './options.js';

export const UNKNOWN_BOUNDS = 'its bounds are not known; if its vertices move, give it a margin';
export const COPLANAR = 'its instances are flat and share a plane, so their order stacks them';
const DEPENDS_ON_ORDER = 'its material depends on the order of its instances';

/** Whether the user has asked for this mesh in particular. */
export const isAskedFor = (options: MeshOptions): boolean =>
  options.enabled ?? changesPicture(options);

export const isWanted = (options: MeshOptions, isLargeEnough: boolean): boolean =>
  options.enabled ?? (isLargeEnough || changesPicture(options));

function shaderRefusal(traits: Traits, { margin }: MeshOptions): string | undefined {
  if (traits.readsIndex) return "its shader reads the instance's index";
  if (traits.movesVertices && margin === undefined)
    return 'its shader may move vertices; give it a margin';
  return undefined;
}

const mayReorder = (state: MeshState, options: MeshOptions): boolean =>
  changesPicture(options) && !state.isSortedByEngine;

/** What can be told before any draw, and so before the mesh takes memory. */
export function meshRefusal(state: MeshState, options: MeshOptions): string | undefined {
  if (!isAffine(state.parent)) return 'its world matrix is projective';
  if (!state.traits) return undefined;
  let isOrderFree = mayReorder(state, options);
  for (const traits of state.traits) {
    const refusal = shaderRefusal(traits, options);
    if (refusal) return refusal;
    isOrderFree ||= traits.isOrderFree;
  }
  return isOrderFree ? undefined : DEPENDS_ON_ORDER;
}

export function drawRefusal(
  state: MeshState,
  options: MeshOptions,
  traits: Traits,
  isDepthOnly: boolean,
): string | undefined {
  const isOrderFree = traits.isOrderFree || isDepthOnly || mayReorder(state, options);
  return shaderRefusal(traits, options) ?? (isOrderFree ? undefined : DEPENDS_ON_ORDER);
}
