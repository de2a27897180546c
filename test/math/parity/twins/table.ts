import * as is from './inputs.js';

// A float may differ from the CPU's by the tolerance times the largest magnitude in the result, or
// times 1 if that is less. Booleans and integers must be equal.
const EXACT = 0;
/** A few f32 operations, whose terms may be larger than their sum. */
const ROUNDED = 4e-6;
/** Long chains, or divisions that magnify the error. */
const CHAINED = 1e-4;
/** WGSL allows its own sine and cosine an error of 2^-11. */
const BUILT_IN_TRIG = 2e-3;

/** Absolute, for the coordinates of world positions. At 1e8 a single f32 errs by up to 4. */
export const POSITION_TOLERANCE = 2e-5;

interface Row {
  name: string;
  tolerance: number;
  inputs: is.Input[];
  /** For a function whose arguments differ between the CPU and WGSL. */
  cpuArguments?: (values) => unknown[];
  /** For a padded test: the twin may also answer as the CPU does for these arguments. */
  padded?: (values) => unknown[];
}

/** A row for each function named in `names`. */
function rows(namespace, names, tolerance, inputs, cpuArguments?): Row[] {
  return names
    .split(' ')
    .map((name) => ({ name: `${namespace}.${name}`, tolerance, inputs, cpuArguments }));
}

// The twins of the culling tests grow a shape by 2^-18 of its magnitude, and keep any beyond 2^40.
function grow(shape) {
  if (shape.min) {
    const pad = (axis) => 2 ** -17 * Math.max(-shape.min[axis], shape.max[axis], 2 ** -14);
    const moved = (corner, sign) => is.v(...['x', 'y', 'z'].map((a) => corner[a] + sign * pad(a)));
    return { min: moved(shape.min, -1), max: moved(shape.max, 1) };
  }
  if (shape.center) return { ...shape, center: grow(shape.center) };
  return Math.abs(shape.x) > 2 ** 40 ? is.v(NaN) : shape;
}

const paddedRows = (namespace, names, inputs) =>
  rows(namespace, names, EXACT, inputs).map((row) => ({
    ...row,
    padded: ([planes, shape]) => [planes, grow(shape)],
  }));

const depthAsOption = ([view, depth]) => [{ ...view, depth }];

// A projection is read with the depth convention that it was made for.
const projectionRows = is.ENUM_OF_NAME.depth.flatMap((name) => {
  const projection = is.projection(name);
  const depth = is.always(name);
  return [
    ...rows('mat4', 'oblique', CHAINED, [projection, is.portal, depth]),
    ...rows('frustum', 'fromMatrix', CHAINED, [projection, depth]),
    ...rows('frustum', 'fromMatrices', CHAINED, [is.viewMatrix, projection, depth]),
  ];
});

const { number, fraction, vector, rotation, rigid, matrix3, matrix, affine, box, view } = is;
const { halfSpace, farPosition, farRigid } = is;
const point = is.seeded(vector);

