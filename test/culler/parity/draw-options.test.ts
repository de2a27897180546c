// Parts, gather, packed and sort, held to the oracle in every combination.
import { describe, expect, test } from 'vitest';
import type { Mesh, ViewOptions } from 'webgpu-cull';
import { storageBuffer } from '../../support/buffers.js';
import { anyCamera, camera } from '../../support/cameras.js';
import { checkedCuller, SOURCES } from '../../support/checked-culler.js';
import {
  facing,
  mesh,
  MIXED_MESHES,
  readDraws,
  sequence,
  submitCull,
} from '../../support/culler-scenes.js';
import { testDevice } from '../../support/device.js';
import { testCuller } from '../../support/occlusion-frames.js';
import { underOtherTuning } from '../../support/other-tuning.js';
import { createRandom, type Random } from '../../support/random.js';
import { placement, randomMatrices64 } from '../../support/scenes.js';
import { slowIf } from '../../support/slow.js';

const COUNT = 5003;
/** The oracle lets what is behind a wall be drawn or not. */
const BEHIND_WALL = 0.15;
const SORTS = [undefined, 'id', 'front-to-back', 'back-to-front'] as const;
const PARTED = mesh([
  {
    parts: [
      { indexCount: 6 },
      { vertexCount: 9, firstVertex: 3 },
      { indexCount: 3, baseVertex: -2 },
    ],
    maxDistance: 50,
  },
  { indexCount: 12, maxDistance: 80 },
  { parts: [{ vertexCount: 3 }, { indexCount: 30, firstIndex: 60 }] },
]);
const MESHES = [...MIXED_MESHES, PARTED, mesh()];

const packingDevice = (featureLevel: 'core' | 'compatibility' = 'core') =>
  testDevice({ featureLevel, requiredFeatures: ['indirect-first-instance'] });

function recordsOf(device: GPUDevice, random: Random, count: number, stride: number, offset = 0) {
  const words = new Uint32Array((offset + count * stride) / 4).map(() => random.index(2 ** 32));
  return { buffer: storageBuffer(device, words), stride, offset };
}

describe.each(SORTS)('sort: %s', (sort) => {
  const cases = [
    { source: 'f32', other: false, featureLevel: 'compatibility' },
    { source: 'f64', other: false, featureLevel: 'core' },
    { source: 'direct', other: true, featureLevel: 'core' },
  ] as const;

  const isQuick = sort === 'back-to-front';

  for (const one of cases)
    test(
      `${one.source} matrices, other tuning: ${one.other}, seed 153`,
      slowIf(!isQuick || one !== cases[0]),
      async () => {
        const random = createRandom(153);
        const device = await packingDevice(one.featureLevel);
        const create = () => checkedCuller(one.source, { capacity: COUNT, meshes: MESHES }, device);
        const rig = await (one.other ? underOtherTuning(device, create) : create());
        const at = one.source === 'f64' ? 1e8 : 0;
        const scatter = { around: { x: at, y: at, z: at } };
        const meshIds = (count: number) => sequence(count).map(() => random.index(MESHES.length));
        rig.set({ matrices: randomMatrices64(random, COUNT, scatter), meshIds: meshIds(COUNT) });
        const gather = [
          recordsOf(device, random, COUNT, 4),
          recordsOf(device, random, COUNT, 20, 260),
        ];
        const views = [false, true].flatMap((packed) => {
          const createView = (options: ViewOptions) => rig.createView({ sort, packed, ...options });
          const main = createView({ gather, occlusion: true });
          return [
            { view: main, wall: 60 },
            { view: createView({ lodFrom: main, ignoreNearPlane: true }) },
            {
              view: createView({
                output: 'matrices',
                cameraRelative: true,
                gather,
                maxVisible: 40,
              }),
            },
          ];
        });
        for (const frame of sequence(3)) {
          const lens = anyCamera(random, [at, at, at]);
          await rig.cull(...views.map((request) => ({ ...request, camera: lens })));
          const ids = sequence(600, random.index(1000));
          const matrices = randomMatrices64(random, 600, scatter);
          rig.update({ ids, matrices, meshIds: frame ? meshIds(600) : ids.map(() => 4) });
          rig.remove(sequence(100, 2000 + 500 * frame));
        }
        rig.expectDecisive(BEHIND_WALL);
      },
    );

  for (const packed of [false, true])
    test(
      `meshes and capacity change, packed: ${packed}, seed 154`,
      slowIf(!isQuick || !packed),
      async () => {
        const random = createRandom(154);
        const device = await packingDevice();
        const rig = await checkedCuller(SOURCES[0], { capacity: 500, meshes: [] }, device);
        const gather = [recordsOf(device, random, 4000, 8)];
        const view = rig.createView({ sort, packed, gather, occlusion: true });
        const put = (id: number, given: Mesh) => rig.scene.putMesh(id, given);
        for (const round of sequence(8)) {
          void rig.culler.reserve(500 * (round + 1));
          const added = [MESHES[round % MESHES.length], PARTED];
          const [first, second] = rig.culler.addMeshes(added);
          [first, second].forEach((id, index) => put(id, added[index]));
          const ids = sequence(500, 500 * round);
          const meshIds = ids.map((id) => (id % 2 ? first : second));
          rig.update({ ids, meshIds, matrices: randomMatrices64(random, 500) });
          await rig.cull({ view, camera: anyCamera(random), wall: 70 });

          const changed = MESHES[random.index(MESHES.length)];
          rig.culler.updateMesh(second, changed);
          put(second, changed);
          if (round % 2) continue;
          rig.remove(ids.filter((id) => id % 2));
          rig.culler.removeMeshes([first]);
        }
        await rig.cull({ view, camera: anyCamera(random), wall: 70 });
        rig.expectDecisive(BEHIND_WALL);
      },
    );
});

