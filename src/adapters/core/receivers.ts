// With occlusion, a shadow map that serves one camera for one frame leaves out the casters that this camera cannot tell of.

import { type Aabb, mat4, type ShadowReceivers, vec3 } from '../../index.js';
import type { RebasedCamera } from './camera.js';

/** Temporal antialiasing shifts the camera after its shadows are drawn. */
const JITTER_PIXELS = 2;

/** How far an engine's look-ups stray from a receiver's place in the map. */
export interface LookUp {
  readonly texels: number;
  /** In the world. */
  readonly margin: number;
  /** Round all that takes a shadow in the view, if that is known. */
  readonly bounds?: Aabb;
}

/** Nothing for settings that make no sense. */
export function lookUpOf(texels: number, margin: number): LookUp | undefined {
  return [texels, margin].every((one) => one >= 0 && one < 2 ** 30)
    ? { texels, margin }
    : undefined;
}

/** The most that a step in a shadow map's depth is in the world. */
export function depthStepOf(near: number, far: number, isPerspective: boolean): number {
  return Math.abs(far - near) * (isPerspective ? far / near : 1);
}

export function receiversOf(viewer: RebasedCamera, lookUp: LookUp): ShadowReceivers | undefined {
  if (viewer.seesAll) return undefined;
  const { viewMatrix, depth, viewport, origin } = viewer;
  const { min, max } = lookUp.bounds ?? {};
  const bounds = min && max && { min: vec3.sub(min, origin), max: vec3.sub(max, origin) };
  const shareOf = (pixels: number): number => pixels / (pixels + 2 * JITTER_PIXELS);
  const widen = mat4.fromScale({ x: shareOf(viewport.width), y: shareOf(viewport.height), z: 1 });
  return {
    ...lookUp,
    bounds,
    viewMatrix,
    projectionMatrix: mat4.mul(widen, viewer.projectionMatrix),
    depth,
  };
}
