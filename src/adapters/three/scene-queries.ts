// Checks and copies a query's argument, which the caller may go on to change, and then loads what answers it.

import type { Box3, Frustum, Object3D, Raycaster } from 'three/webgpu';
import { badArgument, describe } from '../core/arguments.js';
import type { CulledScene } from './culled-scene.js';
import type * as Queries from './queries/index.js';
import type { SceneQueries } from './query-types.js';

let loaded: typeof Queries | undefined;

/** An `import()` resolves its module again each time, which is a large share of a click. */
async function loadQueries(): Promise<typeof Queries> {
  loaded ??= await import('./queries/index.js');
  return loaded;
}

function copyOfRaycaster(given: Raycaster): Raycaster {
  if (typeof given?.intersectObject !== 'function')
    throw badArgument(`raycaster is ${describe(given)}; pass a Raycaster`);
  const ray = given.ray.clone();
  const length = ray.direction.length();
  if (!(length > 0 && Number.isFinite(length + ray.origin.length())))
    throw badArgument('raycaster.ray is not finite, or has no direction; check its camera for NaN');
  if (Math.abs(length - 1) > 2 ** -40) ray.direction.normalize();
  const inheritor = <Of extends object>(from: Of, own: Partial<Of>): Of =>
    Object.assign(Object.create(from) as Of, from, own);
  return inheritor(given, { ray, layers: inheritor(given.layers, {}) });
}

/** `culledNow` throws once the culling is disposed of. */
export function queriesOf(scene: Object3D, culledNow: () => CulledScene | undefined): SceneQueries {
  return {
    async raycast(given) {
      const raycaster = copyOfRaycaster(given);
      const culled = culledNow();
      return (await loadQueries()).raycast(scene, culled, raycaster);
    },
    async select(given) {
      if (!(given as Box3)?.isBox3 && !(given as Frustum)?.planes)
        throw badArgument(`shape is ${describe(given)}; pass a Box3 or a Frustum`);
      const shape = given.clone();
      if ('isBox3' in shape && [...shape.min, ...shape.max].some(Number.isNaN))
        throw badArgument('shape has a NaN; check the points that it was made from');
      const culled = culledNow();
      return (await loadQueries()).select(scene, culled, shape);
    },
  };
}
