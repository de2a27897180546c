// Shadow views that leave out the casters whose shadows no receiver can see.
import { describe, expect, onTestFinished, test } from 'vitest';
import {
  createMergingCuller,
  type Culler,
  type CullRequest,
  mat4,
  type View,
  type ViewOptions,
} from 'webgpu-cull';
import { storageBuffer } from '../../support/buffers.js';
import { camera, lensOf } from '../../support/cameras.js';
import { mesh, sequence, submitCull } from '../../support/culler-scenes.js';
import { borrowedDevice, testDevice } from '../../support/device.js';
import { readMerged } from '../../support/merged-draws.js';
import { readMeshlets } from '../../support/meshlet-oracle.js';
import { boxMatrix, testCuller } from '../../support/occlusion-frames.js';
import { underOtherTuning } from '../../support/other-tuning.js';
import { createRandom, type Random } from '../../support/random.js';
import { differingPixels, Renderer, shapes } from '../../support/render.js';
import { thrownBy } from '../../support/service-checks.js';
import {
  anyShadow,
  anyUnit,
  missesBy,
  pointAnywhereIn,
  type Shadow,
  shadingPoints,
  shadowRequest,
} from '../../support/shadow-oracle.js';
import { SLOW } from '../../support/slow.js';
import { afterCall } from '../../support/watch-device.js';

const CAPACITY = 2000;
const SPECK = [1e-5, 1e-5, 1e-5];

/** The sun is overhead, and the camera looks along the ground. */
const NOON: Shadow = {
  light: camera({
    eye: [0, 200, 0],
    axes: [1, 0, 0, 0, 0, -1, 0, 1, 0],
    window: [-128, 128, -128, 128],
    far: 400,
    orthographic: true,
    viewport: { width: 256, height: 256 },
  }),
  camera: camera({ window: [-0.5, 0.5, -0.5, 0.5] }),
  texels: 0,
  margin: 0,
};
/** In sight, above that, behind the camera, and below what it sees. */
const PLACES = [
  [0, 0, -50],
  [0, 90, -50],
  [0, 0, 50],
  [0, -90, -50],
];

async function noonRig(options?: ViewOptions, given?: GPUDevice) {
  const device = given ?? (await testDevice());
  const culler = await testCuller(device, CAPACITY);
  culler.setInstances({ matrices: PLACES.flatMap((place) => boxMatrix(place)) });
  const view = culler.createView(options);
  const cull = async (changes: Partial<CullRequest> = {}) => {
    submitCull(device, culler, { view, ...shadowRequest(NOON), ...changes });
    return [...(await view.readVisible())];
  };
  return { device, culler, view, cull };
}

/** Puts specks where they must be kept and where they must go, and gives how many there were of each. */
async function checkShadow(
  device: GPUDevice,
  culler: Culler,
  view: View,
  random: Random,
  out: number,
) {
  const shadow = anyShadow(random, [out, out, -out]);
  const { light, texels } = shadow;
  const margin = random.index(2);
  const needed = shadingPoints(random, shadow, 1000).map((point) => {
    const shift = anyUnit(random);
    return point.map((at, axis) => at + margin * shift[axis]);
  });
  const sharp = texels === 0 && Math.min(light.viewport.width, light.viewport.height) >= 256;
  const others = sequence(1000).map(() => pointAnywhereIn(random, light));
  const missing = others.filter((point) => missesBy(shadow, point, sharp ? 15 : 60));
  const matrices = [...needed, ...missing].flatMap((point) => boxMatrix(point, SPECK));
  culler.setInstances({ matrices: (out ? Float64Array : Float32Array).from(matrices) });
  submitCull(device, culler, { view, ...shadowRequest(shadow), margin });
  const [visible, stats] = await Promise.all([view.readVisible(), view.readStats()]);
  const kept = visible.filter((id) => id < needed.length).length;
  expect(kept).toBe(needed.length);
  expect(stats.rejected.frustum).toBe(needed.length + missing.length - visible.length);
  return { needed: needed.length, missing: missing.length, spare: visible.length - kept };
}

describe('casters that shade a receiver are kept, and distant ones go, seed 252', () => {
  async function check(tuning: string, out: number) {
    const device = await testDevice();
    const create = () => testCuller(device, CAPACITY);
    const culler = await (tuning === 'own' ? create() : underOtherTuning(device, create));
    const view = culler.createView();
    const random = createRandom(252);
    const total = { needed: 0, missing: 0, spare: 0 };
    for (const _ of sequence(24)) {
      const counts = await checkShadow(device, culler, view, random, out);
      for (const name in total) total[name] += counts[name];
    }
    expect(Math.min(total.needed, total.missing)).toBeGreaterThan(3000);
    expect(total.spare).toBeLessThan(total.missing / 100);
  }
  test('under the own tuning', () => check('own', 0));
  test('under the other tuning', () => check('other', 0));
  test('10^9 units out', () => check('own', 1e9));
  test('10^9 units out, under the other tuning', SLOW, () => check('other', 1e9));
});

