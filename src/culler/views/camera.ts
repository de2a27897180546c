import { checkCamera, isIdentity, isView } from '../../math/camera-mistakes.js';
import { depthRange } from '../../math/conventions.js';
import * as frustum from '../../math/frustum.js';
import * as mat4 from '../../math/mat4.js';
import * as plane from '../../math/plane.js';
import type { DepthConvention, Frustum, Vec3 } from '../../math/types.js';
import * as vec3 from '../../math/vec3.js';
import * as world from '../../math/world.js';
import {
  badArgument,
  checkChoice,
  checkFloats,
  describe,
  isCoordinate,
} from '../../validate/arguments.js';
import { rowOf } from '../../validate/matrices.js';
import { ORIGIN } from '../../validate/planes.js';
import type { CullRequest, Viewport } from '../types.js';
import { isReversedPerspective, looksFromOrigin, mayBeReversedBox } from './camera-doubts.js';
import type { ViewSettings } from './settings.js';

const DEPTHS: readonly DepthConvention[] = ['zero-to-one', 'minus-one-to-one', 'reversed'];

/** A checked copy of what a request says about its camera. */
export interface Camera {
  readonly frustum: Frustum;
  /** The origin of view space. */
  readonly position: Vec3;
  /** Where it looks from, which differs if the projection holds a part of the view. */
  readonly eye: Vec3;
  /** Otherwise its matrices do not say where it is, and nothing may be culled by `eye`. */
  readonly hasEye: boolean;
  /** It is certain from where it looks, and that the sides which face it are the fronts. */
  readonly seesFronts: boolean;
  readonly perspective: boolean;
  /** No `depth` was given, and the default may have the wrong end as the near one. */
  readonly mayBeReversed: boolean;
  /** A sphere is radius * pixelScale pixels wide, over its distance under perspective. */
  readonly pixelScale: number;
  readonly margin: number;
  readonly viewMatrix: readonly number[];
  readonly projectionMatrix: readonly number[];
  readonly depth: DepthConvention;
  readonly viewport?: Viewport;
}

function copyMatrix(name: string, matrix: ArrayLike<number>): number[] {
  checkFloats(name, matrix);
  if (matrix.length !== 16)
    throw badArgument(`${name} has ${matrix.length} numbers; pass a column-major mat4 of 16`);
  // Array.from would go through an iterator, which takes ten times as long.
  const copy: number[] = [];
  for (let i = 0; i < 16; i++) copy.push(matrix[i]);
  const bad = copy.findIndex((value) => !Number.isFinite(value));
  if (bad >= 0)
    throw badArgument(
      `${name}[${bad}] is ${copy[bad]}; check the camera for a zero size or direction`,
    );
  return copy;
}

function copyViewport(name: string, viewport: Viewport): Viewport {
  const { x, y, width, height } = viewport ?? {};
  const numbers = [x ?? 0, y ?? 0, width, height];
  if (!numbers.every(Number.isFinite) || !(width > 0 && height > 0)) {
    throw badArgument(
      `${name} is ${describe(viewport)} of ${width} x ${height}; pass { width, height } in pixels, both over 0`,
    );
  }
  return { x, y, width, height };
}

function holdsEye(projection: readonly number[]): boolean {
  const isPerspective = projection[3] || projection[7] || projection[11];
  return Boolean(isPerspective && (projection[12] || projection[13] || projection[15]));
}

/** The apex of a perspective frustum, if it has one within range. */
function apexOf(clip: readonly number[]): Vec3 | undefined {
  // It is the one point whose clip x, y and w are all zero.
  const inverse = mat4.invert(clip);
  const eye = vec3.scale(vec3.fromArray(inverse, 8), 1 / inverse[11]);
  return isCoordinate(vec3.length(eye)) ? eye : undefined;
}

/** The length of the y row across the line of sight, which leaves out an off-axis shift. */
function magnification(m: readonly number[]): number {
  const upward = rowOf(m, 1);
  const forward = rowOf(m, 3);
  const depth = vec3.length(forward);
  return depth > 0 ? vec3.length(vec3.cross(upward, forward)) / depth : vec3.length(upward);
}

/** The origin of view space. */
function positionOf(name: string, viewMatrix: readonly number[]): Vec3 {
  const inverse = mat4.invert(viewMatrix);
  const position = vec3.fromArray(inverse, 12);
  if (inverse.every((value) => value === 0) || !isCoordinate(vec3.length(position))) {
    throw badArgument(
      `${name} has no inverse within 2^40 of the origin; pass the inverse of the camera's world matrix`,
    );
  }
  return position;
}

