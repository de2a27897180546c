import { beforeAll, describe, expect, test } from 'vitest';
import { mat4, type ViewOptions } from 'webgpu-cull';
import { storageBuffer } from '../../support/buffers.js';
import { anyCamera, camera, lensOf, type TestCamera } from '../../support/cameras.js';
import { facing, mesh, sequence, submitCull } from '../../support/culler-scenes.js';
import { testDevice } from '../../support/device.js';
import {
  meshletLod,
  meshletMesh,
  meshletModel,
  type MeshletModel,
  MODEL_BOUNDS,
} from '../../support/meshlet-model.js';
import { judgeMeshlets, readMeshlets } from '../../support/meshlet-oracle.js';
import { meshletRig } from '../../support/meshlet-rig.js';
import { boxMatrix, testCuller } from '../../support/occlusion-frames.js';
import { createRandom, type Random } from '../../support/random.js';
import { differingPixels } from '../../support/render.js';
import { placement, randomMatrices64 } from '../../support/scenes.js';
import { SLOW, slowIf } from '../../support/slow.js';

let model: MeshletModel;
beforeAll(async () => {
  model = await meshletModel(6000);
});

const AHEAD = placement(0, 0, -4);
const pairsFor = (id: number, count = model.count, first = 0) =>
  sequence(count, first).map((place) => `${id}:${place}`);

/** Sheared, mirrored and unevenly scaled, and large enough for planes to cut through many. */
function largeMatrices(random: Random, count: number, at = 0) {
  const matrices = randomMatrices64(random, count, { spread: 60, around: { x: at, y: at, z: at } });
  const scales = sequence(3 * count).map(() => (random.index(3) ? 25 : random.range(0.5, 40)));
  return matrices.map((value, i) =>
    i % 16 < 12 ? value * scales[3 * (i >> 4) + ((i % 16) >> 2)] : value,
  );
}

for (const { source, otherTuning } of [
  { source: 'f32', otherTuning: false },
  { source: 'f32', otherTuning: true },
  { source: 'f64', otherTuning: false },
])
  describe(
    `with ${source} matrices, other tuning: ${otherTuning}`,
    slowIf(otherTuning || source !== 'f32'),
    () => {
      test('no front face is dropped, and what is clearly unseen is, seed 150', async () => {
        const random = createRandom(150);
        const at = source === 'f64' ? 1e8 : 0;
        const exact = largeMatrices(random, 24, at);
        const matrices = source === 'f64' ? exact : Float32Array.from(exact);
        const { createView, cull } = await meshletRig(model, matrices, { otherTuning });
        const view = createView();
        const twoSided = createView({ coneCulling: undefined });
        const seen = { needed: 0, outside: 0, away: 0 };
        for (const frame of sequence(8)) {
          const lens = anyCamera(random, [at, at, at]);
          // Every other camera is within the sphere of a meshlet, or close by.
          const within = mat4.transformPoint(matrices.subarray(16 * frame, 16 * frame + 16), {
            x: 0.94,
            y: 0,
            z: 0,
          });
          const from = frame % 2 ? { ...lens, eye: Object.values(within) } : lens;
          const pairs = await cull(view, from);
          const both = new Set(await cull(twoSided, from));
          const listed = new Set(pairs);
          const stats = await view.readStats();
          const wrong: string[] = [];
          let surelyAway = 0;
          for (const id of sequence(24)) {
            judgeMeshlets(model, matrices.subarray(16 * id), from).forEach((verdict, place) => {
              const pair = `${id}:${place}`;
              if (verdict.needed && !listed.has(pair)) wrong.push(`${pair} is dropped`);
              if (verdict.touches && !both.has(pair)) wrong.push(`${pair} is dropped with no cone`);
              if (verdict.outside && both.has(pair)) wrong.push(`${pair} is outside`);
              if (verdict.away && listed.has(pair)) wrong.push(`${pair} faces away`);
              for (const name in seen) seen[name] += Number(verdict[name]);
              surelyAway += Number(verdict.away && verdict.touches);
            });
          }
          expect(wrong).toEqual([]);
          expect(listed.size).toBe(pairs.length);
          expect(both.size - listed.size).toBeGreaterThanOrEqual(surelyAway);
          const tested = stats.visible * model.count;
          expect(stats.meshlets).toEqual({
            tested,
            visible: listed.size,
            late: 0,
            rejected: { frustum: tested - both.size, cone: both.size - listed.size, occlusion: 0 },
            overflow: 0,
          });
          const ids = [...new Set(pairs.map((pair) => parseInt(pair)))].sort((a, b) => a - b);
          expect([...(await view.readVisible())]).toEqual(ids);
          expect(await cull(view, from)).toEqual(pairs);
        }
        expect(Math.min(...Object.values(seen))).toBeGreaterThan(500);
      });
    },
  );

