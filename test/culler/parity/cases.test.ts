// Inputs of the kinds that other cullers get wrong.
import { describe, expect, test } from 'vitest';
import { camera, DEPTHS, type TestCamera } from '../../support/cameras.js';
import { checkedCuller, SOURCES } from '../../support/checked-culler.js';
import { facing, mesh, readDraws, sequence, submitCull } from '../../support/culler-scenes.js';
import { EMPTY_BOX, placement } from '../../support/scenes.js';

const SEEN = placement(0, 0, -10);
const UNSEEN = placement(50, 0, -10);
const withElement = (at: number, value: number) => UNSEEN.map((old, i) => (i === at ? value : old));

// A name, a camera, cubes as a centre and a half size, and which of them are visible.
// prettier-ignore
const CASES: [string, Partial<TestCamera>, [number, number, number, number][], number[]][] = [
  ['an infinite far plane', { far: Infinity }, [[0, 0, -1e6, 1], [0, 0, 9, 1]], [0]],
  ['beyond the far plane', {}, [[0, 0, -200, 1], [0, 0, -99, 1]], [1]],
  ['astride the near plane', {}, [[0, 0, -0.75, 0.1], [0, 0, -1.5, 0.1]], [1]],
  ['off-axis', { window: [0, 2, -1, 1] }, [[15, 0, -10, 0.5], [-5, 0, -10, 0.5]], [0]],
  ['orthographic', { orthographic: true, window: [-10, 10, -10, 10], near: -10, far: 10 },
    [[0, 0, 5, 1], [0, 0, 12, 1]], [0]],
  ['the camera inside a box', {}, [[0, 0, 0, 5]], [0]],
  ['a scale of zero', {}, [[0, 0, -10, 0], [0, 0, 10, 0]], [0]],
];

describe.each(SOURCES)('with %s matrices', (source) => {
  async function cullOnce(matrices: number[][], meshes = [mesh()], meshIds?: number[]) {
    const rig = await checkedCuller(source, { capacity: matrices.length, meshes });
    rig.set({ matrices: matrices.flat(), meshIds });
    const view = rig.createView();
    const [result] = await rig.cull({ view, camera: camera() });
    return { rig, view, ...result };
  }

  test.each(CASES)('%s, in each depth convention', async (_, lens, cubes, expected) => {
    const { rig, view } = await cullOnce(cubes.map((cube) => placement(...cube)));
    for (const depth of DEPTHS) {
      const [{ visible }] = await rig.cull({ view, camera: camera({ ...lens, depth }) });
      expect(visible, depth).toEqual(expected);
    }
  });

  test.each(DEPTHS)('ignoreNearPlane drops the near plane alone with %s depth', async (depth) => {
    const { rig, view } = await cullOnce([500, -50, -200].map((z) => placement(0, 0, z)));
    const from = camera({ orthographic: true, depth });
    const shadow = rig.createView({ ignoreNearPlane: true });
    const results = await rig.cull({ view, camera: from }, { view: shadow, camera: from });
    expect(results.map(({ visible }) => visible)).toEqual([[1], [0, 1]]);
  });

  test('a mirrored box lands on the other side', async () => {
    const mirrored = (x: number) => [-2, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, x, 0, -10, 1];
    const meshes = [mesh(undefined, [1, 0, 0, 3, 0, 0])];
    const { visible } = await cullOnce([15.9, 16.1, -7.9, -8.1].map(mirrored), meshes);
    expect(visible).toEqual([0, 2]);
  });

  test('invalid instances are kept at LOD 0 within their layers, until they are mended', async () => {
    const bad = [withElement(12, NaN), withElement(5, Infinity), withElement(14, 2 ** 41)];
    const meshes = [mesh([5, 20].map((maxDistance) => ({ indexCount: 3, maxDistance })))];
    const { rig, view, lodOf, stats } = await cullOnce([SEEN, UNSEEN, ...bad], meshes);
    expect(Object.fromEntries(lodOf)).toEqual({ 0: 1, 2: 0, 3: 0, 4: 0 });
    expect(stats.invalid).toBe(3);
    rig.update({ ids: [2], layers: [2] });
    rig.move([3], UNSEEN);
    const filters = { layers: 1, maxDistance: 1, minPixels: 1e4 };
    expect((await rig.cull({ view, camera: camera(), ...filters }))[0].visible).toEqual([4]);
  });

  test('empty bounds are never drawn, and invalid ones always', async () => {
    const meshes = [EMPTY_BOX, [NaN, 0, 0, 1, 1, 1], undefined].map((box) => mesh(undefined, box));
    const matrices = [SEEN, withElement(0, NaN), UNSEEN, SEEN, UNSEEN];
    expect((await cullOnce(matrices, meshes, [0, 0, 1, 2, 2])).visible).toEqual([2, 3]);
  });

  test('the plane test keeps a big box near a corner', async () => {
    const meshes = [mesh(undefined, [105, -1, -150, 200, 1, -50])];
    expect((await cullOnce([placement(0, 0, 0)], meshes)).visible).toEqual([0]);
  });

  test('a move shows in the next cull', async () => {
    const { rig, view, visible } = await cullOnce([UNSEEN]);
    rig.move([0], SEEN);
    expect([visible, (await rig.cull({ view, camera: camera() }))[0].visible]).toEqual([[], [0]]);
  });

  test('draws of 3 and 2 instances need no optional feature', async () => {
    const { rig, view } = await cullOnce(Array(5).fill(SEEN), [mesh(), mesh()], [0, 1, 0, 1, 0]);
    expect(rig.device.features.has('indirect-first-instance')).toBe(false);
    expect((await readDraws(rig.device, view)).map(({ args }) => [...args])).toEqual([
      [36, 3, 0, 0, 0],
      [36, 2, 0, 0, 0],
    ]);
  });

  test('1,000 identical instances come in one order, in 100 runs of two cullers', async () => {
    const orders = new Set<string>();
    for (const _ of sequence(2)) {
      const { rig, view, visible } = await cullOnce(Array(1000).fill(SEEN));
      expect(visible).toHaveLength(1000);
      for (let run = 0; run < 50; run++) {
        submitCull(rig.device, rig.culler, facing(view));
        orders.add((await readDraws(rig.device, view))[0].ids.join());
      }
    }
    expect(orders.size).toBe(1);
  });
});

test('f64 matrices tell boxes apart 1e8 units out', async () => {
  const rig = await checkedCuller('f64', { capacity: 2, meshes: [mesh()] });
  rig.set({ matrices: [5, 9].flatMap((x) => placement(1e8 + x, 0, -4, 0.25)) });
  const request = { view: rig.createView(), camera: camera({ eye: [1e8 + 3, 0, 0] }) };
  expect((await rig.cull(request))[0].visible).toEqual([0]);
});