test('receivers come and go with no new pipeline', async () => {
  const { device, cull } = await noonRig({}, await borrowedDevice());
  expect(await cull({ receivers: undefined })).toEqual([0, 1, 2, 3]);
  let compiled = 0;
  afterCall(device, 'createComputePipeline', () => compiled++);
  afterCall(device, 'createComputePipelineAsync', () => compiled++);
  expect(await cull()).toEqual([0, 1]);
  expect(await cull({ receivers: undefined })).toEqual([0, 1, 2, 3]);
  expect(compiled).toBe(0);
});

test('a light that may be reversed keeps the casters on both sides, until it has a depth', async () => {
  const { cull } = await noonRig();
  const reversed = lensOf({ ...NOON.light, depth: 'reversed' });
  expect(await cull({ ...reversed, depth: undefined })).toEqual([0, 1, 3]);
  expect(await cull(reversed)).toEqual([0, 1]);
});

test('casters before the near plane are kept with ignoreNearPlane', async () => {
  const { cull } = await noonRig({ ignoreNearPlane: true });
  expect(await cull(lensOf({ ...NOON.light, near: 190 }))).toEqual([0, 1]);
});

test('a map of unknown size is taken to be small', async () => {
  const { culler, cull } = await noonRig();
  culler.setInstances({ matrices: [-102, -103].flatMap((z) => boxMatrix([0, 0, z], SPECK)) });
  expect(await cull()).toEqual([]);
  expect(await cull({ viewport: undefined })).toEqual([0]);
});

test('an invalid instance is kept', async () => {
  const { culler, cull } = await noonRig();
  culler.updateInstances({ ids: [2], matrices: boxMatrix([NaN, 0, 50]) });
  expect(await cull()).toEqual([0, 1, 2]);
});

test.each<ViewOptions>([{ sort: 'id' }, { sort: 'front-to-back' }, { packed: true }])(
  'a view with %o leaves out the same casters',
  SLOW,
  async (options) => {
    const device = await testDevice({ requiredFeatures: ['indirect-first-instance'] });
    const { cull } = await noonRig(options, device);
    expect(await cull()).toEqual([0, 1]);
  },
);

test('the late phase of occlusion brings none of them back', SLOW, async () => {
  const { device, culler, view } = await noonRig({ occlusion: true });
  const renderer = new Renderer(device);
  onTestFinished(() => renderer.destroy());
  for (const _ of sequence(2)) {
    const encoder = device.createCommandEncoder();
    culler.cull(encoder, [{ view, ...shadowRequest(NOON) }]);
    renderer.pass(encoder, []);
    culler.cullLate(encoder, [{ view, depthTexture: renderer.depthTexture }]);
    device.queue.submit([encoder.finish()]);
    expect([...(await view.readVisible())]).toEqual([0, 1]);
    expect((await view.readStats()).rejected.frustum).toBe(2);
  }
});

test('merged draws leave out their indices', SLOW, async () => {
  const device = await testDevice();
  const indexBuffer = storageBuffer(device, Uint32Array.from(sequence(12)));
  const meshes = [{ topology: 'triangle-list', indexFormat: 'uint32' } as const];
  const culler = await createMergingCuller(device, { capacity: 4, meshes, indexBuffer });
  onTestFinished(() => [culler, indexBuffer].forEach((owner) => owner.destroy()));
  culler.setInstances({
    matrices: PLACES.flatMap((place) => boxMatrix(place)),
    bounds: PLACES.flatMap(() => [-1, -1, -1, 1, 1, 1]),
    ranges: sequence(4).flatMap((id) => [3 * id, 3, 0]),
  });
  const view = culler.createView();
  submitCull(device, culler, { view, ...shadowRequest(NOON) });
  const [indices] = Object.values(await readMerged(device, view.draws));
  expect(indices.toSorted((a, b) => a - b)).toEqual(sequence(6));
});

