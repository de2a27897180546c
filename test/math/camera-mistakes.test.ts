import { describe, expect, test } from 'vitest';
import { frustum, mat4, plane, vec3 } from 'webgpu-cull/math';
import { anyCamera, camera, DEPTHS, lensOf, type TestCamera } from '../support/cameras.js';
import { createRandom, type Random } from '../support/random.js';
import { transposed } from '../support/warnings.js';

const IDENTITY = mat4.identity();
const AXES = [
  [1, 0, 0, 0, 1, 0, 0, 0, 1],
  [-1, 0, 0, 0, 1, 0, 0, 0, -1],
  [0, 0, -1, 0, 1, 0, 1, 0, 0],
  [1, 0, 0, 0, 0, -1, 0, 1, 0],
  [0, 1, 0, -1, 0, 0, 0, 0, 1],
];

const pick = <T>(random: Random, choices: readonly T[]): T => choices[random.index(choices.length)];
const scaling = ([x, y, z]: number[]) => mat4.fromScale({ x, y, z });

/** Round numbers and right angles, where a matrix may look like its transpose by chance. */
function roundCamera(random: Random): TestCamera {
  const orthographic = random.index(2) === 0;
  const axes = pick(random, [...AXES, anyCamera(random).axes]);
  const distance = pick(random, [0, 1, 2, 10, 1e7]);
  const near = pick(random, orthographic ? [-1, 0, 0.1, 1] : [0.1, 0.5, 1]);
  return camera({
    eye: axes.slice(6).map((back) => back * distance),
    axes,
    window: pick(random, [
      [-1, 1, -1, 1],
      [0, 2, 0, 2],
      [0, 800, 600, 0],
      [-2, 2, -1, 1],
    ]),
    near,
    far: near + pick(random, [1, 2, 99, orthographic ? 1000 : Infinity]),
    orthographic,
    depth: pick(random, DEPTHS),
  });
}

/** It may be oblique, left-handed, mirrored, scaled and in f32. */
function legalLens(random: Random, scales: number[][]) {
  const from = random.index(2)
    ? roundCamera(random)
    : anyCamera(
        random,
        pick(random, [
          [0, 0, 0],
          [0, 0, 1e8],
          [3e6, -1e6, 5e6],
        ]),
      );
  const { viewMatrix } = lensOf(from);
  let { projectionMatrix } = lensOf(from);
  if (random.index(3) === 0 && from.window[1] < 800) {
    const tilt = from.orthographic ? 0.001 : 0.2;
    const normal = vec3.create(random.range(-tilt, tilt), random.range(-tilt, tilt), -1);
    const nearPlane = plane.fromPointNormal(vec3.create(0, 0, -from.near), normal);
    projectionMatrix = mat4.oblique(projectionMatrix, nearPlane, from.depth);
  }
  const flip = scaling(
    pick(random, [
      [1, 1, 1],
      [1, 1, -1],
      [-1, 1, 1],
      [1, -1, 1],
    ]),
  );
  return {
    view: mat4.mul(mat4.mul(flip, viewMatrix), scaling(pick(random, scales))),
    projection: mat4.mul(projectionMatrix, flip),
    depth: from.depth,
  };
}

/** With a view that scales, round numbers can make the very transpose of another camera. */
function isAmbiguous(view: number[], both: number[]): boolean {
  const isNear = (value: number, round: number) => Math.abs(value - round) < 1e-4;
  const scales = !isNear(Math.abs(mat4.determinant(view)), 1);
  const hasUnitW = isNear(Math.hypot(both[12], both[13], both[14]), 1);
  const hasNoW = isNear(Math.hypot(both[12], both[13], both[14]), 0) && isNear(both[15], 1);
  return scales && (hasUnitW || hasNoW);
}

function mistakeIn(make: () => unknown): string | undefined {
  try {
    make();
  } catch (error) {
    return /row-major|swapped/.exec((error as Error).message)?.[0];
  }
  return undefined;
}

