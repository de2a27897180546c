// Cameras that are mistakes, and cameras that leave something open.

import { describe, expect, test } from 'vitest';
import { type CullRequest, type Lod, mat4, type View, type ViewOptions } from 'webgpu-cull';
import { anyCamera, camera, DEPTHS, lensOf, type TestCamera } from '../../support/cameras.js';
import {
  facing,
  idsByDraw,
  mesh,
  readDraws,
  sequence,
  submitCull,
} from '../../support/culler-scenes.js';
import { testDevice } from '../../support/device.js';
import { testCuller } from '../../support/occlusion-frames.js';
import { createRandom } from '../../support/random.js';
import { placement } from '../../support/scenes.js';
import { thrownBy } from '../../support/service-checks.js';
import { transposed } from '../../support/warnings.js';

const IDENTITY = mat4.identity();

const box = (more: Partial<TestCamera> = {}) =>
  camera({ orthographic: true, window: [-50, 50, -50, 50], ...more });

function asOne(from: TestCamera, side = 'projectionMatrix') {
  const lens = lensOf(from);
  const both = mat4.mul(lens.projectionMatrix, lens.viewMatrix);
  return { ...lens, viewMatrix: IDENTITY, projectionMatrix: IDENTITY, [side]: both };
}

async function scene(places: number[][], lods?: Lod[]) {
  const device = await testDevice();
  const culler = await testCuller(device, places.length, [mesh(lods)]);
  culler.setInstances({ matrices: places.flatMap(([x, y, z]) => placement(x, y, z)) });
  const cull = (...requests: CullRequest[]) => submitCull(device, culler, ...requests);
  const listed = (view: View) => idsByDraw(device, view);
  return { device, culler, cull, listed };
}

describe.each([false, true])('with orthographic %s', (orthographic) => {
  const window = orthographic ? [-8, 10, -5, 5] : [-1, 1, -1, 1];
  const lens = lensOf(camera({ eye: [3, 2, 20], window, orthographic }));
  const { viewMatrix, projectionMatrix } = lens;
  const turned = lensOf(anyCamera(createRandom(1))).viewMatrix;
  const both = mat4.mul(projectionMatrix, turned);

  test.each([
    ['viewMatrix looks row-major; transpose', { viewMatrix: transposed(viewMatrix) }],
    [
      'projectionMatrix looks row-major; transpose',
      { projectionMatrix: transposed(projectionMatrix) },
    ],
    [
      'projectionMatrix looks row-major',
      { viewMatrix: IDENTITY, projectionMatrix: transposed(both) },
    ],
    [
      'viewMatrix looks like a projection',
      { viewMatrix: projectionMatrix, projectionMatrix: turned },
    ],
    [
      'viewMatrix looks like a projection',
      { viewMatrix: projectionMatrix, projectionMatrix: viewMatrix },
    ],
  ])('a camera is refused, and nothing changes: %s (%#)', async (named, mistake) => {
    const { culler, cull, listed } = await scene([[3, 2, 0]]);
    const [first, second] = [culler.createView(), culler.createView()];
    cull({ view: first, ...lens });
    const away = facing(first, camera({ eye: [900, 0, 0] }));
    const error = thrownBy(() => cull(away, { view: second, ...lens, ...mistake }));
    expect(error.code).toBe('invalid-argument');
    expect(error.message).toContain(`requests[1].${named}`);
    expect([first.frame, second.frame, await listed(first)]).toEqual([1, 0, [[0]]]);
  });
});

test('right cameras of every kind are taken by every view, also as one matrix, seed 130', async () => {
  const { culler, cull } = await scene([[0, 0, 0]]);
  const view = culler.createView({ sort: 'front-to-back', ignoreNearPlane: true, maxDistance: 9 });
  const random = createRandom(130);
  for (const round of sequence(100)) {
    const from = anyCamera(random, [round % 2 ? 1e7 : 0, 0, 0]);
    const lens = lensOf(from);
    const scaled = lens.viewMatrix.map((value, at) => (at < 4 ? -3 * value : value));
    for (const form of [
      lens,
      asOne(from),
      asOne(from, 'viewMatrix'),
      { ...lens, viewMatrix: scaled },
    ])
      cull({ view, ...form });
  }
  expect((await view.readStats()).frame).toBe(400);
});