test('meshlets are left out one by one, seed 253', async () => {
  const device = await testDevice();
  const random = createRandom(253);
  const total = { needed: 0, missing: 0 };
  for (const _ of sequence(6)) {
    const viewport = { width: 4096, height: 4096 };
    const any = anyShadow(random);
    const shadow = { ...any, light: { ...any.light, viewport }, margin: 0 };
    const needed = shadingPoints(random, shadow, 200);
    const others = sequence(200).map(() => pointAnywhereIn(random, shadow.light));
    const missing = others.filter((point) => missesBy(shadow, point, 15));
    const bounds = [...needed, ...missing].flatMap((point) => [...point, 1e-4, 0, 0, 1, 1]);
    const whole = mesh(
      [{ vertexCount: 3, meshlets: { bounds } }],
      [-1e3, -1e3, -1e3, 1e3, 1e3, 1e3],
    );
    const culler = await testCuller(device, 1, [whole]);
    culler.setInstances({ matrices: mat4.identity() });
    const view = culler.createView({ output: 'meshlets', maxVisible: 400 });
    submitCull(device, culler, { view, ...shadowRequest(shadow) });
    const [{ pairs }] = await readMeshlets(device, view.draws);
    expect(pairs).toEqual(needed.map((__, place) => `0:${place}`));
    total.needed += needed.length;
    total.missing += missing.length;
  }
  expect(Math.min(total.needed, total.missing)).toBeGreaterThan(100);
});

test('the map is the same at every texel that a filter reads, seed 254', async () => {
  const random = createRandom(254);
  const device = await testDevice();
  const renderer = new Renderer(device);
  onTestFinished(() => renderer.destroy());
  const culler = await testCuller(device, CAPACITY, [shapes.box]);
  const place = () => [random.range(-90, 90), random.range(2, 80), random.range(-120, 60)];
  culler.setInstances({ matrices: sequence(CAPACITY).flatMap(() => boxMatrix(place())) });
  const view = culler.createView({ output: 'matrices' });
  const request = { view, ...shadowRequest({ ...NOON, texels: 3 }) };
  renderer.setCamera(mat4.mul(request.projectionMatrix, request.viewMatrix));
  const draw = (given: CullRequest) => {
    const encoder = device.createCommandEncoder();
    culler.cull(encoder, [given]);
    renderer.pass(encoder, [renderer.indirect(view.draws)]);
    device.queue.submit([encoder.finish()]);
    return renderer.readPixels();
  };
  const whole = await draw({ ...request, receivers: undefined });
  const culled = await draw(request);

  // A texel is a unit of the ground, of which the camera sees a wedge. A bilinear tap adds a texel.
  const isRead = (_: number, at: number) => {
    const x = (at % 256) - 127.5;
    const ahead = 127.5 - Math.floor(at / 256);
    return ahead >= 1 - 4 && ahead <= 100 + 4 && Math.abs(x) - 4 <= Math.min(ahead + 4, 100) / 2;
  };
  expect(whole.filter(isRead).filter(Boolean).length).toBeGreaterThan(1000);
  expect(differingPixels(whole.filter(isRead), culled.filter(isRead))).toBe(0);
  expect((await view.readStats()).visible).toBeLessThan(CAPACITY / 3);
});

const { receivers } = shadowRequest(NOON);
const changed = (changes: object) => ({ receivers: { ...receivers, ...changes } });

test.each([
  ['requests[0].receivers is null', { receivers: null }],
  ["requests[0].receivers has the unknown option 'viewport'", changed({ viewport: {} })],
  ['requests[0].receivers.viewMatrix is undefined', changed({ viewMatrix: undefined })],
  [
    'requests[0].receivers.projectionMatrix[0] is NaN',
    changed({ projectionMatrix: Array(16).fill(NaN) }),
  ],
  [
    'receivers.viewMatrix looks like a projection',
    changed({
      viewMatrix: receivers.projectionMatrix,
      projectionMatrix: lensOf(NOON.light).viewMatrix,
    }),
  ],
  ["requests[0].receivers.depth is 'far'", changed({ depth: 'far' })],
  ['requests[0].receivers.texels is -1', changed({ texels: -1 })],
  ['requests[0].receivers.margin is Infinity', changed({ margin: Infinity })],
  [
    'requests[0] has receivers.texels but no viewport',
    { ...changed({ texels: 1 }), viewport: undefined },
  ],
])('bad input is refused, and nothing changes: %s', async (message, mistake) => {
  const { device, culler, view } = await noonRig();
  const request = { view, ...shadowRequest(NOON), ...mistake } as CullRequest;
  const error = thrownBy(() => submitCull(device, culler, request));
  expect(error).toMatchObject({
    code: 'invalid-argument',
    message: expect.stringContaining(message),
  });
  expect(view.frame).toBe(0);
});