const keepsFronts = (view: readonly number[]): boolean =>
  !(view[3] || view[7] || view[11]) &&
  Math.abs(view[15] - 1) < 2 ** -20 &&
  mat4.determinant(view) > 0;

/** For a camera with no `depth` that may be reversed. Throws if the view has no answer that suits both. */
function checkNeedsNoDepth(
  name: string,
  settings: Partial<ViewSettings>,
  perspective: boolean,
): void {
  const { sort, occlusion } = settings;
  const sortsByDepth = sort === 'back-to-front' || sort === 'front-to-back';
  if (!occlusion && (perspective || !sortsByDepth)) return;
  throw badArgument(
    `${name}.depth is undefined, but the projection may be reversed, and the view's ${occlusion ? 'occlusion' : 'sort'} must know which end is near; pass depth: 'reversed' or 'zero-to-one'`,
  );
}

/** The near plane comes first, and then the far one. */
const withoutPlanes = ({ planes }: Frustum, count: number): Frustum => ({
  planes: planes.map((one, index) => (index < count ? plane.atInfinity() : one)),
});

export function readCamera(
  name: string,
  request: Omit<CullRequest, 'view'>,
  margin: number,
  settings: Partial<ViewSettings>,
): Camera {
  const { depth = 'zero-to-one' } = request;
  checkChoice(`${name}.depth`, depth, DEPTHS);
  const viewName = `${name}.viewMatrix`;
  const projectionName = `${name}.projectionMatrix`;
  const givenView = copyMatrix(viewName, request.viewMatrix);
  const givenProjection = copyMatrix(projectionName, request.projectionMatrix);
  const viewport =
    request.viewport === undefined ? undefined : copyViewport(`${name}.viewport`, request.viewport);
  checkCamera(viewName, givenView, projectionName, givenProjection);
  const position = isView(givenView) ? positionOf(viewName, givenView) : ORIGIN;

  // A view-projection may stand on either side of an identity.
  const isAllInView = isIdentity(givenProjection);
  const viewMatrix = isAllInView ? givenProjection : givenView;
  const projectionMatrix = isAllInView ? givenView : givenProjection;
  const exact = frustum.fromMatrices(viewMatrix, projectionMatrix, depth);
  const seen = margin > 0 ? frustum.expand(exact, margin) : exact;

  // The lengths of the y and w rows tell how a unit of the world is magnified, whatever the view's scale.
  const clip = mat4.mul(projectionMatrix, viewMatrix);
  const viewScale = vec3.length(rowOf(viewMatrix, 1));
  const depthScale = vec3.length(rowOf(clip, 3));
  const perspective = depthScale > 0;
  const zoom =
    (magnification(projectionMatrix) * viewScale) / (perspective ? depthScale : Math.abs(clip[15]));

  const apex = holdsEye(projectionMatrix) ? apexOf(clip) : position;
  const eye = apex ?? position;
  const hasEye = perspective
    ? apex !== undefined
    : !isAllInView && looksFromOrigin(viewMatrix, projectionMatrix, depthRange(depth));
  const mayBeReversed =
    request.depth === undefined &&
    (perspective
      ? isReversedPerspective(clip, eye)
      : mayBeReversedBox(viewMatrix, projectionMatrix));
  if (mayBeReversed) checkNeedsNoDepth(name, settings, perspective);
  return {
    frustum: settings.ignoreNearPlane ? withoutPlanes(seen, mayBeReversed ? 2 : 1) : seen,
    position,
    eye,
    hasEye,
    seesFronts: (perspective ? hasEye : !mayBeReversed) && keepsFronts(givenView),
    perspective,
    mayBeReversed,
    pixelScale: zoom * (viewport?.height ?? 1),
    margin,
    viewMatrix,
    projectionMatrix,
    depth,
    viewport,
  };
}

/** The point that a precise scene is measured from. */
export function originOf(camera: Camera, precise: boolean): Vec3 {
  return precise ? world.split(camera.eye).high : ORIGIN;
}

/** The unit direction in which it looks, or zero if its matrices give none. */
export function forwardOf({ projectionMatrix, viewMatrix, perspective, depth }: Camera): Vec3 {
  const clip = mat4.mul(projectionMatrix, viewMatrix);
  const [x, y, z, w] = [0, 1, 2, 3].map((row) => rowOf(clip, row));
  const across = vec3.cross(x, y);
  const side = Math.sign(vec3.dot(across, z)) * (depth === 'reversed' ? -1 : 1);
  const along = perspective ? w : vec3.scale(across, side);
  const length = vec3.length(along);
  return length > 0 && length < Infinity ? vec3.scale(along, 1 / length) : ORIGIN;
}
