import {
  BoxGeometry,
  CylinderGeometry,
  IcosahedronGeometry,
  PlaneGeometry,
  SphereGeometry,
  TorusKnotGeometry,
  Vector3,
  type BufferGeometry,
} from 'three';
import { mergeGeometries } from 'three/addons/utils/BufferGeometryUtils.js';
import { describe, expect, test } from 'vitest';
import { autoLods, type LodChain } from 'webgpu-cull/lods';
import { createRandom } from '../support/random.js';
import { SLOW } from '../support/slow.js';
import { coarser, furthestVertex, openEdges, pointOf, shapeOf, trianglesOf } from './oracle.js';
import { arraysOf, paint, terrain } from './shapes.js';

const lods = autoLods();
const chainOf = (geometry: BufferGeometry) => lods.simplify(arraysOf(geometry));
const counts = (chain: LodChain) => chain.lods.map((_, level) => trianglesOf(chain, level).length);

function faceted(geometry: BufferGeometry) {
  const soup = geometry.toNonIndexed();
  soup.computeVertexNormals();
  return soup;
}

function tree(seed: number) {
  const { range } = createRandom(seed);
  const leaves = Array.from({ length: 30 }, () =>
    new BoxGeometry(0.05, 0.05, 0.01).translate(range(-2, 2), range(1, 3), range(-2, 2)),
  );
  return mergeGeometries([new SphereGeometry(0.5, 32, 16), ...leaves]);
}

function spiked() {
  const geometry = new SphereGeometry(1, 32, 24);
  const tip = pointOf(geometry, 400).multiplyScalar(4);
  geometry.attributes.position.setXYZ(400, tip.x, tip.y, tip.z);
  return geometry;
}

const SHAPES = {
  'a knot': () => new TorusKnotGeometry(1, 0.3, 64, 10),
  'a tiny knot far from the origin': () =>
    new TorusKnotGeometry(0.01, 0.003, 64, 10).translate(9, 0, 0),
  'a faceted soup': () => faceted(new SphereGeometry(100, 24, 16)),
  'terrain of seed 1': () => terrain(1, 24),
  'a tree of seed 2': () => tree(2),
  'a ball with a spike': spiked,
  'a ball with a thin rod': () =>
    mergeGeometries([new SphereGeometry(1, 24, 16), new CylinderGeometry(0.004, 0.004, 9, 8)]),
  'a cylinder of three parts': () => new CylinderGeometry(1, 1, 2, 24, 12),
};

describe.each(Object.entries(SHAPES))('%s', (_, make) => {
  const geometry = make();

  test('has its own triangles first, and then fewer with rising errors', async () => {
    const chain = await chainOf(geometry);
    const own = geometry.index?.array ?? Array(geometry.attributes.position.count).keys();
    expect(trianglesOf(chain, 0).flat()).toEqual([...own]);
    const sizes = counts(chain);
    expect(chain.errors).toHaveLength(sizes.length);
    expect(chain.errors[0]).toBe(0);
    expect(sizes.length).toBeLessThanOrEqual(8);
    expect(sizes.at(-1)).toBeLessThan(sizes[0] / 2);
    expect(chain.indices.length).toBeLessThanOrEqual(2 * 3 * sizes[0]);
    for (const level of coarser(chain)) {
      expect(sizes[level]).toBeLessThan(sizes[level - 1]);
      expect(chain.errors[level]).toBeGreaterThan(chain.errors[level - 1]);
    }
  });

  test('has no vertex further from a level than twice its error', async () => {
    const chain = await chainOf(geometry);
    for (const level of coarser(chain))
      expect(furthestVertex(geometry, chain, level)).toBeLessThan(2.01 * chain.errors[level]);
  });
});

test.each([0, 0.02])(
  'large terrain with noise of %f and seed 6 keeps its border and its errors',
  SLOW,
  async (noise) => {
    const geometry = terrain(6, 200);
    const { position } = geometry.attributes;
    const random = createRandom(6);
    for (let at = 0; at < position.count; at++)
      position.setZ(at, position.getZ(at) + random.range(0, noise));
    const chain = await chainOf(geometry);
    const last = chain.lods.length - 1;
    expect(counts(chain)[last]).toBeLessThan(counts(chain)[0] / 20);
    expect(openEdges(geometry, trianglesOf(chain, last))).toEqual(
      openEdges(geometry, trianglesOf(chain, 0)),
    );
    expect(furthestVertex(geometry, chain, last)).toBeLessThan(2.01 * chain.errors[last]);
  },
);