describe('a camera with no eye', () => {
  const BY_DISTANCE = [
    { indexCount: 6, maxDistance: 15 },
    { indexCount: 3, maxDistance: 20 },
  ];
  const EYES = [
    [1000, 0, 0],
    [30, 0, 0],
    [0, 0, 1000],
    [0, 0, -1000],
    [0, 0, 50],
    [0, 0, -50],
  ];

  test.each(['projectionMatrix', 'viewMatrix'])('as %s drops nothing by distance', async (side) => {
    for (const eye of EYES) {
      const { culler, cull, listed } = await scene([eye.with(2, eye[2] - 10)], BY_DISTANCE);
      const view = culler.createView({ maxDistance: 20, hysteresis: 0.1 });
      const shadow = culler.createView({ lodFrom: view, lodScale: 1.2 });
      for (const depth of DEPTHS) {
        cull({ view, ...asOne(box({ eye, depth }), side) });
        cull(facing(shadow, box({ eye })));
        expect([await listed(view), await listed(shadow)], `${eye.join()} ${depth}`).toEqual([
          [[0], []],
          [[0], []],
        ]);
      }
    }
  });

  test('still culls and chooses LODs by size', async () => {
    const lods = [{ indexCount: 6, minPixels: 100 }, { indexCount: 3 }];
    const { culler, cull, listed } = await scene([[1000, 0, -10]], lods);
    const [view, strict] = [culler.createView(), culler.createView({ minPixels: 50 })];
    const lens = asOne(box({ eye: [1000, 0, 0] }));
    cull({ view, ...lens }, { view: strict, ...lens });
    expect([await listed(view), await listed(strict)]).toEqual([
      [[], [0]],
      [[], []],
    ]);
  });

  test('is not one that stands at the origin, or has a viewMatrix', async () => {
    const { culler, cull, listed } = await scene(
      [10, 18, 40].map((z) => [0, 0, -z]),
      BY_DISTANCE,
    );
    const view = culler.createView();
    for (const from of [
      ...DEPTHS.map((depth) => box({ depth })),
      box({ eye: [1, 0, 0], near: -50 }),
    ]) {
      cull(facing(view, from));
      expect(await listed(view)).toEqual([[0], [1]]);
    }
  });

  test('is not a perspective view-projection as viewMatrix', async () => {
    const { culler, cull, listed } = await scene(
      [10, 18, 40].map((z) => [1000, 0, -z]),
      BY_DISTANCE,
    );
    const view = culler.createView({ minPixels: 10 });
    cull({ view, ...asOne(camera({ eye: [1000, 0, 0], far: Infinity }), 'viewMatrix') });
    expect(await listed(view)).toEqual([[0], [1]]);
  });
});

describe('a camera with no direction', () => {
  const reversed = box({ eye: [0, 0, 5], depth: 'reversed' });
  const flip = mat4.fromScale({ x: 1, y: 1, z: -1 });
  const { viewMatrix, projectionMatrix } = lensOf(reversed);
  const leftHanded = {
    viewMatrix: mat4.mul(flip, viewMatrix),
    projectionMatrix: mat4.mul(projectionMatrix, flip),
  };
  const FORMS = [lensOf(reversed), asOne(reversed), asOne(reversed, 'viewMatrix'), leftHanded];

  test.each(FORMS)('keeps the front meshlet (%#)', async (form) => {
    const bounds = [1, -1].flatMap((z) => [0, 0, z, 0.1, 0, 0, z, 0.1]);
    const { culler, cull } = await scene([[0, 0, -10]], [{ vertexCount: 3, meshlets: { bounds } }]);
    const view = culler.createView({ output: 'meshlets', maxVisible: 2, coneCulling: true });
    cull({ view, ...form, depth: undefined });
    expect((await view.readStats()).meshlets!.visible).toBe(2);
  });

  test.each(FORMS)('is refused by a sorted view, until it has a depth (%#)', async (form) => {
    const { device, culler, cull } = await scene([20, 10, 30].map((z) => [0, 0, -z]));
    const ORDERS = [
      ['front-to-back', [1, 0, 2]],
      ['back-to-front', [2, 0, 1]],
    ] as const;
    for (const [sort, ids] of ORDERS) {
      const view = culler.createView({ sort });
      expect(thrownBy(() => cull({ view, ...form, depth: undefined })).message).toContain(
        'pass depth',
      );
      cull({ view, ...form, depth: 'reversed' });
      expect([...(await readDraws(device, view))[0].ids]).toEqual(ids);
    }
  });

  const WITH_PERSPECTIVE = [...FORMS, lensOf({ ...reversed, orthographic: false })];

  test.each(WITH_PERSPECTIVE)('is refused with occlusion, and keeps casters (%#)', async (form) => {
    const { culler, cull, listed } = await scene([[0, 0, 5.5]]);
    const request = (options: ViewOptions) => ({
      view: culler.createView(options),
      ...form,
      depth: undefined,
    });
    expect(thrownBy(() => cull(request({ occlusion: true }))).message).toContain('pass depth');
    const shadow = request({ ignoreNearPlane: true });
    cull(shadow);
    expect(await listed(shadow.view)).toEqual([[0]]);
  });

  test('is not a right-handed one with the default depth, seed 143', async () => {
    const { culler, cull } = await scene([[0, 0, 0]]);
    const view = culler.createView({ sort: 'back-to-front' });
    const random = createRandom(143);
    for (const _ of sequence(50)) {
      const from = { ...anyCamera(random), depth: 'zero-to-one' } as const;
      for (const form of [lensOf(from), asOne(from)]) cull({ view, ...form, depth: undefined });
    }
    expect((await view.readStats()).frame).toBe(100);
  });
});

test('a 2D camera with y down sorts alike as it passes the origin', async () => {
  const device = await testDevice();
  const culler = await testCuller(device, 2);
  culler.setInstances({ matrices: [...placement(9, 9, -5), ...placement(9, 9, -50)] });
  const view = culler.createView({ sort: 'back-to-front' });
  const projectionMatrix = [2 / 800, 0, 0, 0, 0, -2 / 600, 0, 0, 0, 0, -0.01, 0, -1, 1, 0, 1];
  for (const x of [1, 0, -1]) {
    submitCull(device, culler, { view, viewMatrix: placement(x, 0, 0), projectionMatrix });
    expect([...(await readDraws(device, view))[0].ids]).toEqual([1, 0]);
  }
});