export const ROWS: Row[] = [
  ...rows('scalar', 'isValid', EXACT, [is.anyNumber]),
  ...rows('scalar', 'clamp', EXACT, [number, is.between(-2, 0), is.between(0, 2)]),
  ...rows('scalar', 'lerp', ROUNDED, [number, number, fraction]),
  ...rows('scalar', 'atan2', ROUNDED, [number, number]),
  ...rows('scalar', 'sin cos cosSin unwindAngle', ROUNDED, [is.angle]),

  ...rows('vec3', 'create', EXACT, [number, number, number]),
  ...rows('vec3', 'fromArray', EXACT, [is.triple]),
  ...rows('vec3', 'toArray negate abs sign', EXACT, [vector]),
  ...rows('vec3', 'min max equals', EXACT, [vector, vector]),
  ...rows('vec3', 'clamp', EXACT, [vector, is.always(is.v(-1, 0, 1)), is.always(is.v(1))]),
  ...rows('vec3', 'isValid isNormalized isInRange', EXACT, [is.anyVector]),
  ...rows('vec3', 'length lengthSq lengthAndDirection', ROUNDED, [vector]),
  ...rows('vec3', 'normalize perpendicular safeScale', ROUNDED, [vector]),
  ...rows('vec3', 'add sub mul dot cross distance distanceSq', ROUNDED, [vector, vector]),
  ...rows('vec3', 'scale', ROUNDED, [vector, number]),
  ...rows('vec3', 'addScaled subScaled lerp', ROUNDED, [vector, vector, number]),
  ...rows('vec3', 'blend', ROUNDED, [vector, number, vector, number]),

  ...rows('quat', 'identity', EXACT, []),
  ...rows('quat', 'create', EXACT, Array(4).fill(number)),
  ...rows('quat', 'fromArray', EXACT, [is.coefficients]),
  ...rows('quat', 'isValid isNormalized', EXACT, [is.anyQuaternion]),
  ...rows('quat', 'conjugate negate', EXACT, [is.quaternion]),
  ...rows('quat', 'normalize', ROUNDED, [is.quaternion]),
  ...rows('quat', 'rotate invRotate', ROUNDED, [rotation, vector]),
  ...rows('quat', 'dot mul invMul', ROUNDED, [rotation, rotation]),
  ...rows('quat', 'fromAxisAngle', ROUNDED, [is.direction, is.angle]),
  ...rows('quat', 'toAxisAngle angle twistAngle swingAngle', ROUNDED, [rotation]),
  ...rows('quat', 'fromMat3', ROUNDED, [is.basis]),
  ...rows('quat', 'between', CHAINED, [is.direction, is.direction]),
  ...rows('quat', 'nlerp', ROUNDED, [rotation, rotation, fraction]),

  ...rows('transform', 'identity', EXACT, []),
  ...rows('transform', 'isValid', EXACT, [is.anyRigid]),
  ...rows('transform', 'invert', ROUNDED, [rigid]),
  ...rows('transform', 'mul invMul', ROUNDED, [rigid, rigid]),
  ...rows('transform', 'point invPoint', ROUNDED, [rigid, vector]),

  // Where the result is a difference, both positions are near the same far point, so that it is
  // small and the tolerance is too.
  ...rows('world', 'isValidPosition', EXACT, [is.anyPosition]),
  ...rows('world', 'isValidTransform', EXACT, [is.anyFarRigid]),
  ...rows('world', 'fromVec3', EXACT, [is.plus(vector, is.v(1e8))]),
  ...rows('world', 'fromTransform', EXACT, [rigid]),
  ...rows('world', 'toVec3', EXACT, [is.position]),
  ...rows('world', 'sub', ROUNDED, [farPosition, farPosition]),
  ...rows('world', 'offset', ROUNDED, [is.position, vector]),
  ...rows('world', 'lerp', ROUNDED, [is.position, is.position, fraction]),
  ...rows('world', 'transformPoint', ROUNDED, [farRigid, vector]),
  ...rows('world', 'invTransformPoint toRelativeTransform', ROUNDED, [farRigid, farPosition]),
  ...rows('world', 'mulTransforms', ROUNDED, [farRigid, rigid]),
  ...rows('world', 'invMulTransforms', ROUNDED, [farRigid, farRigid]),
  ...rows('world', 'offsetAabb', EXACT, [box, is.position]),

  ...rows('mat3', 'identity', EXACT, []),
  ...rows('mat3', 'isValid', EXACT, [is.anyMatrix3]),
  ...rows('mat3', 'negate transpose abs', EXACT, [matrix3]),
  ...rows('mat3', 'determinant invert invertTranspose', ROUNDED, [matrix3]),
  ...rows('mat3', 'add sub mul', ROUNDED, [matrix3, matrix3]),
  ...rows('mat3', 'scale', ROUNDED, [matrix3, number]),
  ...rows('mat3', 'mulVec3 solve', ROUNDED, [matrix3, vector]),
  ...rows('mat3', 'fromQuat', ROUNDED, [rotation]),
  ...rows('mat3', 'steiner', ROUNDED, [is.between(0, 5), vector]),

  ...rows('mat4', 'identity', EXACT, []),
  ...rows('mat4', 'isValid', EXACT, [is.anyMatrix]),
  ...rows('mat4', 'fromTranslation fromScale', EXACT, [vector]),
  ...rows('mat4', 'transpose', EXACT, [matrix]),
  ...rows('mat4', 'compose', ROUNDED, [vector, rotation, vector]),
  ...rows('mat4', 'mul', ROUNDED, [matrix, matrix]),
  ...rows('mat4', 'determinant invert', ROUNDED, [matrix]),
  ...rows('mat4', 'transformPoint transformDirection', CHAINED, [matrix, vector]),
  ...rows('mat4', 'lookAt', ROUNDED, [vector, is.always(is.v(5, 0, 5)), is.up, is.handedness]),
  ...rows('mat4', 'perspective', BUILT_IN_TRIG, [is.lens, is.depth], depthAsOption),
  ...rows('mat4', 'perspectiveOffAxis', ROUNDED, [is.volume, is.depth], depthAsOption),
  ...rows('mat4', 'orthographic', ROUNDED, [is.finiteVolume, is.depth], depthAsOption),

  ...rows('segment', 'closestPoint', ROUNDED, [vector, vector, vector]),
  ...rows('segment', 'closestBetween closestBetweenLines', CHAINED, Array(4).fill(vector)),

  ...rows('sphere', 'support', ROUNDED, [is.solidBall, vector]),

  ...rows('aabb', 'empty', EXACT, []),
  ...rows('aabb', 'isEmpty isValid isSane isInRange', EXACT, [is.anyBox]),
  ...rows('aabb', 'isBounded', EXACT, [is.plus(box, { min: is.v(-2e9), max: is.v(0) })]),
  ...rows('aabb', 'union', EXACT, [is.anyBox, is.anyBox]),
  ...rows('aabb', 'containsAabb overlaps', EXACT, [box, box]),
  ...rows('aabb', 'containsPoint', EXACT, [box, vector]),
  ...rows('aabb', 'closestPoint support', EXACT, [is.solidBox, vector]),
  ...rows('aabb', 'fromPoints', ROUNDED, [is.eightPoints, fraction]),
  ...rows('aabb', 'center extents surfaceArea', ROUNDED, [box]),
  ...rows('aabb', 'inflate', ROUNDED, [box, number]),
  ...rows('aabb', 'transform', ROUNDED, [box, affine]),
  ...rows('aabb', 'transformRigid', ROUNDED, [box, rigid]),
  ...rows('aabb', 'distanceSq', ROUNDED, [is.anyBox, vector]),

  ...rows('centeredBox', 'empty', EXACT, []),
  ...rows('centeredBox', 'isEmpty isValid', EXACT, [is.anyCentered]),
  ...rows('centeredBox', 'containsPoint', EXACT, [is.centered, is.plainVector]),
  ...rows('centeredBox', 'containsBox', EXACT, [is.centered, is.centered]),
  ...rows('centeredBox', 'fromAabb', ROUNDED, [box]),
  ...rows('centeredBox', 'toAabb size min max', ROUNDED, [is.centered]),
  ...rows('centeredBox', 'reach', ROUNDED, [is.centered, is.direction]),
  ...rows('centeredBox', 'transform', ROUNDED, [is.centered, affine]),
  ...rows('centeredBox', 'distanceSq', ROUNDED, [is.anyCentered, vector]),

  ...rows('normalCone', 'isBackfacing isBackfacingAlong', EXACT, [
    is.normalCone,
    is.anyMatrix,
    is.plus(is.plainVector, is.v(NaN), is.v(2 ** 41)),
  ]),

  ...rows('plane', 'atInfinity', EXACT, []),
  ...rows('plane', 'isValid isAtInfinity', EXACT, [is.anyHalfSpace]),
  ...rows('plane', 'equals', EXACT, [halfSpace, halfSpace]),
  ...paddedRows('plane', 'excludesSphere', [halfSpace, is.ball]),
  ...paddedRows('plane', 'excludesAabb includesAabb', [halfSpace, is.anyBox]),
  ...rows('plane', 'fromPointNormal', ROUNDED, [vector, is.plainVector]),
  ...rows('plane', 'fromCoefficients', ROUNDED, [is.coefficients]),
  ...rows('plane', 'normalize', ROUNDED, [halfSpace]),
  ...rows('plane', 'signedDistance', ROUNDED, [halfSpace, vector]),
  ...rows('plane', 'transform', ROUNDED, [halfSpace, affine]),

  ...rows('frustum', 'create', EXACT, Array(6).fill(is.seeded(halfSpace))),
  ...rows('frustum', 'fromPlanes', EXACT, [is.sixPlanes]),
  ...rows('frustum', 'getPlane', EXACT, [view, is.side]),
  ...rows('frustum', 'withPlane', EXACT, [view, is.side, is.seeded(halfSpace)]),
  ...rows('frustum', 'isValid', EXACT, [is.anyView]),
  ...rows('frustum', 'equals', EXACT, [view, view]),
  ...paddedRows('frustum', 'containsPoint classifyPoint', [view, is.anyVector]),
  ...paddedRows('frustum', 'intersectsSphere classifySphere', [view, is.ball]),
  ...paddedRows('frustum', 'intersectsAabb classifyAabb containment', [view, is.anyBox]),
  ...paddedRows('casterVolume', 'intersectsAabb', [is.casters, is.anyBox]),
  ...rows('frustum', 'intersectsAabbExact', EXACT, [view, is.anyBox]),
  ...rows('frustum', 'normalize', ROUNDED, [is.scaledView]),
  ...rows('frustum', 'expand', ROUNDED, [is.scaledView, number]),
  ...rows('frustum', 'transform', ROUNDED, [view, affine]),
  ...rows('frustum', 'corners', CHAINED, [view]),
  ...rows('frustum', 'support', CHAINED, [view, point]),
  ...rows('frustum', 'orthographic', ROUNDED, [is.volume]),
  ...rows('frustum', 'fromCamera', BUILT_IN_TRIG, [is.camera]),
  ...projectionRows,
];
