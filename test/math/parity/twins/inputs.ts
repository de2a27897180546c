// The arguments of the parity table. Every number is an f32, and every world coordinate the sum of
// two, so that the CPU and the shader start from the same values.

import { aabb, casterVolume, frustum, mat4, plane, quat } from '../../../../src/math/index.js';
import type { Random } from '../../../support/random.js';
import { ENUM_OF_NAME } from './marshal.js';

const SEEDED_CASES = 48;

export interface Input {
  draw(random: Random): unknown;
  edges: unknown[];
}

/** Seeded cases, each edge beside seeded values, and every edge beside every other. */
export function casesOf(inputs: Input[], random: Random): unknown[][] {
  const draw = () => inputs.map((input) => input.draw(random));
  const withEdges = (cases, at) =>
    cases.flatMap((values) => inputs[at].edges.map((edge) => values.with(at, edge)));
  return [
    ...Array.from({ length: SEEDED_CASES }, draw),
    ...inputs.flatMap((_, first) => {
      const singles = withEdges([draw()], first);
      return [...singles, ...inputs.flatMap((_, at) => (at > first ? withEdges(singles, at) : []))];
    }),
  ];
}

function toF32(value) {
  if (typeof value === 'number') return Math.fround(value);
  if (Array.isArray(value)) return value.map(toF32);
  if (typeof value === 'string') return value;
  return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, toF32(part)]));
}

const input = (draw, ...edges) => ({ draw: (random) => toF32(draw(random)), edges: toF32(edges) });
const oneOf = (values) => input((random) => values[random.index(values.length)], ...values);
const listOf = (count, { draw }) => input((r) => Array.from({ length: count }, () => draw(r)));

/** An object with an input for each field. Its edges are those of one field at a time. */
function record(fields: Record<string, Input>): Input {
  const entries = Object.entries(fields);
  const make = (of) => Object.fromEntries(entries.map(([key, field]) => [key, of(field)]));
  const first = make((field) => field.edges[0]);
  return {
    draw: (random) => make((field) => field.draw(random)),
    edges: entries.flatMap(([key, { edges }]) => edges.map((edge) => ({ ...first, [key]: edge }))),
  };
}

/** The same input with more edges. */
export const plus = (base, ...edges): Input => ({
  draw: base.draw,
  edges: [...base.edges, ...toF32(edges)],
});
/** The same input without its edges. */
export const seeded = ({ draw }): Input => ({ draw, edges: [] });
export { ENUM_OF_NAME };
export const always = (value) => input(() => value);
export const between = (low, high) => input((random) => random.range(low, high), low, high);

export const v = (x, y = x, z = x) => ({ x, y, z });
const q = (x, y, z, w) => ({ x, y, z, w });
const drawVector = (r, size = 3) => v(...[0, 1, 2].map(() => r.range(-size, size)));
const toUnit = (value: Record<string, number>) => {
  const size = Math.hypot(...Object.values(value));
  return Object.fromEntries(Object.entries(value).map(([key, x]) => [key, x / size]));
};
const NOT_FINITE = [NaN, Infinity, -Infinity];
const NOT_FINITE_VECTORS = [v(NaN, 0, 0), v(0, Infinity, 0), v(0, 0, -Infinity)];
const X = v(1, 0, 0);
const Y = v(0, 1, 0);
const Z = v(0, 0, 1);

export const number = plus(between(-3, 3), 0, -0, 1);
export const anyNumber = plus(number, ...NOT_FINITE, 3e38);
export const fraction = plus(between(0, 1), 0.5);
export const angle = plus(between(-10, 10), 0, 1e-6, 3.14, -3.14, Math.PI / 2, 1000);
export const depth = oneOf(ENUM_OF_NAME.depth);
export const handedness = oneOf(ENUM_OF_NAME.handedness);
export const side = oneOf(ENUM_OF_NAME.side);

export const plainVector = input(drawVector, v(0), v(1), X, v(0, -1, 0), Z);
export const vector = plus(plainVector, v(1e-20, 0, -0));
export const anyVector = plus(
  vector,
  ...NOT_FINITE_VECTORS,
  v(2 ** 40),
  v(2 ** 41),
  v(0, 1.001, 0),
);
export const direction = input((r) => toUnit(drawVector(r)), X, v(-1, 0, 0), Y, Z, v(0, 0, -1));
export const triple = listOf(3, number);
export const coefficients = plus(listOf(4, number), [0, 0, 0, 1], [0, 2, 0, 0]);
export const eightPoints = plus(listOf(8, vector), Array(8).fill(X));