test('a threshold is the size at which the next error is `pixels` wide', async () => {
  const geometry = new TorusKnotGeometry();
  const chain = await autoLods({ pixels: 3 }).simplify(arraysOf(geometry));
  geometry.computeBoundingBox();
  const box = geometry.boundingBox!;
  expect(box).toMatchObject(chain.bounds);
  const diameter = box.getSize(new Vector3()).length();
  expect(chain.lods.length).toBeGreaterThan(2);
  for (const level of coarser(chain))
    expect((chain.lods[level - 1].minPixels! * chain.errors[level]) / diameter).toBeCloseTo(3);
  expect(chain.lods.at(-1)).not.toHaveProperty('minPixels');
});

describe('borders', () => {
  test.each([1, 2, 3])('terrain of seed %i keeps every open edge at every level', async (seed) => {
    const geometry = seed === 3 ? faceted(terrain(seed)) : terrain(seed);
    const chain = await chainOf(geometry);
    const border = openEdges(geometry, trianglesOf(chain, 0));
    expect(border).toHaveLength(4 * 32);
    expect(chain.lods.length).toBeGreaterThan(2);
    for (const level of coarser(chain))
      expect(openEdges(geometry, trianglesOf(chain, level))).toEqual(border);
  });

  test('a sheet with a triangle for each side keeps its border too', async () => {
    const geometry = terrain(4, 16);
    const front = [...geometry.index!.array];
    geometry.setIndex([...front, ...front.toReversed()]);
    const chain = await chainOf(geometry);
    const rim = front.filter((vertex) => vertex < 17 || vertex % 17 === 0);
    for (const level of coarser(chain))
      expect(trianglesOf(chain, level).flat()).toEqual(expect.arrayContaining(rim));
  });

  test('parts keep their borders and their own vertices, however small they are', async () => {
    const geometry = terrain(5).toNonIndexed();
    geometry.addGroup(0, 3000);
    geometry.addGroup(3000, 6);
    geometry.addGroup(3006, 0);
    geometry.addGroup(3006, 6144 - 3006);
    const chain = await chainOf(geometry);
    expect(chain.lods.length).toBeGreaterThan(2);
    for (const [part, { start, count }] of geometry.groups.entries()) {
      const border = openEdges(geometry, trianglesOf(chain, 0, part));
      for (const level of coarser(chain)) {
        const triangles = trianglesOf(chain, level, part);
        expect(openEdges(geometry, triangles)).toEqual(border);
        expect(triangles.flat().filter((at) => at < start || at >= start + count)).toEqual([]);
      }
    }
  });

  test('an open edge that rests on its own surface is simplified', async () => {
    const tube = new CylinderGeometry(1, 1, 1, 128, 1, true);
    const plate = (y: number) => new BoxGeometry(3, 0.2, 3).translate(0, y, 0);
    const resting = await chainOf(mergeGeometries([tube, plate(-0.6), plate(0.6)]));
    const free = await chainOf(mergeGeometries([tube, plate(-0.7), plate(0.7)]));
    expect(counts(resting).at(-1)).toBeLessThan(64);
    expect(counts(free).at(-1)).toBeGreaterThanOrEqual(256);
  });
});

