// A small change to a settled scene touches only its own clusters, so no sort can mend a fault.
import { expect, test } from 'vitest';
import { storageBuffer } from '../../support/buffers.js';
import { camera } from '../../support/cameras.js';
import { checkedCuller } from '../../support/checked-culler.js';
import { mesh, sequence } from '../../support/culler-scenes.js';
import { EMPTY_BOX, placement } from '../../support/scenes.js';

const COUNT = 4000;
const AHEAD = placement(0, 0, -30);
const BEHIND = placement(0, 0, 30);
/** Takes an instance that is behind the camera to before it. */
const REACHING = [-1, -1, -61, 1, 1, -59];

/** Mesh 0 is wholly in view, and meshes 1 and 2 wholly behind. */
async function settled() {
  const rig = await checkedCuller('f32', { capacity: 2 * COUNT, meshes: [mesh(), mesh(), mesh()] });
  const meshIds = sequence(COUNT).map((id) => Math.floor((3 * id) / COUNT));
  rig.set({ matrices: meshIds.flatMap((one) => (one === 0 ? AHEAD : BEHIND)), meshIds });
  const view = rig.createView({ layers: 1 });
  const drawn = async () => (await rig.cull({ view, camera: camera() }))[0].visible.length;
  const before = await drawn();
  return { ...rig, gain: async () => (await drawn()) - before };
}

test("a mesh's new bounds reach all of its instances", async () => {
  const { culler, scene, gain } = await settled();
  const gains = [];
  for (const [id, box] of [
    [1, REACHING],
    [1, EMPTY_BOX],
    [0, EMPTY_BOX],
    [0, [0, 0, 0, 1, 1, 1]],
  ] as const) {
    culler.updateMesh(id, mesh(undefined, [...box]));
    scene.putMesh(id, mesh(undefined, [...box]));
    gains.push(await gain());
  }
  expect(gains).toEqual([1333, 0, -1334, 0]);
});

test('an id that changes its mesh gets a box in its new slot', async () => {
  const rig = await settled();
  rig.update({ ids: [0, 2000], meshIds: [1, 0] });
  expect(await rig.gain()).toBe(0);
});

test('an id that is used again has the default bounds and layers', async () => {
  const rig = await settled();
  rig.update({ ids: [0], layers: [2] });
  rig.update({ ids: [1, 2000], bounds: [...EMPTY_BOX, ...REACHING] });
  expect(await rig.gain()).toBe(-1);
  rig.remove([0, 1, 2000]);
  rig.update({ ids: [0, 1, 2000], matrices: [...AHEAD, ...AHEAD, ...BEHIND] });
  expect(await rig.gain()).toBe(0);
});

test('a few driven ids leave clusters that were wholly in or out of view', async () => {
  const { device, culler, scene, gain } = await settled();
  const layers = storageBuffer(device, Uint32Array.of(2, 1));
  const matrices = storageBuffer(device, Float32Array.from([...AHEAD, ...AHEAD]));
  const runs = [
    culler.drive({
      firstId: 0,
      count: 1,
      matrices: { buffer: matrices },
      layers: { buffer: layers },
    }),
    culler.drive({ firstId: 2000, count: 2, matrices: { buffer: matrices } }),
  ];
  scene.update({
    ids: [0, 2000, 2001],
    matrices: [...AHEAD, ...AHEAD, ...AHEAD],
    layers: [2, 1, 1],
  });
  expect(await gain()).toBe(1);
  for (const run of runs) run.release();
  for (const buffer of [layers, matrices]) buffer.destroy();
  expect(await gain()).toBe(1);
});

test('a cluster of driven ids is not passed over for the layers that they had', async () => {
  const rig = await settled();
  rig.update({ ids: sequence(COUNT), layers: Array(COUNT).fill(2) });
  await rig.gain();
  const [matrices, layers] = [Float32Array.from(AHEAD), Uint32Array.of(1)].map((data) => ({
    buffer: storageBuffer(rig.device, data),
  }));
  rig.culler.drive({ firstId: 5, count: 1, matrices, layers });
  rig.scene.update({ ids: [5], layers: [1] });
  expect(await rig.gain()).toBe(1 - 1334);
});
