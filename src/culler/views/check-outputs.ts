import { badArgument } from '../../validate/arguments.js';
import { checkAllHaveMeshlets, checkMatricesFit } from '../meshlets/checks.js';
import type { Shared } from '../shared.js';
import type { ViewSettings } from './settings.js';

/** Throws unless every instance that the view may list has what the view outputs of it. */
export function checkOutputs(
  name: string,
  { device, scene }: Shared,
  { output, gather }: ViewSettings,
  layers: number,
): void {
  if (output === 'meshlets') {
    checkAllHaveMeshlets(name, scene, layers);
    const { borrowed } = scene;
    if (borrowed) checkMatricesFit(device, borrowed.count, borrowed.stride);
  }
  for (let index = 0; index < gather.length; index++) {
    const { count, offset, stride } = gather[index];
    const end = scene.roster.idEnd > count ? scene.roster.findEnd() : 0;
    if (end <= count) continue;
    throw badArgument(
      `${name} has ${count} records in gather[${index}].buffer, and id ${end - 1} is in use; create the view with a buffer of ${offset + scene.sizes.capacity * stride} bytes`,
    );
  }
}