export const rotation = input(
  (r) => toUnit({ ...drawVector(r), w: r.range(-3, 3) }),
  q(0, 0, 0, 1),
  q(0, 0, 0, -1),
  q(1, 0, 0, 0),
  q(0, 1, 0, 0),
  q(0, 0, 1, 0),
  q(0.5, 0.5, 0.5, 0.5),
  q(1e-4, 0, 0, 1),
);
export const quaternion = plus(rotation, q(0, 0, 0, 0), q(1, 2, 3, 4));
export const anyQuaternion = plus(quaternion, ...NOT_FINITE.map((w) => q(0, 0, 0, w)));
export const rigid = record({ translation: vector, rotation });
export const anyRigid = record({ translation: anyVector, rotation: anyQuaternion });

const IDENTITY3 = [1, 0, 0, 0, 1, 0, 0, 0, 1];
const jitter = (r, matrix) => matrix.map((entry) => 4 * entry + r.range(-1, 1));
const SINGULAR3 = [1, 2, 3, 2, 4, 6, 0, 1, 0];
export const matrix3 = input((r) => jitter(r, IDENTITY3), IDENTITY3, SINGULAR3, Array(9).fill(0));
export const anyMatrix3 = plus(matrix3, ...NOT_FINITE.map((x, i) => IDENTITY3.with(4 * i, x)));
const basisOf = (turn) => [X, Y, Z].flatMap((axis) => Object.values(quat.rotate(turn, axis)));
export const basis = input((r) => basisOf(rotation.draw(r)), ...rotation.edges.map(basisOf));

const IDENTITY = mat4.identity();
export const affine = input(
  (r) => jitter(r, IDENTITY).map((entry, i) => (i % 4 === 3 ? IDENTITY[i] : entry)),
  IDENTITY,
  mat4.fromScale(v(-1, 2, 0.5)),
  mat4.fromTranslation(v(100, 0, -7)),
);
export const matrix = input(
  (r) => jitter(r, IDENTITY),
  ...affine.edges,
  mat4.fromScale(v(1, 0, 1)),
);
export const anyMatrix = plus(
  matrix,
  ...[NaN, ...NOT_FINITE].map((x, i) => IDENTITY.with(5 * i, x)),
);

const corners = (min, max) => ({ min, max });
export const solidBox = input(
  (r) => aabb.fromPoints([drawVector(r), drawVector(r)], r.range(0, 1)),
  corners(v(0), v(1)),
  corners(v(1), v(2)),
  corners(v(0), v(0)),
  corners(v(-1, 0), v(1, 0)),
);
export const box = plus(solidBox, corners(v(0, 1, 0), v(1, 0, 1)));
export const anyBox = plus(
  box,
  aabb.empty(),
  ...NOT_FINITE_VECTORS.map((max) => corners(v(-1), max)),
  corners(v(-2e9), v(0)),
  corners(v(2 ** 41), v(2 ** 42)),
);
const extents = input((r) => v(r.range(0, 4), r.range(0, 4), r.range(0, 4)), v(1), v(0));
export const centered = record({ center: plainVector, extents: plus(extents, v(1, -1, 1)) });
export const anyCentered = record({
  center: plus(vector, ...NOT_FINITE_VECTORS),
  extents: plus(extents, v(1, -1, 1), v(-0), ...NOT_FINITE_VECTORS),
});
export const solidBall = record({ center: vector, radius: between(0, 2) });
export const ball = record({ center: anyVector, radius: plus(between(0, 2), -1, NaN, Infinity) });

export const normalCone = record({
  center: plus(plainVector, ...NOT_FINITE_VECTORS),
  radius: plus(between(0, 0.5), -1, NaN),
  axis: plus(direction, v(0), v(NaN)),
  cutoff: plus(between(0, 0.5), 1, -1, Infinity),
});

