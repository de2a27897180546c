import type { Sphere, Vec3 } from './types.js';
import * as vec3 from './vec3.js';

/** The furthest point along `direction` of a sphere that is not empty. Zero gives the centre. */
export function support(sphere: Sphere, direction: Vec3): Vec3 {
  return vec3.addScaled(sphere.center, vec3.normalize(direction), sphere.radius);
}
