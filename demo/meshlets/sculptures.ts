import { MeshoptClusterizer, type Bounds } from 'meshoptimizer/clusterizer';
import { aabb, vec3, type Lod, type Mesh, type Vec3 } from 'webgpu-cull';
import { SHAPES, type Shape } from './shapes.js';

/** The far plane, where the fog is complete. */
export const FAR = 1200;

/** `detail` multiplies a shape's quads in both directions. */
const LODS = [
  { detail: 8, maxDistance: 45 },
  { detail: 4, maxDistance: 120 },
  { detail: 2, maxDistance: 300 },
  { detail: 1, maxDistance: FAR },
];
const MAX_VERTICES = 64;
const MAX_TRIANGLES = 64;
/** Trades round meshlets for flat ones, which the cone test drops more often. */
const CONE_WEIGHT = 0.5;
/** A position and a normal, each padded as a `vec3f` is. */
const VERTEX_NUMBERS = 8;

/** Every shape and LOD in one set of tables, which the vertex shader pulls from. */
export interface Sculptures {
  readonly meshes: readonly Mesh[];
  readonly vertices: Float32Array<ArrayBuffer>;
  /** Triangles, meshlet by meshlet. */
  readonly indices: Uint32Array<ArrayBuffer>;
  /** Where each meshlet's indices start, and last where they all end. */
  readonly starts: Uint32Array<ArrayBuffer>;
}

function normalAt({ pointAt }: Shape, u: number, v: number): Vec3 {
  const step = 1e-4;
  // A ball has no tangent along `u` at its poles.
  const offPole = Math.min(Math.max(v, 2 * step), 1 - 2 * step);
  const point = pointAt(u, offPole);
  const tangentTo = (next: Vec3): Vec3 => vec3.normalize(vec3.sub(next, point));
  return vec3.normalize(
    vec3.cross(tangentTo(pointAt(u + step, offPole)), tangentTo(pointAt(u, offPole + step))),
  );
}

function tessellate(
  shape: Shape,
  detail: number,
): { points: Vec3[]; vertices: Float32Array; indices: Uint32Array } {
  const [columns, rows] = shape.quads.map((count) => count * detail);
  const at = (column: number, row: number): number => row * columns + (column % columns);
  const points: Vec3[] = [];
  const vertices = new Float32Array(columns * (rows + 1) * VERTEX_NUMBERS);
  const indices: number[] = [];
  for (let row = 0; row <= rows; row++) {
    for (let column = 0; column < columns; column++) {
      const u = column / columns;
      const v = row / rows;
      const a = at(column, row);
      const b = at(column + 1, row);
      const c = at(column + 1, row + 1);
      const d = at(column, row + 1);
      points.push(shape.pointAt(u, v));
      vertices.set(
        [...vec3.toArray(points[a]), 0, ...vec3.toArray(normalAt(shape, u, v))],
        a * VERTEX_NUMBERS,
      );
      if (row < rows) indices.push(a, b, c, a, c, d);
    }
  }
  return { points, vertices, indices: Uint32Array.from(indices) };
}

/** The eight numbers that the culler takes for a meshlet. */
function toNumbers(bounds: Bounds): number[] {
  const { centerX, centerY, centerZ, radius, coneAxisX, coneAxisY, coneAxisZ, coneCutoff } = bounds;
  return [centerX, centerY, centerZ, radius, coneAxisX, coneAxisY, coneAxisZ, coneCutoff];
}

/** Splits each shape's LODs into meshlets, and describes them for the culler. */
export async function buildSculptures(): Promise<Sculptures> {
  await MeshoptClusterizer.ready;
  const allVertices: number[] = [];
  const allIndices: number[] = [];
  const starts = [0];

  function addLod(vertices: Float32Array, indices: Uint32Array, maxDistance: number): Lod {
    const first = starts.length - 1;
    const baseVertex = allVertices.length / VERTEX_NUMBERS;
    const built = MeshoptClusterizer.buildMeshlets(
      indices,
      vertices,
      VERTEX_NUMBERS,
      MAX_VERTICES,
      MAX_TRIANGLES,
      CONE_WEIGHT,
    );
    for (const number of vertices) allVertices.push(number);
    for (let index = 0; index < built.meshletCount; index++) {
      const meshlet = MeshoptClusterizer.extractMeshlet(built, index);
      for (const corner of meshlet.triangles)
        allIndices.push(baseVertex + meshlet.vertices[corner]);
      starts.push(allIndices.length);
    }
    const bounds = MeshoptClusterizer.computeMeshletBounds(built, vertices, VERTEX_NUMBERS).flatMap(
      toNumbers,
    );
    return { vertexCount: 3 * MAX_TRIANGLES, maxDistance, meshlets: { bounds, first } };
  }

  const meshes = SHAPES.map((shape) => {
    const grids = LODS.map(({ detail }) => tessellate(shape, detail));
    return {
      bounds: aabb.fromPoints(grids.flatMap(({ points }) => points)),
      lods: grids.map(({ vertices, indices }, level) =>
        addLod(vertices, indices, LODS[level].maxDistance),
      ),
    };
  });
  return {
    meshes,
    vertices: Float32Array.from(allVertices),
    indices: Uint32Array.from(allIndices),
    starts: Uint32Array.from(starts),
  };
}