describe('the image is that of every triangle', () => {
  /** Each keeps to a cell: where surfaces met, the order of draws would show. */
  function field(random: Random) {
    const shapes = randomMatrices64(random, 75, { spread: 0 });
    return Float32Array.from(shapes, (value, i) => {
      const id = i >> 4;
      const axis = (i % 16) - 12;
      return [id % 5, (Math.floor(id / 5) % 3) + 1, Math.floor(id / 15)][axis] * 5 - 10 || value;
    }).map((value, i) => (i % 16 < 12 ? value * 1.2 : value));
  }
  const turning = (angle: number, more: Partial<TestCamera> = {}) => {
    const sin = Math.sin(angle);
    const cos = Math.cos(angle);
    const axes = [cos, 0, -sin, 0, 1, 0, sin, 0, cos];
    return camera({ eye: [2.5 + angle, 1, 9], axes, near: 0.2, ...more });
  };

  for (const { name, primitive, options } of [
    { name: 'ccw fronts', primitive: { cullMode: 'back' }, options: {} },
    { name: 'both sides', primitive: {}, options: { coneCulling: false } },
    { name: 'occlusion', primitive: { cullMode: 'back' }, options: { occlusion: true } },
  ] as const)
    test(`with ${name}, seed 151`, slowIf(name !== 'occlusion'), async () => {
      const { createView, painter } = await meshletRig(model, field(createRandom(151)));
      const view = createView(options);
      const { whole, culled } = painter({}, primitive);
      const orthographic = { orthographic: true, window: [-7, 7, -7, 7], near: -4 };
      for (const lens of [turning(0), turning(0.1), turning(0.9), turning(1, orthographic)]) {
        const image = await culled(view, lens);
        expect(image.filter(Boolean).length).toBeGreaterThan(8000);
        expect(differingPixels(image, await whole(lens))).toBe(0);
      }
    });

  test.each([false, true])(
    'the phases share what is seen, and leave out what is hidden; other tuning: %s',
    SLOW,
    async (otherTuning) => {
      // A small ring looks out from behind the rim of a large one, and another is wholly behind it.
      const rings = [placement(3, 0, -6, 5), placement(2.6, 0, -12, 2), placement(0, 0, -14, 0.5)];
      const { culler, createView, painter, pairsOf, cull } = await meshletRig(model, rings.flat(), {
        otherTuning,
      });
      const view = createView({ occlusion: true });
      const { whole, culled } = painter();
      const facingUs = await cull(createView(), camera());
      async function frame() {
        expect(differingPixels(await culled(view, camera()), await whole(camera()))).toBe(0);
        const [early, late] = await Promise.all([view.draws, view.lateDraws].map(pairsOf));
        const { meshlets, ...stats } = await view.readStats();
        expect(new Set([...early, ...late]).size).toBe(early.length + late.length);
        expect(meshlets).toMatchObject({
          tested: stats.visible * model.count,
          visible: early.length + late.length,
          late: late.length,
        });
        return { early, late, stats, hidden: meshlets!.rejected.occlusion };
      }
      const of = (id: number, pairs: string[]) => pairs.filter((pair) => parseInt(pair) === id);

      expect(await frame()).toMatchObject({ early: facingUs, late: [], hidden: 0 });
      const settled = await frame();
      expect(settled).toMatchObject({
        late: [],
        stats: { visible: 2, rejected: { occlusion: 1 } },
      });
      expect(settled.hidden).toBe(facingUs.length - of(2, facingUs).length - settled.early.length);
      expect(of(1, settled.early).length).toBeLessThan(of(1, facingUs).length - 3);
      void culler.reserve(50);
      expect((await frame()).early).toEqual(settled.early);
    },
  );

  test('meshlets appear in the frame in which their occluder goes', async () => {
    const rings = [placement(3, 0, -6, 5), placement(2.6, 0, -12, 2), placement(0, 0, -14, 0.5)];
    const { culler, createView, painter, pairsOf } = await meshletRig(model, rings.flat());
    const view = createView({ occlusion: true });
    const { whole, culled } = painter();
    for (const _ of sequence(2)) await culled(view, camera());
    culler.removeInstances([0]);
    expect(differingPixels(await culled(view, camera()), await whole(camera(), [1, 2]))).toBe(0);
    const late = await pairsOf(view.lateDraws);
    expect(new Set(late.map((pair) => parseInt(pair)))).toEqual(new Set([1, 2]));
    expect(await view.readStats()).toMatchObject({
      visible: 2,
      late: 1,
      rejected: { frustum: 0, occlusion: 0 },
      meshlets: { late: late.length },
    });
    await culled(view, camera());
    expect(await pairsOf(view.lateDraws)).toEqual([]);
  });
});

