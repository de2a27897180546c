// When a mesh is culled, in every engine. A refusal is the reason why the engine must draw it.

import type { MeshState, Traits } from './engine.js';
import { isAffine } from './matrices.js';
import { changesPicture, type MeshOptions } from './options.js';

export const UNKNOWN_BOUNDS = 'its bounds are not known; if its vertices move, give it a margin';

export const isWanted = (options: MeshOptions, isLargeEnough: boolean): boolean =>
  options.enabled ?? (isLargeEnough || changesPicture(options));

export function drawRefusal(traits: Traits, { margin }: MeshOptions): string | undefined {
  if (traits.readsIndex) return "its shader reads the instance's index";
  if (traits.movesVertices && margin === undefined)
    return 'its shader may move vertices; give it a margin';
  return undefined;
}

/** What can be told before any draw, and so before the mesh takes memory. */
export function meshRefusal(state: MeshState, options: MeshOptions): string | undefined {
  if (!isAffine(state.parent)) return 'its world matrix is projective';
  const refused = state.traits?.find((traits) => drawRefusal(traits, options));
  return refused && drawRefusal(refused, options);
}
