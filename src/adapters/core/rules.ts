// When a mesh is culled, in every engine. A refusal is the reason why the engine must draw it.

import type { MeshState, Traits } from './engine.js';
import { isAffine } from './matrices.js';
import { autoLodsOf, changesPicture, type MeshOptions, type SceneOptions } from './options.js';
import { MOVES_VERTICES, PROJECTIVE, READS_INDEX, type Refusal } from './refusals.js';

export const isWanted = (
  scene: SceneOptions,
  options: MeshOptions,
  isLargeEnough: boolean,
): boolean =>
  options.enabled ??
  (isLargeEnough || changesPicture(options) || autoLodsOf(scene, options) !== undefined);

export function drawRefusal(traits: Traits, { margin }: MeshOptions): Refusal | undefined {
  if (traits.readsIndex) return READS_INDEX;
  if (traits.movesVertices && margin === undefined) return MOVES_VERTICES;
  return undefined;
}

/** What can be told before any draw, and so before the mesh takes memory. */
export function meshRefusal(state: MeshState, options: MeshOptions): Refusal | undefined {
  if (!isAffine(state.parent)) return PROJECTIVE;
  const refused = state.traits?.find((traits) => drawRefusal(traits, options));
  return refused && drawRefusal(refused, options);
}
