// Checks the `receivers` of a shadow view's request, and finds where their casters can lie.

import { inflate } from '../../math/aabb.js';
import { fromFrustum } from '../../math/caster-volume.js';
import * as mat4 from '../../math/mat4.js';
import type { Aabb, CasterVolume } from '../../math/types.js';
import { badArgument, checkObject } from '../../validate/arguments.js';
import type { ShadowReceivers } from '../types.js';
import { type Camera, readCamera } from './camera.js';
import { checkAmount } from './settings.js';

const FIELDS = ['viewMatrix', 'projectionMatrix', 'depth', 'texels', 'margin', 'bounds'];
/** Taken for a map of unknown size, as larger texels keep more. */
const SMALL_MAP = { width: 128, height: 128 };

function readBounds(name: string, bounds: Aabb, margin: number): Aabb {
  const isOrdered = (axis: 'x' | 'y' | 'z'): boolean => bounds?.min?.[axis] <= bounds?.max?.[axis];
  if (!(['x', 'y', 'z'] as const).every(isOrdered))
    throw badArgument(
      `${name} is not a box; pass { min, max } round the receivers, or leave it out`,
    );
  return inflate(bounds, margin);
}

export function readReceivers(
  request: string,
  given: ShadowReceivers,
  light: Camera,
): CasterVolume {
  const name = `${request}.receivers`;
  checkObject(name, given, FIELDS);
  const { texels = 0, margin = 0 } = given;
  checkAmount(`${name}.texels`, texels);
  checkAmount(`${name}.margin`, margin);
  if (texels > 0 && !light.viewport) {
    throw badArgument(
      `${request} has receivers.texels but no viewport; pass the shadow map's viewport: { width, height }`,
    );
  }
  const { width, height } = light.viewport ?? SMALL_MAP;
  const bounds =
    given.bounds === undefined ? undefined : readBounds(`${name}.bounds`, given.bounds, margin);
  const map = {
    viewProjection: mat4.mul(light.projectionMatrix, light.viewMatrix),
    depth: light.mayBeReversed ? undefined : light.depth,
    width,
    height,
    texels,
  };
  const { planes } = fromFrustum(readCamera(name, given, margin, {}).frustum, map, bounds);
  return {
    planes: planes.map(({ normal, offset }) => ({ normal, offset: offset - light.margin })),
  };
}
