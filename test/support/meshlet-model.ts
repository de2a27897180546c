// A generated mesh, and its meshlets as the meshoptimizer package builds them.
import { MeshoptClusterizer } from 'meshoptimizer';
import type { Lod, Mesh } from 'webgpu-cull';
import { camera } from './cameras.js';
import { sequence } from './culler-scenes.js';
import { createRandom } from './random.js';

const MOST_VERTICES = 64;
const MOST_TRIANGLES = 96;
const CONE_WEIGHT = 0.5;

export interface MeshletModel {
  readonly positions: Float32Array<ArrayBuffer>;
  /** Triangles, meshlet by meshlet. Seen from outside, they go anticlockwise. */
  readonly indices: Uint32Array<ArrayBuffer>;
  /** For each meshlet, where its indices start, and last where they end. */
  readonly starts: Uint32Array<ArrayBuffer>;
  /** Eight numbers a meshlet. */
  readonly bounds: Float32Array;
  readonly count: number;
  readonly triangles: number;
}

/** A knobbly ring within the cube from -1 to 1, of at least this many triangles. */
function ring(triangles: number) {
  const across = Math.ceil(Math.sqrt(triangles / 4));
  const around = 2 * across;
  const positions = new Float32Array(3 * around * across);
  const indices = new Uint32Array(6 * around * across);
  const at = (i: number, j: number) => (i % around) * across + (j % across);
  for (let i = 0; i < around; i++) {
    for (let j = 0; j < across; j++) {
      const u = (2 * Math.PI * i) / around;
      const v = (2 * Math.PI * j) / across;
      const tube = 0.34 + 0.03 * Math.sin(7 * u) * Math.cos(3 * v);
      const reach = 0.62 + tube * Math.cos(v);
      positions.set([reach * Math.cos(u), reach * Math.sin(u), tube * Math.sin(v)], 3 * at(i, j));
      const a = at(i, j);
      const b = at(i + 1, j);
      const c = at(i + 1, j + 1);
      const d = at(i, j + 1);
      indices.set([a, b, c, a, c, d], 6 * at(i, j));
    }
  }
  return { positions, indices };
}

export async function meshletModel(leastTriangles: number): Promise<MeshletModel> {
  await MeshoptClusterizer.ready;
  const { positions, indices } = ring(leastTriangles);
  const built = MeshoptClusterizer.buildMeshlets(
    indices,
    positions,
    3,
    MOST_VERTICES,
    MOST_TRIANGLES,
    CONE_WEIGHT,
  );
  const count = built.meshletCount;
  const starts = new Uint32Array(count + 1);
  for (let index = 0; index < count; index++) {
    const { vertices, triangles } = MeshoptClusterizer.extractMeshlet(built, index);
    triangles.forEach((corner, at) => (indices[starts[index] + at] = vertices[corner]));
    starts[index + 1] = starts[index] + triangles.length;
  }
  const bounds = MeshoptClusterizer.computeMeshletBounds(built, positions, 3).flatMap((one) => {
    const sphere = [one.centerX, one.centerY, one.centerZ, one.radius];
    return [...sphere, one.coneAxisX, one.coneAxisY, one.coneAxisZ, one.coneCutoff];
  });
  const triangles = indices.length / 3;
  return { positions, indices, starts, bounds: Float32Array.from(bounds), count, triangles };
}

export const MODEL_BOUNDS = { min: { x: -1, y: -1, z: -0.4 }, max: { x: 1, y: 1, z: 0.4 } };

/** The model's meshlets from `first` to before `end`. */
export function meshletLod(model: MeshletModel, first = 0, end = model.count): Lod {
  const bounds = model.bounds.subarray(8 * first, 8 * end);
  return { vertexCount: 3 * MOST_TRIANGLES, meshlets: { bounds, first } };
}

export const meshletMesh = (model: MeshletModel): Mesh => ({
  bounds: MODEL_BOUNDS,
  lods: [meshletLod(model)],
});

/** 400 upright rings that nearly touch, turned every way, and a camera among them. */
export function ringField() {
  const random = createRandom(160);
  const matrices = sequence(400).flatMap((id) => {
    const angle = random.range(0, Math.PI);
    const sin = Math.sin(angle);
    const cos = Math.cos(angle);
    const [x, z] = [id % 20, Math.floor(id / 20)].map((cell) => 2.1 * (cell - 9.5));
    return [cos, 0, -sin, 0, 0, 1, 0, 0, sin, 0, cos, 0, x, 0, z, 1];
  });
  const cameraAt = (angle: number) => {
    const sin = Math.sin(angle);
    const cos = Math.cos(angle);
    const axes = [cos, 0, -sin, 0, 1, 0, sin, 0, cos];
    return camera({ eye: [0, 0.8, 0], axes, window: [-0.8, 0.8, -0.45, 0.45], near: 0.1 });
  };
  return { matrices: Float32Array.from(matrices), cameraAt };
}