describe.each([false, true])('batches, packed: %s', (packed) => {
  const piece = (batch: number, vertexCount: number, ...cuts: number[]) => ({
    bounds: MODEL_BOUNDS,
    batch,
    lods: cuts.slice(1).map((end, lod) => ({
      ...meshletLod(model, cuts[lod], end),
      vertexCount: vertexCount - lod,
      maxDistance: 10 + 80 * lod,
    })),
  });
  async function scene(options: ViewOptions = {}, otherTuning = false) {
    const device = await testDevice({ requiredFeatures: ['indirect-first-instance'] });
    const meshes = [
      piece(3, 30, 0, 40, 45),
      piece(0, 12, 7, 8),
      piece(3, 60, 20, 52),
      piece(1, 9, 3, 3),
    ];
    const places = [AHEAD, placement(0, 0, -30), AHEAD, AHEAD, AHEAD, AHEAD];
    const meshIds = [0, 0, 1, 2, 1, 3];
    const rig = await meshletRig(model, places.flat(), { meshes, meshIds, device, otherTuning });
    const view = rig.createView({ packed, coneCulling: false, ...options });
    const read = () => rig.cull(view, camera()).then(() => readMeshlets(device, view.draws));
    return { ...rig, view, read };
  }
  const THIRD = [...pairsFor(0, 40), ...pairsFor(1, 5, 40), ...pairsFor(3, 32, 20)];

  test.each([false, true])('have a draw each, across meshes and LODs: %s', async (otherTuning) => {
    const { view, read } = await scene({}, otherTuning);
    expect(view.draws.map(({ batch, indexed, mesh }) => [batch, indexed, mesh])).toEqual(
      [0, 1, 3].map((batch) => [batch, false, -1]),
    );
    expect(await read()).toEqual([
      { vertexCount: 12, firstVertex: 0, first: 0, pairs: ['2:7', '4:7'] },
      { vertexCount: 9, firstVertex: 0, first: packed ? 2 : 0, pairs: [] },
      { vertexCount: 60, firstVertex: 0, first: packed ? 2 : 0, pairs: THIRD },
    ]);
    expect(await view.readStats()).toMatchObject({ visible: 6, visibleByLod: [5, 1] });
    expect([...(await view.readVisible())]).toEqual([0, 1, 2, 3, 4]);
  });

  test('report what finds no room', async () => {
    const { view, read } = await scene({ maxVisible: 43 });
    const kept = THIRD.slice(0, packed ? 41 : 43);
    expect((await read()).map(({ pairs }) => pairs)).toEqual([['2:7', '4:7'], [], kept]);
    expect((await view.readStats()).meshlets).toMatchObject({
      tested: 79,
      visible: 2 + kept.length,
      overflow: 77 - kept.length,
    });
  });

  test('follow meshes that change, and no edit of instances moves them', async () => {
    const { culler, view, read } = await scene();
    await read();
    for (const round of sequence(12)) {
      const [id] = culler.addMeshes([piece(5 + round, 99, round, 30 + round)]);
      culler.updateMesh(0, { batch: round % 2 });
      const { drawsVersion, draws } = view;
      culler.updateInstances({ ids: [5], meshIds: [id] });
      const found = await read();
      expect([view.drawsVersion, view.draws === draws]).toEqual([drawsVersion, true]);
      expect(found.at(-1)).toMatchObject({ vertexCount: 99, pairs: pairsFor(5, 30, round) });
      expect(found[round % 2].pairs.slice(0, 45)).toEqual(THIRD.slice(0, 45));
      culler.updateInstances({ ids: [5], meshIds: [3] });
      culler.removeMeshes([id]);
    }
    expect(view.draws.map(({ batch }) => batch)).toEqual([0, 1, 3]);
  });
});

