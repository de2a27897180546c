// Flat meshes in one plane tie in depth, so only three.js's own order tells which shows.
import * as THREE from 'three/webgpu';
import { expect, test } from 'vitest';
import { sequence } from '../../support/culler-scenes.js';
import { createRandom } from '../../support/random.js';
import { openTwins, type Side } from './twins.js';
import { colorOf, expectAllTaken, READY, reasonsOf } from './yard.js';

const twins = await openTwins();
const TILES = 144;
const BESIDE = [7, 0.5, 0] as const;

const paintOf = (id: number) => new THREE.MeshBasicMaterial({ color: colorOf(id) });
const square = (size: number, material: THREE.Material = new THREE.MeshNormalMaterial()) =>
  new THREE.Mesh(new THREE.PlaneGeometry(size, size), material);

/** Tiles that touch, seen from straight above, with a piece that was made before them and one made after. */
function board(side: Side, root: THREE.Object3D = new THREE.Group()) {
  const camera = new THREE.OrthographicCamera(-8, 8, 8, -8, 1, 9).translateZ(5);
  const earlier = square(1);
  const tiles = sequence(TILES).map((id) => square(1, paintOf(id)));
  const later = square(1, earlier.material);
  for (const [id, tile] of tiles.entries())
    tile.position.set((id % 12) - 5.5, Math.floor(id / 12) - 5.5, 0);
  earlier.position.set(-7, 0.5, 0);
  later.position.set(...BESIDE);
  Object.assign(side, { camera }).scene.add(root.add(earlier, ...tiles, later));
  return { root, tiles, earlier, later };
}

type Board = ReturnType<typeof board>;

const hooked = (mesh: THREE.Mesh) => Object.assign(mesh, { onBeforeRender() {} });

/** Each makes flats overlap in the very next frame. The first function prepares the board before it is merged. */
const EDITS: Record<string, [(own: Board) => unknown, (own: Board) => unknown]> = {
  'two pieces move onto the tiles': [
    () => {},
    ({ earlier, later }) => [earlier.position.set(-2, 0, 0), later.position.set(2, 0, 0)],
  ],
  'pieces come down from above': [
    ({ earlier, later }) => [earlier.position.set(-2, 0, 1), later.position.set(2, 0, 1)],
    ({ earlier, later }) => [earlier.position.setZ(0), later.position.setZ(0)],
  ],
  'a piece is added': [() => {}, ({ root }) => root.add(square(2))],
  'a hidden piece is shown': [
    ({ later }) => Object.assign(later, { visible: false }).position.set(0, 0, 0),
    ({ later }) => (later.visible = true),
  ],
  "a piece's geometry grows": [() => {}, ({ later }) => later.geometry.scale(5, 1, 1)],
  'one of two that look alike is highlighted': [
    ({ later, tiles }) =>
      Object.assign(later, { material: tiles[0].material }).position.set(-6, -6, 0),
    ({ later }) => (later.material = paintOf(5)),
  ],
  'a piece that is left to three.js moves onto the tiles': [
    ({ later }) => hooked(later),
    ({ later }) => later.position.set(0, 0, 0),
  ],
  'a tile moves under a piece that is left to three.js': [
    ({ later }) => hooked(later),
    ({ tiles }) => tiles[0].position.set(7, 0, 0),
  ],
};
for (const [name, [prepare, edit]] of Object.entries(EDITS))
  test(`the right one is on top at once when ${name}`, async () => {
    const rig = await twins((side) => {
      const own = board(side);
      prepare(own);
      return own;
    }, READY);
    await rig.shows();
    await rig.shows(edit);
    await rig.same();
    await rig.culling.ready();
    await rig.same();
    expect(reasonsOf(rig.culling)).toContainEqual(expect.stringMatching(/^\d+: it is flat/));
    expect((await rig.stats()).tested).toBeGreaterThan(TILES - 12);
  });

test('the tiles under a piece that is left to three.js are left too, until it has gone', async () => {
  const rig = await twins((side) => {
    const { later } = board(side);
    later.position.set(0, 0, 0);
    return hooked(later);
  }, READY);
  await rig.shows();
  const hook = expect.stringMatching(/^1: it has a render hook/);
  expect(reasonsOf(rig.culling)).toEqual([expect.stringMatching(/^4: it is flat/), hook]);
  await rig.shows((piece) => piece.position.set(...BESIDE));
  await rig.culling.ready();
  await rig.same();
  expect(reasonsOf(rig.culling)).toEqual([hook]);
});

test('pieces that move above the tiles, or beside them, stay merged', async () => {
  const rig = await twins((side) => board(side), READY);
  await rig.shows();
  for (const step of [1, 2, 3]) {
    await rig.shows(({ earlier, later }) => {
      earlier.position.set(step, 0, 0.01);
      later.position.set(6.5, step, 0);
    });
    expectAllTaken(rig);
  }
});

test('the right one is on top at once when pieces move in a static bundle', async () => {
  const rig = await twins((side) => board(side, new THREE.BundleGroup()), READY);
  await rig.shows();
  await rig.shows(({ root, earlier, later }) => {
    earlier.position.set(-2, 0, 0);
    later.position.set(2, 0, 0);
    Object.assign(root, { needsUpdate: true });
  });
  await rig.same();
});

test('a piece on the tiles of a static bundle leaves them merged, as bundles are drawn last', async () => {
  const rig = await twins((side) => board(side, new THREE.BundleGroup()), READY);
  await rig.shows();
  await rig.shows((_, { scene }) => scene.add(square(2).translateY(6)));
  expect((await rig.stats()).tested).toBe(TILES + 2);
});

test('tiles that are shuffled at random match three.js in every frame', async () => {
  const rig = await twins((side) => ({ ...board(side), random: createRandom(7) }), READY);
  await rig.shows();
  for (let frame = 1; frame <= 24; frame++) {
    await rig.shows(({ tiles, random: { index } }) => {
      for (let moves = 1 + index(4); moves > 0; moves--)
        tiles[index(TILES)].position.set(index(28) / 2 - 7, index(28) / 2 - 7, index(2));
    });
    if (frame % 4 === 0) await rig.culling.ready();
  }
});
