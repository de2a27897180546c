// Planes come from matrices as in Gribb and Hartmann, "Fast Extraction of Viewing Frustum Planes
// from the World-View-Projection Matrix", 2001.

import { CullError } from '../errors.js';
import { checkCamera, checkProjection, isIdentity } from './camera-mistakes.js';
import { checkFiniteMat4, checkFiniteVec3, checkPerspective, checkViewVolume } from './checks.js';
import { type Coefficients, pullBack } from './coefficients.js';
import { cameraAxes, depthRange, forwardZ } from './conventions.js';
import { formatVec3 } from './format.js';
import { isValid } from './frustum-planes.js';
import * as plane from './plane.js';
import type {
  DepthConvention,
  Frustum,
  Mat4,
  PerspectiveCamera,
  Plane,
  Vec3,
  ViewVolume,
} from './types.js';
import * as vec3 from './vec3.js';

const F32_NOISE = 4 * 2 ** -23;
const F64_NOISE = 16 * 2 ** -52;

/** The entries that the normals of the near and far planes are made from. */
const DEPTH_ENTRIES = [2, 3, 6, 7, 10, 11];

/**
 * The half-space on one side of a depth, or nothing when that depth is at infinity. There the z and
 * w rows cancel, and what rounding leaves of the normal points anywhere. The offset cannot tell:
 * far from the origin it cancels too.
 */
function depthHalfSpace(m: Mat4, depth: number, inward: number): Coefficients | undefined {
  const row = pullBack([0, 0, inward, -inward * depth], m);
  // At depth 0 nothing is subtracted, so even a tiny normal keeps all of its f32 digits.
  const cancelsInF32 = depth !== 0 && DEPTH_ENTRIES.every((i) => Math.fround(m[i]) === m[i]);
  const noise = (cancelsInF32 ? F32_NOISE : F64_NOISE) * Math.hypot(m[3], m[7], m[11]);
  return Math.hypot(row[0], row[1], row[2]) > noise ? row : undefined;
}

/** The six half-spaces that the matrix takes into the clip volume. */
function clipHalfSpaces(name: string, m: Mat4, depth: DepthConvention): Coefficients[] {
  const range = depthRange(depth);
  const towardFar = Math.sign(range.far - range.near);
  const near = depthHalfSpace(m, range.near, towardFar);
  if (!near) {
    throw new CullError(
      'invalid-argument',
      `${name} has no near plane when depth is '${depth}'; ` +
        'pass a projection with the depth convention that it was made for',
    );
  }
  return [
    near,
    depthHalfSpace(m, range.far, -towardFar) ?? [0, 0, 0, 1],
    pullBack([1, 0, 0, 1], m),
    pullBack([-1, 0, 0, 1], m),
    pullBack([0, -1, 0, 1], m),
    pullBack([0, 1, 0, 1], m),
  ];
}

function fromHalfSpaces(name: string, halfSpaces: Coefficients[]): Frustum {
  const frustum = { planes: halfSpaces.map(plane.fromCoefficients) };
  if (isValid(frustum)) return frustum;
  throw new CullError(
    'invalid-argument',
    `${name} gives a plane with no direction; pass a camera with no zero scale`,
  );
}

/**
 * What a view-projection matrix sees, with unit normals. The matrix may be off-axis, oblique,
 * mirrored or of either handedness. A far plane that the matrix cannot tell from an infinite one
 * (in f32, from about 2 million times the near distance) becomes `plane.atInfinity()`. It throws
 * for a matrix that it can tell is row-major.
 */
export function fromMatrix(viewProjection: Mat4, depth: DepthConvention = 'zero-to-one'): Frustum {
  checkFiniteMat4('viewProjection', viewProjection);
  checkProjection('viewProjection', viewProjection);
  return fromHalfSpaces('viewProjection', clipHalfSpaces('viewProjection', viewProjection, depth));
}

/** As `fromMatrix` of `projection * view`, but more precise far from the origin. It also throws if the two are swapped. */
export function fromMatrices(
  view: Mat4,
  projection: Mat4,
  depth: DepthConvention = 'zero-to-one',
): Frustum {
  checkFiniteMat4('view', view);
  checkFiniteMat4('projection', projection);
  checkCamera('view', view, 'projection', projection);
  if (isIdentity(projection)) return fromHalfSpaces('view', clipHalfSpaces('view', view, depth));
  // Rows cancel in view space, before the camera's position can swamp their difference.
  const inViewSpace = clipHalfSpaces('projection', projection, depth);
  const inWorldSpace = inViewSpace.map((row) => pullBack(row, view));
  return fromHalfSpaces('projection * view', inWorldSpace);
}

/** What a perspective camera sees, with no matrix in between. `far` may be `Infinity`. */
export function fromCamera(camera: PerspectiveCamera): Frustum {
  checkFiniteVec3('position', camera?.position);
  const { position, near, far } = camera;
  checkFiniteVec3('forward', camera.forward);
  checkPerspective(camera);
  const forward = vec3.normalize(camera.forward);
  if (!vec3.isNormalized(forward)) {
    throw new CullError(
      'invalid-argument',
      `forward is ${formatVec3(camera.forward)}; pass a direction that is not zero`,
    );
  }
  const { right, up } = cameraAxes(forward, camera.up, camera.handedness);
  const slopeY = Math.tan(camera.fovY / 2);
  const slopeX = slopeY * camera.aspect;
  const side = (inward: Vec3, slope: number): Plane =>
    plane.fromPointNormal(position, vec3.addScaled(inward, forward, slope));
  return {
    planes: [
      ...depthPlanes(forward, vec3.dot(forward, position), near, far),
      side(right, slopeX),
      side(vec3.negate(right), slopeX),
      side(vec3.negate(up), slopeY),
      side(up, slopeY),
    ],
  };
}

/** What a parallel projection sees, in view space. `near` may be negative and `far` `Infinity`. */
export function orthographic(volume: ViewVolume): Frustum {
  checkViewVolume(volume);
  const { left, right, bottom, top, near, far } = volume;
  const x = Math.sign(right - left);
  const y = Math.sign(top - bottom);
  return {
    planes: [
      ...depthPlanes(vec3.create(0, 0, forwardZ(volume.handedness)), 0, near, far),
      plane.fromCoefficients([x, 0, 0, -x * left]),
      plane.fromCoefficients([-x, 0, 0, x * right]),
      plane.fromCoefficients([0, -y, 0, y * top]),
      plane.fromCoefficients([0, y, 0, -y * bottom]),
    ],
  };
}

/** The near and far planes of a camera that stands at `start` along its unit view direction. */
function depthPlanes(forward: Vec3, start: number, near: number, far: number): Plane[] {
  const farPlane = { normal: vec3.negate(forward), offset: -(start + far) };
  return [
    plane.normalize({ normal: forward, offset: start + near }),
    far === Infinity ? plane.atInfinity() : plane.normalize(farPlane),
  ];
}