describe('attributes', () => {
  test.each(['color', 'uv'])('no triangle spans a seam of %s', async (name) => {
    const geometry = faceted(new SphereGeometry(1, 48, 24).deleteAttribute('uv'));
    const sideOf = (vertex: number) => Number(pointOf(geometry, vertex - (vertex % 3)).x > 0.3);
    // As two neighbours in a palette, which no weight would tell apart.
    const size = name === 'uv' ? 2 : 3;
    const length = size * geometry.attributes.position.count;
    const array = Float32Array.from({ length }, (_, at) => sideOf(Math.floor(at / size)) / 1024);
    const chain = await lods.simplify({ ...arraysOf(geometry), attributes: [{ array, size }] });
    expect(counts(chain).at(-1)).toBeLessThan(counts(chain)[0] / 8);
    for (const level of coarser(chain)) {
      const sides = trianglesOf(chain, level).map((triangle) => triangle.map(sideOf).join(''));
      expect(new Set(sides)).toEqual(new Set(['000', '111']));
    }
  });

  test('a finely divided box becomes 12 triangles that have the normals of their faces', async () => {
    const geometry = new BoxGeometry(1, 2, 3, 8, 8, 8).deleteAttribute('uv');
    geometry.clearGroups();
    const chain = await chainOf(geometry);
    expect(counts(chain)[1]).toBe(12);
    expect(chain.errors[1]).toBeLessThan(1e-2);
    for (const triangle of trianglesOf(chain, 1)) {
      const face = shapeOf(geometry, triangle).getNormal(new Vector3());
      for (const vertex of triangle)
        expect(
          new Vector3().fromBufferAttribute(geometry.attributes.normal, vertex).dot(face),
        ).toBeCloseTo(1);
    }
  });

  test('a flat grid keeps its painted spots at small errors', async () => {
    const geometry = new PlaneGeometry(1, 1, 64, 64);
    const greyAt = ({ x, y }: Vector3) =>
      0.5 + 0.5 * Math.sin(6 * Math.PI * x) * Math.sin(6 * Math.PI * y);
    const greyOf = (vertex: number) => greyAt(pointOf(geometry, vertex));
    const chain = await chainOf(paint(geometry, greyOf));
    const fine = coarser(chain).filter((level) => chain.errors[level] < 1 / 50);
    expect(fine.length).toBeGreaterThan(0);
    for (const triangle of fine.flatMap((level) => trianglesOf(chain, level))) {
      const drawn = (greyOf(triangle[0]) + greyOf(triangle[1]) + greyOf(triangle[2])) / 3;
      const middle = shapeOf(geometry, triangle).getMidpoint(new Vector3());
      expect(Math.abs(drawn - greyAt(middle))).toBeLessThan(0.25);
    }
  });

  test('interleaved integers give the chain of the floats that they stand for', async () => {
    const { attributes, index } = new TorusKnotGeometry(0.5, 0.1);
    const integers = Int16Array.from(attributes.position.array, (value) => value * 32_767);
    const array = new Int16Array((5 * integers.length) / 3);
    integers.forEach((value, at) => (array[2 + 5 * Math.floor(at / 3) + (at % 3)] = value));
    const positions = { array, size: 3, offset: 2, stride: 5, normalized: true };
    const floats = Array.from(integers, (value) => value / 32_767);
    const chain = await lods.simplify({ positions, indices: index!.array });
    expect(chain.lods.length).toBeGreaterThan(2);
    expect(chain).toEqual(await lods.simplify({ positions: floats, indices: [...index!.array] }));
  });
});

test('a range of shared arrays is simplified alone, whatever the rest holds', async () => {
  const ball = new IcosahedronGeometry(1, 6).attributes.position.array;
  const positions = [...Array(900).fill(NaN), ...ball, ...Array(900).fill(50)];
  const parts = [{ firstIndex: 300, indexCount: ball.length / 3 }];
  const alone = await lods.simplify({ positions: ball });
  expect(alone.lods.length).toBeGreaterThan(2);
  const indices = alone.indices.map((index) => index + 300);
  expect(await lods.simplify({ positions, parts })).toEqual({ ...alone, indices });
});

describe('only its own triangles for', () => {
  const { attributes, index } = new SphereGeometry();
  const positions = [...attributes.position.array];
  const indices = [...index!.array];
  test.each(
    Object.entries({
      'a NaN': { positions: positions.with(300, NaN), indices },
      'an infinity': { positions: positions.with(300, Infinity), indices },
      'an index past the vertices': { positions, indices: indices.with(7, 1e6) },
      'too few normals': { positions, normals: [0, 0, 1], indices },
      'one point': { positions: positions.map(() => 1), indices },
      'triangles with no area': {
        positions,
        indices: indices.map((_, at) => indices[at - (at % 3)]),
      },
      'one triangle': { positions, indices: indices.slice(0, 3) },
      'no triangles': { positions: [], indices: [] },
    }),
  )('%s', async (_, geometry) => {
    const chain = await lods.simplify(geometry);
    expect(chain.errors).toEqual([0]);
    expect(chain.lods).toEqual([
      { parts: [{ firstIndex: 0, indexCount: geometry.indices.length }] },
    ]);
    expect([...chain.indices]).toEqual(geometry.indices);
  });
});