describe('meshlets whose bounds cannot be trusted are kept', () => {
  const NARROW = camera({ window: [0, 0.1, 0, 0.3] });

  test('those of a pose with bounds of its own, and of an invalid matrix', async () => {
    const matrices = [AHEAD, AHEAD, AHEAD.with(5, NaN), AHEAD.with(12, 2 ** 41)].flat();
    const { culler, createView, cull } = await meshletRig(model, Float32Array.from(matrices));
    culler.updateInstances({ ids: [1], bounds: [-1, -1, -1, 1, 1, 1] });
    const pairs = await cull(createView(), NARROW);
    const counts = sequence(4).map((id) => pairs.filter((pair) => parseInt(pair) === id).length);
    expect(counts[0]).toBeLessThan(model.count / 3);
    expect(counts.slice(1)).toEqual([model.count, model.count, model.count]);
  });

  test('those of a mesh whose bounds are endless', async () => {
    const endless = mesh([meshletLod(model)], [-1, -1, -1, Infinity, 1, 1]);
    const { createView, cull } = await meshletRig(model, AHEAD, { meshes: [endless] });
    expect(await cull(createView(), NARROW)).toEqual(pairsFor(0));
  });

  test('those with numbers that are not valid', async () => {
    const outside = [50, 0, 0, 0.1];
    const away = [0, 0, -1, 0]; // prettier-ignore
    const here = [0, 0, 0, 0.1];
    const bounds = [
      [...outside, ...away],
      [...here, ...away],
      [...outside.with(0, NaN), ...away],
      [...outside.with(3, -1), ...away],
      [...outside.with(3, Infinity), ...away],
      [...here, ...away.with(1, NaN)],
      [...here, ...away.with(3, -1)],
      [...here, ...away.with(3, 1)],
      [...here, 0, 9, -3, 0.5],
      [...outside, ...away.with(1, NaN)],
    ].flat();
    const meshes = [mesh([{ vertexCount: 3, meshlets: { bounds } }])];
    const { createView, cull } = await meshletRig(model, AHEAD, { meshes });
    expect(await cull(createView(), camera())).toEqual(pairsFor(0, 7, 2));
  });

  test('cones, under a margin, or a view matrix that mirrors or projects', async () => {
    const { device, culler, createView, cull } = await meshletRig(model, AHEAD);
    const view = createView();
    expect((await cull(view, camera())).length).toBeLessThan(model.count);
    expect(await cull(view, camera({ axes: [-1, 0, 0, 0, 1, 0, 0, 0, 1] }))).toEqual(pairsFor(0));
    submitCull(device, culler, { ...facing(view), margin: 0.01 });
    expect((await view.readStats()).meshlets!.visible).toBe(model.count);
    const { projectionMatrix: viewMatrix, depth } = lensOf(camera({ depth: 'reversed' }));
    submitCull(device, culler, { view, viewMatrix, projectionMatrix: mat4.identity(), depth });
    expect((await view.readStats()).meshlets!.visible).toBe(model.count);
  });
});

