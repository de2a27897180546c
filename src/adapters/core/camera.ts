import {
  type CullRequest,
  type DepthConvention,
  frustum,
  mat4,
  type Mat4,
  type Vec3,
  vec3,
  type Viewport,
} from '../../index.js';
import { isSameMatrix, manhattanLength } from './matrices.js';

const REACH = 2 ** 41;
/** It is so deep that everything lies at its near end, where no depth buffer can hide it. */
const EVERYTHING = {
  left: -REACH,
  right: REACH,
  bottom: -REACH,
  top: REACH,
  near: -REACH,
  far: 2 ** 70,
};

/** A camera, as an engine draws with it. The matrices are copies, since culls come later. */
export interface CameraState extends Pick<
  CullRequest,
  'viewMatrix' | 'projectionMatrix' | 'depth'
> {
  readonly viewport: Viewport;
  /** Distances count as if they were this many times as short. */
  readonly zoom?: number;
  /** Its projection is not the one that is drawn with, so nothing may be culled by it. */
  readonly seesAll?: boolean;
}

/** A camera in the space of one culler, in a form that the culler accepts. */
export interface RebasedCamera extends CameraState {
  readonly zoom: number;
  readonly seesAll: boolean;
  /** Of the culler's space, in the world. */
  readonly origin: Vec3;
  /** How far the camera is from the world's origin, or 0 if it has no place. */
  readonly distanceFromOrigin: number;
}

export const isSameViewport = (a: Viewport, b: Viewport): boolean =>
  a.x === b.x && a.y === b.y && a.width === b.width && a.height === b.height;

export const isSameCameraState = (a: CameraState, b: CameraState): boolean =>
  isSameMatrix(a.viewMatrix, b.viewMatrix) &&
  isSameMatrix(a.projectionMatrix, b.projectionMatrix) &&
  isSameViewport(a.viewport, b.viewport) &&
  a.seesAll === b.seesAll;

function shifted(viewMatrix: Mat4, origin: Vec3): Mat4 {
  if (manhattanLength(origin) === 0) return viewMatrix;
  return mat4.mul(viewMatrix, mat4.fromTranslation(origin));
}

/** The culler makes its frustum in the same way. */
function hasFrustum(viewMatrix: Mat4, projectionMatrix: Mat4, depth: DepthConvention): boolean {
  try {
    frustum.fromMatrices(viewMatrix, projectionMatrix, depth);
    return true;
  } catch {
    return false;
  }
}

/** An engine still draws with a camera that the culler would refuse, so such a one sees everything. */
export function rebase(camera: CameraState, origin: Vec3): RebasedCamera {
  const { depth = 'zero-to-one', zoom = 1 } = camera;
  const { x, y, width, height } = camera.viewport;
  const viewMatrix = shifted(camera.viewMatrix, origin);
  const everything = (): Mat4 => mat4.orthographic({ ...EVERYTHING, depth });
  const projectionMatrix = camera.seesAll ? everything() : camera.projectionMatrix;
  const eye = vec3.fromArray(mat4.invert(viewMatrix), 12);
  const isPlaced =
    Math.abs(mat4.determinant(viewMatrix)) > 2 ** -100 && vec3.length(eye) < REACH / 4;
  const isAccepted = isPlaced && hasFrustum(viewMatrix, projectionMatrix, depth);
  return {
    viewMatrix: isAccepted ? viewMatrix : mat4.identity(),
    projectionMatrix: isAccepted ? projectionMatrix : everything(),
    depth,
    viewport: { x, y, width: Math.max(width, 1), height: Math.max(height, 1) },
    zoom: zoom > 2 ** -40 && zoom < Infinity ? zoom : 1,
    origin,
    distanceFromOrigin: isAccepted ? manhattanLength(vec3.add(eye, origin)) : 0,
    seesAll: camera.seesAll || !isAccepted,
  };
}