export const halfSpace = plus(record({ normal: direction, offset: number }), plane.atInfinity(), {
  normal: v(0, 2, 0),
  offset: 1,
});
export const anyHalfSpace = plus(
  halfSpace,
  { normal: v(0), offset: 1 },
  { normal: v(NaN), offset: -1 },
  { normal: X, offset: Infinity },
);
export const sixPlanes = listOf(6, halfSpace);
export const portal = input((r) => ({
  normal: toUnit({ ...drawVector(r, 0.2), z: -1 }),
  offset: r.range(1, 3),
}));

const near = between(0.5, 1);
const far = between(5, 9);
const lensFields = { fovY: between(0.5, 2), aspect: between(0.5, 2), near, handedness };
export const lens = record({ ...lensFields, far: plus(far, Infinity) });
export const up = input((r) => ({ ...drawVector(r, 0.2), y: 2 }), Y, v(0, -1, 0));
const placeFields = {
  position: vector,
  forward: input((r) => ({ ...drawVector(r), z: r.range(-3, -1) }), v(0, 0, -1), v(2, 0, 0)),
  up,
};
export const camera = record({ ...placeFields, ...lensFields, far: plus(far, Infinity) });
const windowFields = {
  left: between(-2, -1),
  right: plus(between(0, 2), -3),
  bottom: between(-2, 0),
  top: plus(between(1, 2), -3),
  near,
  handedness,
};
export const finiteVolume = record({ ...windowFields, far });
export const volume = record({ ...windowFields, far: plus(far, Infinity) });

const CUBE = { left: -1, right: 1, bottom: -1, top: 1, near: -1, far: 1 };
export const view = input(
  (r) => frustum.fromCamera(camera.draw(r)),
  frustum.orthographic(CUBE),
  frustum.orthographic({ ...CUBE, far: Infinity }),
  frustum.fromCamera({ ...camera.edges[0], position: v(0.25, 0.125, 3), fovY: 1, far: Infinity }),
);
export const casters = input(
  (r) => {
    const viewProjection = mat4.mul(
      mat4.perspective({ fovY: 2, aspect: 1, near: 1, far: 100 }),
      mat4.lookAt(drawVector(r), v(0), v(0, 1, 0)),
    );
    const map = { viewProjection, depth: 'zero-to-one', width: 512, height: 512 } as const;
    return casterVolume.fromFrustum(frustum.fromCamera(camera.draw(r)), map);
  },
  {
    planes: [...Array.from({ length: 6 }, plane.atInfinity), ...frustum.orthographic(CUBE).planes],
  },
);
const stretch = ({ normal: { x, y, z }, offset }) => ({ normal: v(3 * x, 3 * y, 3 * z), offset });
export const scaledView = input(
  (r) => ({ planes: view.draw(r).planes.map(stretch) }),
  ...view.edges,
);
export const anyView = plus(
  view,
  ...anyHalfSpace.edges.slice(-5).map((edge) => ({ planes: view.edges[0].planes.with(2, edge) })),
);
export const viewMatrix = input(
  (r) => mat4.lookAt(drawVector(r), v(5, 0, 5), Y),
  IDENTITY,
  mat4.fromScale(v(-1, 1, 1)),
);

/** Right-handed projections of one depth convention. */
export function projection(depth) {
  const perspective = (view) => mat4.perspective({ ...view, depth, handedness: 'right' });
  return input(
    (r) => perspective(lens.draw(r)),
    perspective({ ...lens.edges[0], far: Infinity }),
    mat4.orthographic({ ...CUBE, far: 9, depth }),
  );
}

// Multiples of 2^-20 below 2^27 have 47 bits, which a high and a low f32 hold exactly.
const nearby = (r, x) => x + Math.round(r.range(-8, 8) * 2 ** 20) / 2 ** 20;
/** Within 8 of one point 1e8 from the origin, where an f32 has steps of 8. */
export const farPosition = {
  draw: (r) => v(nearby(r, 1e8), nearby(r, -1e8), nearby(r, 3e7)),
  edges: [v(1e8, -1e8, 3e7), v(1e8 + 4, -1e8 - 4, 3e7 + 1), v(1e8 + 2 ** -10, -1e8 + 4, 3e7)],
};
export const position = plus(farPosition, v(0), v(1, -2, 3), v(-1e8));
export const anyPosition = plus(position, ...NOT_FINITE_VECTORS);
export const farRigid = record({ translation: farPosition, rotation });
export const anyFarRigid = record({ translation: anyPosition, rotation: anyQuaternion });