test('no legal camera is taken for a mistake, as two matrices or as one, seed 141', () => {
  const random = createRandom(141);
  const scales = [
    [1, 1, 1],
    [1, 1, 1],
    [-1, 1, 1],
    [3, 3, 3],
    [0.01, 0.01, 0.01],
    [3, 1, 0.7],
  ];
  const refused = [];
  for (let round = 0; round < 20_000; round++) {
    const { view, projection, depth } = legalLens(random, scales);
    const both = mat4.mul(projection, view);
    const narrow = (m: number[]) => (round % 2 ? Float32Array.from(m) : m);
    const forms = [
      [view, projection],
      [IDENTITY, both],
      [both, IDENTITY],
    ];
    for (const [first, second] of isAmbiguous(view, both) ? forms.slice(0, 1) : forms) {
      const mistake = mistakeIn(() => frustum.fromMatrices(narrow(first), narrow(second), depth));
      if (mistake) refused.push({ mistake, first: first.join(), second: second.join() });
    }
  }
  expect([refused.length, refused.slice(0, 8)]).toEqual([0, []]);
});

test('nor is a scaled model at the centre of an infinite reversed view, with near at 1', () => {
  const view = mat4.lookAt(vec3.create(0, 5, 10), vec3.create(0, 0, 0), vec3.create(0, 1, 0));
  const projection = lensOf(camera({ far: Infinity, depth: 'reversed' })).projectionMatrix;
  const all = mat4.mul(projection, mat4.mul(view, scaling([3, 3, 3])));
  expect(frustum.containsPoint(frustum.fromMatrix(all, 'reversed'), vec3.create(0, 0, 0))).toBe(
    true,
  );
});

describe.each([Array, Float32Array])('a mistake is named, seed 142 (%#)', (List) => {
  type Mistake = (view: number[], projection: number[]) => number[][];

  test.each<[string, string, Mistake]>([
    ['the view', 'row-major', (view, projection) => [transposed(view), projection]],
    ['the projection', 'row-major', (view, projection) => [view, transposed(projection)]],
    ['both', 'row-major', (view, projection) => [transposed(view), transposed(projection)]],
    [
      'their product',
      'row-major',
      (view, projection) => [IDENTITY, transposed(mat4.mul(projection, view))],
    ],
    [
      'their product as the view',
      'row-major',
      (view, projection) => [transposed(mat4.mul(projection, view)), IDENTITY],
    ],
    ['their order', 'swapped', (view, projection) => [projection, view]],
  ])('in %s', (_, named, spoil) => {
    const random = createRandom(142);
    for (let round = 0; round < 1000; round++) {
      const any = anyCamera(random);
      const centred = {
        ...any,
        window: [-any.window[1], any.window[1], -any.window[3], any.window[3]],
      };
      const from = { ...pick(random, [any, centred]), axes: pick(random, [any.axes, ...AXES]) };
      const { viewMatrix, projectionMatrix, depth } = lensOf(from);
      const [first, second] = spoil(viewMatrix, projectionMatrix).map((m) =>
        (List as typeof Array).from(m),
      );
      expect(
        mistakeIn(() => frustum.fromMatrices(first, second, depth)),
        JSON.stringify(from),
      ).toBe(named);
    }
  });
});

test.each(DEPTHS)(
  'fromMatrix refuses the transpose of a plain projection with depth %s',
  (depth) => {
    const lenses = [
      ...[0.1, 1].flatMap((near) => [100, Infinity].map((far) => ({ near, far }))),
      ...[0, 0.1].map((near) => ({ near, far: 2000, orthographic: true })),
    ];
    for (const lens of lenses) {
      const { projectionMatrix } = lensOf(camera({ ...lens, depth }));
      const spoilt = transposed(projectionMatrix);
      const isSymmetric = spoilt.every((value, at) => value === projectionMatrix[at]);
      const mistake = mistakeIn(() => frustum.fromMatrix(spoilt, depth));
      expect(mistake, JSON.stringify(lens)).toBe(isSymmetric ? undefined : 'row-major');
    }
  },
);
