import { CullError } from '../errors.js';
import { checkFinite, invalidArgument } from './checks.js';
import { coefficientsOf, pullBack, requireInverse } from './coefficients.js';
import { formatVec3 } from './format.js';
import * as plane from './plane.js';
import * as scalar from './scalar.js';
import type { Frustum, FrustumSide, Mat4, Plane } from './types.js';
import * as vec3 from './vec3.js';

const SIDES: readonly FrustumSide[] = ['near', 'far', 'left', 'right', 'top', 'bottom'];
const PLANE_NAMES = /* @__PURE__ */ SIDES.map((_, i) => `planes[${i}]`);

function indexOfSide(side: FrustumSide): number {
  const index = SIDES.indexOf(side);
  if (index < 0) throw invalidArgument('side', side, `pass one of '${SIDES.join("', '")}'`);
  return index;
}

function isPlane(value: Plane): boolean {
  return (
    typeof value?.normal?.x === 'number' &&
    typeof value.normal.y === 'number' &&
    typeof value.normal.z === 'number' &&
    typeof value.offset === 'number'
  );
}

function copyPlane(name: string, source: Plane): Plane {
  if (!isPlane(source)) {
    throw new CullError(
      'invalid-argument',
      `${name} is not a plane; pass { normal: { x, y, z }, offset } (-constant in three.js)`,
    );
  }
  const { normal, offset } = source;
  return { normal: vec3.create(normal.x, normal.y, normal.z), offset };
}

/** A frustum of copies of six planes with inward normals, one argument each. */
export function create(
  near: Plane,
  far: Plane,
  left: Plane,
  right: Plane,
  top: Plane,
  bottom: Plane,
): Frustum {
  return { planes: [near, far, left, right, top, bottom].map((p, i) => copyPlane(SIDES[i], p)) };
}

/** A frustum of copies of exactly six planes: near, far, left, right, top, bottom. */
export function fromPlanes(planes: readonly Plane[]): Frustum {
  if (planes?.length !== SIDES.length) {
    throw invalidArgument('planes.length', planes?.length, `pass 6 planes: ${SIDES.join(', ')}`);
  }
  return { planes: PLANE_NAMES.map((name, i) => copyPlane(name, planes[i])) };
}

/** The plane on the named side. */
export function getPlane(frustum: Frustum, side: FrustumSide): Plane {
  return frustum.planes[indexOfSide(side)];
}

/** A copy of the frustum with the plane on the named side replaced. */
export function withPlane(frustum: Frustum, side: FrustumSide, replacement: Plane): Frustum {
  const planes = [...frustum.planes];
  planes[indexOfSide(side)] = copyPlane('replacement', replacement);
  return fromPlanes(planes);
}

/** The same frustum with unit normals, which the camera and matrix factories already give. */
export function normalize(frustum: Frustum): Frustum {
  return { planes: frustum.planes.map(plane.normalize) };
}

/** The frustum with every plane moved outward by a distance, or inward by a negative one. */
export function expand(frustum: Frustum, amount: number): Frustum {
  checkFinite('amount', amount);
  return fromPlanes(
    frustum.planes.map(({ normal, offset }) => ({
      normal,
      offset: offset - amount * vec3.length(normal),
    })),
  );
}

/** The frustum moved by an invertible matrix, as points are. Normals stay unit and inward. */
export function transform(frustum: Frustum, matrix: Mat4): Frustum {
  const inverse = requireInverse('matrix', matrix);
  return {
    planes: frustum.planes.map((p) => plane.fromCoefficients(pullBack(coefficientsOf(p), inverse))),
  };
}

/** Whether there are six finite planes and no normal is zero, except for an infinite far plane. */
export function isValid(frustum: Frustum): boolean {
  if (frustum?.planes?.length !== SIDES.length) return false;
  return SIDES.every((side, i) => {
    const p = frustum.planes[i];
    if (!isPlane(p) || !vec3.isValid(p.normal) || !scalar.isValid(p.offset)) return false;
    return vec3.lengthSq(p.normal) > 0 || (side === 'far' && plane.isAtInfinity(p));
  });
}

/** Whether all six pairs of planes are exactly equal. */
export function equals(a: Frustum, b: Frustum): boolean {
  return SIDES.every((_, i) => plane.equals(a.planes[i], b.planes[i]));
}

/** Text such as `Frustum(near: Plane(Normal:(0, 0, -1), Offset:1), far: ...)`. */
export function toString(frustum: Frustum): string {
  const sides = frustum.planes.map(
    ({ normal, offset }, i) => `${SIDES[i]}: Plane(Normal:${formatVec3(normal)}, Offset:${offset})`,
  );
  return `Frustum(${sides.join(', ')})`;
}
