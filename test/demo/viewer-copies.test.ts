import * as THREE from 'three/webgpu';
import { expect, test } from 'vitest';
import { createModel } from '../../demo/viewer/model.js';
import { mostTiles } from '../../demo/viewer/world.js';

// The limit is 100M, and each has 3M corners.
test.each([
  ['points', THREE.Points, 5],
  ['line segments', THREE.LineSegments, 8],
  ['triangles', THREE.Mesh, 10],
])('the copies of a model are limited by its %s', (name, Kind, tiles) => {
  const geometry = new THREE.BoxGeometry().setIndex(
    new THREE.BufferAttribute(new Uint16Array(3_000_000), 1),
  );
  expect(mostTiles(createModel(name, new THREE.Group().add(new Kind(geometry))))).toBe(tiles);
});
