import { BufferAttribute, PlaneGeometry, type BufferGeometry } from 'three';
import type { LodGeometry } from 'webgpu-cull/lods';
import { createRandom } from '../support/random.js';

export function arraysOf(geometry: BufferGeometry): LodGeometry {
  const { position, normal, ...others } = geometry.attributes;
  const parts = geometry.groups.map(({ start, count }) => ({
    firstIndex: start,
    indexCount: count,
  }));
  return {
    positions: position.array,
    normals: normal?.array,
    attributes: Object.values(others).map(({ array, itemSize }) => ({ array, size: itemSize })),
    indices: geometry.index?.array,
    parts: parts.length > 0 ? parts : undefined,
  };
}

/** A unit square of rolling hills, whose sides are not straight from above either. */
export function terrain(seed: number, side = 32): BufferGeometry {
  const random = createRandom(seed);
  const [across, along] = [random.range(3, 9), random.range(3, 9)];
  const geometry = new PlaneGeometry(1, 1, side, side);
  const { position } = geometry.attributes;
  for (let at = 0; at < position.count; at++) {
    const [x, y] = [position.getX(at), position.getY(at)];
    const height = 0.05 * Math.sin(across * x) * Math.cos(along * y);
    position.setXYZ(at, x + 0.05 * Math.sin(7 * y), y, height);
  }
  geometry.computeVertexNormals();
  return geometry;
}

/** Gives each vertex a grey. */
export function paint(geometry: BufferGeometry, grey: (vertex: number) => number): BufferGeometry {
  const length = 3 * geometry.attributes.position.count;
  const colors = Float32Array.from({ length }, (_, at) => grey(Math.floor(at / 3)));
  return geometry.setAttribute('color', new BufferAttribute(colors, 3));
}
