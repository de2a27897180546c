// What may become of a meshlet, from its very triangles in f64. It shares nothing with src.
import type { Draw } from 'webgpu-cull';
import { readBuffer } from './buffers.js';
import { planesOf, type TestCamera } from './cameras.js';
import type { MeshletModel } from './meshlet-model.js';

type Point = readonly number[];

export const dot = (a: Point, b: Point) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
export const sub = (a: Point, b: Point) => [a[0] - b[0], a[1] - b[1], a[2] - b[2]];
export const cross = (a: Point, b: Point) => [
  a[1] * b[2] - a[2] * b[1],
  a[2] * b[0] - a[0] * b[2],
  a[0] * b[1] - a[1] * b[0],
];
export const turned = (m: ArrayLike<number>, p: Point) =>
  [0, 1, 2].map((row) => m[row] * p[0] + m[4 + row] * p[1] + m[8 + row] * p[2]);

/** The pairs of each draw, as `id:place`. */
export async function readMeshlets(device: GPUDevice, draws: readonly Draw[]) {
  const read = draws.map(async ({ args, instances }) => {
    const [argBytes, bytes] = await Promise.all(
      [args, instances].map(({ buffer }) => readBuffer(device, buffer)),
    );
    const [vertexCount, count, firstVertex, first] = new Uint32Array(argBytes, args.offset, 4);
    if ((first + count) * 8 > instances.size) throw new Error('a draw overran');
    const words = new Uint32Array(bytes, instances.offset + first * 8, 2 * count);
    const pairs = Array.from({ length: count }, (_, i) => `${words[2 * i]}:${words[2 * i + 1]}`);
    return { vertexCount, firstVertex, first, pairs };
  });
  return Promise.all(read);
}

/**
 * Judges an instance's meshlets. One is `needed` if a triangle faces the camera and is not outside a
 * plane. It is `outside` or `away` only where its bounds show that by a wide margin.
 */
export function judgeMeshlets(model: MeshletModel, matrix: ArrayLike<number>, camera: TestCamera) {
  const { positions, indices, starts, bounds } = model;
  const origin = sub([matrix[12], matrix[13], matrix[14]], camera.eye);
  const place = (point: Point) => turned(matrix, point).map((at, axis) => at + origin[axis]);
  const points = Array.from({ length: positions.length / 3 }, (_, i) =>
    place([positions[3 * i], positions[3 * i + 1], positions[3 * i + 2]]),
  );
  const planes = planesOf(camera);
  const outcodes = points.map((point) =>
    planes.reduce((code, { normal, reach }) => 2 * code + Number(dot(normal, point) < -reach), 0),
  );
  const columns = [0, 4, 8].map((at) => [matrix[at], matrix[at + 1], matrix[at + 2]]);
  const volume = dot(columns[0], cross(columns[1], columns[2]));
  const forward = camera.axes.slice(6).map((part) => -part);

  return Array.from({ length: model.count }, (_, meshlet) => {
    let touches = false;
    let faces = false;
    for (let at = starts[meshlet]; at < starts[meshlet + 1] && !faces; at += 3) {
      const i = indices[at];
      const j = indices[at + 1];
      const k = indices[at + 2];
      if (outcodes[i] & outcodes[j] & outcodes[k]) continue;
      const normal = cross(sub(points[j], points[i]), sub(points[k], points[i]));
      touches = true;
      // Either side of a mirrored triangle may be taken for its front.
      faces = volume <= 0 || dot(normal, camera.orthographic ? forward : points[i]) < 0;
    }
    const [x, y, z, radius, ...cone] = bounds.subarray(8 * meshlet, 8 * meshlet + 8);
    const center = place([x, y, z]);
    const outside = planes.some(({ normal, reach }) => {
      const along = Math.hypot(...columns.map((column) => dot(column, normal)));
      return dot(normal, center) + reach + radius * along < -0.01;
    });
    // By Cramer's rule.
    const sight = [0, 1, 2].map(
      (i) =>
        dot(
          camera.orthographic ? forward : center,
          cross(columns[(i + 1) % 3], columns[(i + 2) % 3]),
        ) / volume,
    );
    const least = (cone[3] + 0.01) * Math.hypot(...sight) + (camera.orthographic ? 0 : radius);
    return { touches, needed: faces, outside, away: volume > 0 && dot(sight, cone) > least };
  });
}
