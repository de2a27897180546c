import { type CullRequest, mat4, type Mat4, type Vec3, vec3, type Viewport } from '../../index.js';

/** An engine places vertices in f32, which errs by a few steps of the largest coordinate. */
export const RENDERING_ERROR = 2 ** -20;
/** Beyond this, the first mesh's place is a better origin than the world's. */
const FAR = 2 ** 14;
const REACH = 2 ** 41;
const EVERYTHING = /* @__PURE__ */ mat4.orthographic({
  left: -REACH,
  right: REACH,
  bottom: -REACH,
  top: REACH,
  near: -REACH,
  far: REACH,
});

/** A camera, as an engine draws with it. */
export interface Sight extends Pick<CullRequest, 'viewMatrix' | 'projectionMatrix' | 'depth'> {
  readonly viewport: Viewport;
  /** Distances count as if they were this many times as short. */
  readonly zoom?: number;
  /** Its projection is not the one that is drawn with, so nothing may be culled by it. */
  readonly seesAll?: boolean;
}

/** A camera, as all styles take it. */
export interface Lens extends Sight {
  readonly zoom: number;
  readonly seesAll: boolean;
  /** How far the camera is from the world's origin, or 0 if it has no place. */
  readonly reach: number;
}

export function isSameMatrix(a: Mat4, b: Mat4): boolean {
  let same = 0;
  while (same < 16 && a[same] === b[same]) same++;
  return same === 16;
}

export const isSameViewport = (a: Viewport, b: Viewport): boolean =>
  a.x === b.x && a.y === b.y && a.width === b.width && a.height === b.height;

export const distanceFromOrigin = (matrix: Mat4): number =>
  Math.abs(matrix[12]) + Math.abs(matrix[13]) + Math.abs(matrix[14]) || 0;

/** Where to measure from, for meshes round this world matrix. */
export function originNear(matrix: Mat4): Vec3 {
  const [x, y, z] = [matrix[12], matrix[13], matrix[14]];
  const distance = Math.hypot(x, y, z);
  return distance > FAR && distance < 2 ** 38 ? { x, y, z } : { x: 0, y: 0, z: 0 };
}

function copyOf(matrix: Mat4): number[] {
  const copy: number[] = [];
  for (let at = 0; at < 16; at++) copy.push(matrix[at]);
  return copy;
}

/** A copy in a space whose zero is `origin`. What the culler would refuse, the engine still draws with. */
export function lensOf(sight: Sight, origin: Vec3): Lens {
  const isShifted = origin.x !== 0 || origin.y !== 0 || origin.z !== 0;
  const viewMatrix = isShifted
    ? mat4.mul(sight.viewMatrix, mat4.fromTranslation(origin))
    : copyOf(sight.viewMatrix);
  const projectionMatrix = copyOf(sight.projectionMatrix);
  const { x, y, width, height } = sight.viewport;
  const viewport = { x, y, width: Math.max(width, 1), height: Math.max(height, 1) };
  const { depth, zoom: given = 1 } = sight;
  const zoom = given > 2 ** -40 && given < Infinity ? given : 1;
  const eye = vec3.fromArray(mat4.invert(viewMatrix), 12);
  const isPlaced =
    Math.abs(mat4.determinant(viewMatrix)) > 2 ** -100 && vec3.length(eye) < REACH / 4;
  const reach = isPlaced
    ? Math.abs(eye.x + origin.x) + Math.abs(eye.y + origin.y) + Math.abs(eye.z + origin.z)
    : 0;
  if (isPlaced && !sight.seesAll && projectionMatrix.every(Number.isFinite))
    return { viewMatrix, projectionMatrix, depth, viewport, zoom, reach, seesAll: false };
  const placed = isPlaced ? viewMatrix : mat4.identity();
  return { viewMatrix: placed, projectionMatrix: EVERYTHING, viewport, zoom, reach, seesAll: true };
}