test('one matrix for the camera, driven ids and a borrowed buffer give the same, seed 152', async () => {
  const random = createRandom(152);
  const matrices = Float32Array.from(largeMatrices(random, 20));
  const { device, culler, createView, cull, pairsOf } = await meshletRig(model, matrices);
  const view = createView();
  const buffer = storageBuffer(device, matrices);
  for (const orthographic of [false, true]) {
    const window = orthographic ? [-40, 40, -40, 40] : [-1, 1, -1, 1];
    const lens = camera({ eye: [10, 5, 60], orthographic, window, depth: 'reversed' });
    culler.setInstances({ matrices });
    const wanted = (await cull(view, lens)).sort();
    expect((await view.readStats()).meshlets!.rejected.cone).toBeGreaterThan(20);

    const { viewMatrix, projectionMatrix } = lensOf(lens);
    submitCull(device, culler, {
      ...facing(view, lens),
      viewMatrix: mat4.identity(),
      projectionMatrix: mat4.mul(projectionMatrix, viewMatrix),
    });
    expect((await pairsOf(view.draws)).sort()).toEqual(wanted);
    culler.setInstances({ matrices: sequence(20).flatMap(() => AHEAD) });
    const driven = culler.drive({ firstId: 0, count: 20, matrices: { buffer } });
    expect((await cull(view, lens)).sort()).toEqual(wanted);
    driven.release();
    culler.setInstances({ matrices: { buffer, count: 20 } });
    expect((await cull(view, lens)).sort()).toEqual(wanted);
  }
});

test('more words than have their masks kept are all drawn, in either phase', async () => {
  const count = 25_000;
  const meshlets = { bounds: [0, 0, 0, 1, 0, 0, 0, 1] };
  const wide = mesh([{ vertexCount: 3, meshlets }], [-9, -1, -1, 9, 1, 1]);
  // The first mesh has four fifths of them, which touch the frustum with their boxes alone.
  const meshIds = sequence(count).map((id) => (id % 5 ? 0 : 1));
  const matrices = meshIds.flatMap((id) => boxMatrix([id ? 0 : 14, 0, -10]));
  const { createView, painter, pairsOf } = await meshletRig(model, matrices, {
    meshes: [wide, wide],
    meshIds,
  });
  const view = createView({ maxVisible: count / 5, occlusion: true });
  const { culled } = painter();
  const wanted = sequence(count / 5).map((index) => `${5 * index}:0`);
  const lateCounts: number[] = [];
  for (const _ of sequence(2)) {
    await culled(view, camera());
    const [early, late] = await Promise.all([view.draws, view.lateDraws].map(pairsOf));
    expect([...early, ...late].sort()).toEqual(wanted.toSorted());
    lateCounts.push(late.length);
  }
  expect(lateCounts).toEqual([0, count / 5]);
});

test('a culler with no mesh or no instance draws none', async () => {
  const device = await testDevice();
  for (const capacity of [0, 3]) {
    const culler = await testCuller(device, capacity, []);
    const view = culler.createView({ output: 'meshlets', maxVisible: 9 });
    submitCull(device, culler, facing(view));
    expect(view.draws).toEqual([]);
    culler.addMeshes([meshletMesh(model)]);
    culler.setInstances({
      matrices: { buffer: storageBuffer(device, new Uint32Array(1)), count: 0 },
    });
    submitCull(device, culler, facing(view));
    expect(await readMeshlets(device, view.draws)).toMatchObject([{ pairs: [] }]);
    expect((await view.readStats()).meshlets!.tested).toBe(0);
  }
});

test('layers keep meshes without meshlets out of the view', async () => {
  const meshes = [mesh(), meshletMesh(model)];
  const rig = await meshletRig(model, [AHEAD, AHEAD].flat(), { meshes, meshIds: [0, 1] });
  expect(() => rig.createView()).toThrow('mesh 0 has none');
  expect(() => rig.createView({ layers: 3 })).toThrow('mesh 0 has none');
  rig.culler.updateInstances({ ids: [1], layers: [2] });
  const leaky = rig.createView({ layers: 3 });
  await rig.cull(leaky, camera());
  expect(await leaky.readStats()).toMatchObject({ visible: 1, overflow: 1 });
  const view = rig.createView({ layers: 2, coneCulling: false });
  expect(await rig.cull(view, camera())).toEqual(pairsFor(1));
  expect(() => submitCull(rig.device, rig.culler, { ...facing(view), layers: -1 })).toThrow(
    'requests[0].view outputs meshlets',
  );
});
