import { badArgument } from '../../validate/arguments.js';
import { checkAllHaveMeshlets, checkMatricesFit } from '../meshlets/checks.js';
import type { Scene } from '../scene/scene.js';
import type { ViewSettings } from './settings.js';

/** Throws unless every instance that the view may list has what the view outputs of it. */
export function checkOutputs(
  name: string,
  scene: Scene,
  { output, gather }: ViewSettings,
  layers: number,
): void {
  if (output === 'meshlets') {
    checkAllHaveMeshlets(name, scene, layers);
    const { borrowed } = scene;
    if (borrowed) checkMatricesFit(scene.arena.device, borrowed.count, borrowed.stride);
  }
  for (let index = 0; index < gather.length; index++) {
    const { count, offset, stride } = gather[index];
    const end = scene.instances.findEnd();
    if (end <= count) continue;
    throw badArgument(
      `${name} has ${count} records in gather[${index}].buffer, and id ${end - 1} is in use; create the view with a buffer of ${offset + scene.sizes.capacity * stride} bytes`,
    );
  }
}
