import * as THREE from 'three/webgpu';
import { expect, test } from 'vitest';
import { flatOf, patchOf } from '../../../src/adapters/three/ordinary/flats.js';
import { TieSearch } from '../../../src/adapters/three/ordinary/ties.js';
import { runAtOnce } from '../../../src/slices.js';
import { sequence } from '../../support/culler-scenes.js';
import { createRandom, type Random } from '../../support/random.js';

const TURNS = [new THREE.Euler(), new THREE.Euler(Math.PI / 2), new THREE.Euler(0, -Math.PI / 2)];
const PAINTS = [
  new THREE.MeshBasicMaterial(),
  new THREE.MeshBasicMaterial(),
  new THREE.MeshBasicMaterial({ map: new THREE.Texture() }),
];
const geometry = new THREE.PlaneGeometry().translate(0.5, 0.5, 0);

/** A rectangle of whole numbers on one of nine walls. A few are long, and half are seen from behind. */
function anyCard({ index }: Random) {
  const [x, y] = [index(60), index(60)];
  const [width, height] = sequence(2).map(() => 1 + index(index(20) === 0 ? 40 : 3));
  const [turn, depth, paint] = [index(3), index(3), index(3)];
  const mesh = new THREE.Mesh(geometry, PAINTS[paint]);
  const side = index(2) === 0 ? 1 : -1;
  mesh.scale.set(side * width, height, index(2));
  mesh.position.set(side > 0 ? x : x + width, y, depth);
  new THREE.Group().add(mesh).rotation.copy(TURNS[turn]);
  mesh.updateWorldMatrix(true, false);
  return { x, y, width, height, wall: 3 * turn + depth, paint, mesh };
}

const tie = (a, b) =>
  a !== b &&
  a.wall === b.wall &&
  (a.paint !== b.paint || PAINTS[a.paint].map !== null) &&
  Math.max(a.x, b.x) < Math.min(a.x + a.width, b.x + b.width) &&
  Math.max(a.y, b.y) < Math.min(a.y + a.height, b.y + b.height);

test.for([20, 200, 1000])('the ties of %i changed rectangles are those of brute force', (count) => {
  const random = createRandom(count);
  const cards = sequence(1000).map(() => anyCard(random));
  const patches = cards.map(({ mesh }) => patchOf(mesh, flatOf(geometry)!, false)!);
  const search = new TieSearch();
  runAtOnce(search.run(patches.slice(0, count), patches));

  const idsOf = (isTied) => sequence(cards.length).filter((id) => isTied(cards[id], id));
  const expected = idsOf((card, id) =>
    cards.some((other, otherId) => Math.min(id, otherId) < count && tie(card, other)),
  );
  expect(expected.length).toBeGreaterThan(count / 10);
  expect(idsOf(({ mesh }) => search.found.has(mesh))).toEqual(expected);
});

test.for([0, NaN, Infinity])('a mesh of the scale %d is no patch', (scale) => {
  const mesh = new THREE.Mesh(geometry);
  mesh.matrixWorld.makeScale(scale, 1, 1);
  expect(patchOf(mesh, flatOf(geometry)!, false)).toBeUndefined();
});