test('draws go by mesh, LOD and part, and packed arguments lie side by side', async () => {
  const culler = await testCuller(await packingDevice(), 10, [mesh(), { ...PARTED, batch: 2 }]);
  const { draws } = culler.createView({ packed: true });
  for (const view of [{ draws }, culler.createView()]) {
    expect(view.draws.map(({ mesh, lod, part, batch }) => `${mesh}${lod}${part}${batch}`)).toEqual([
      '0000',
      '1002',
      '1012',
      '1022',
      '1102',
      '1202',
      '1212',
    ]);
  }
  expect(new Set(draws.map(({ args }) => args.buffer)).size).toBe(1);
  expect(draws.map(({ args }) => args.offset)).toEqual(sequence(7).map((index) => 20 * index));
});

test.each([false, true])('old draws outlast a change of meshes, packed: %s', async (packed) => {
  const device = await packingDevice();
  const culler = await testCuller(device, 1, [PARTED, mesh()]);
  culler.setInstances({ matrices: placement(0, 0, -9) });
  const view = culler.createView({ packed });
  submitCull(device, culler, facing(view));
  const { draws } = view;
  culler.updateMesh(1, { lods: [{ vertexCount: 3 }] });
  expect(view.draws).not.toBe(draws);
  const counts = (await readDraws(device, { draws } as never)).map(({ ids }) => ids.length);
  expect(counts).toEqual([1, 1, 1, 0, 0, 0, 0]);
});

describe.each(['front-to-back', 'back-to-front'] as const)('%s', (sort) => {
  const inOrder = (ids: number[]) => (sort === 'front-to-back' ? ids : ids.toReversed());
  async function scene(depths: number[], meshIds?: number[]) {
    const device = await packingDevice();
    const culler = await testCuller(device, depths.length, [mesh(), mesh()]);
    const matrices = depths.flatMap((depth, id) => placement((id % 3) - 1, 0, -depth, 0.1));
    culler.setInstances({ matrices, meshIds });
    async function listed(options: ViewOptions, lens = camera()) {
      const view = culler.createView(options);
      submitCull(device, culler, facing(view, lens));
      const ids = (await readDraws(device, view)).map((draw) => [...draw.ids]);
      return { ids, overflow: (await view.readStats()).overflow };
    }
    return { device, culler, listed };
  }

  test('depths one f32 step apart are told apart, seed 155', async () => {
    const random = createRandom(155);
    const order = sequence(9000).sort(() => random.range(-1, 1));
    const depths = order.map(() => 0);
    order.forEach((id, rank) => (depths[id] = 16 + rank * 2 ** -19));
    const { listed } = await scene(depths);
    expect((await listed({ sort })).ids[0].join()).toBe(inOrder(order).join());
  });

  test('equal depths keep the order of a view that is not sorted', async () => {
    const { listed } = await scene(sequence(1000).map((id) => 10 + (id % 2)));
    const [plain] = (await listed({})).ids;
    const halves = inOrder([0, 1]).flatMap((odd) => plain.filter((id) => id % 2 === odd));
    expect((await listed({ sort })).ids[0]).toEqual(halves);
  });

  test.each(['zero-to-one', 'reversed'] as const)(
    'an orthographic camera sorts what is behind it too, with %s depth',
    async (depth) => {
      const { listed } = await scene([3, -5, 0, -1, 7]);
      const lens = camera({ orthographic: true, window: [-9, 9, -9, 9], near: -9, far: 9, depth });
      expect((await listed({ sort }, lens)).ids[0]).toEqual(inOrder([1, 3, 2, 0, 4]));
    },
  );

  test('the nearest get the room: of each draw, or of a packed list', async () => {
    const { listed } = await scene([50, 10, 40, 20, 30, 60, 5, 70], [0, 0, 0, 0, 0, 1, 1, 1]);
    expect(await listed({ sort, maxVisible: 2 })).toEqual({
      ids: [inOrder([1, 3]), inOrder([6, 5])],
      overflow: 4,
    });
    expect(await listed({ sort, maxVisible: 4, packed: true })).toEqual({
      ids: [inOrder([1, 3, 4]), [6]],
      overflow: 4,
    });
  });

  test('a cull that was recorded before a mesh was added draws the scene as it was', async () => {
    const { device, culler } = await scene([30, 10, 20]);
    const view = culler.createView({ sort, output: 'matrices' });
    const held = device.createCommandEncoder();
    culler.cull(held, [facing(view)]);
    const { draws } = view;
    const [added] = culler.addMeshes([mesh()]);
    culler.updateInstances({ ids: [2], meshIds: [added] });
    submitCull(device, culler, facing(culler.createView()));
    device.queue.submit([held.finish()]);
    const read = await readDraws(device, { draws } as never);
    expect(read.map(({ ids }) => [...ids])).toEqual([inOrder([1, 2, 0]), []]);
  });
});
