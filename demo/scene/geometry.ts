import { aabb, vec3, type Lod, type Mesh, type Vec3 } from 'webgpu-cull';

/** The shaders get these as `MATERIAL_*`. */
export const MATERIALS = {
  masonry: 0,
  glazing: 1,
  roof: 2,
  leaves: 3,
  needles: 4,
  dark: 5,
  paint: 6,
  headlight: 7,
  taillight: 8,
  rock: 9,
  bark: 10,
} as const;

/** A position, a normal and a material. */
export const VERTEX_NUMBERS = 7;

/** A flat convex polygon, anticlockwise from outside. */
export interface Face {
  readonly corners: readonly Vec3[];
  readonly material: keyof typeof MATERIALS;
}

/** The faces of each LOD, and the distances at which all but the last give way. */
export interface Model {
  readonly lods: readonly (readonly Face[])[];
  readonly distances: readonly number[];
}

export interface Geometry {
  readonly vertices: Float32Array<ArrayBuffer>;
  readonly indices: Uint32Array<ArrayBuffer>;
  readonly meshes: readonly Mesh[];
}

/** Joins rings of corners from the bottom up, and caps the top. */
function loft(material: Face['material'], rings: readonly Vec3[][]): Face[] {
  const walls = rings.slice(1).flatMap((upper, level) =>
    upper.map((_, side) => {
      const next = (side + 1) % upper.length;
      return {
        material,
        corners: [rings[level][side], rings[level][next], upper[next], upper[side]],
      };
    }),
  );
  return [...walls, { material, corners: rings[rings.length - 1] }];
}

/** A box with no floor, from `bottom` to `top`. */
export function box(
  material: Face['material'],
  [width, depth]: readonly number[],
  [bottom, top]: readonly number[],
  [x, z]: readonly number[] = [0, 0],
): Face[] {
  const signs = [
    [1, 1],
    [1, -1],
    [-1, -1],
    [-1, 1],
  ];
  const ring = (y: number): Vec3[] =>
    signs.map(([u, v]) => vec3.create(x + (u * width) / 2, y, z + (v * depth) / 2));
  return loft(material, [ring(bottom), ring(top)]);
}

/** A solid of revolution through pairs of radius and height. */
export function lathe(
  material: Face['material'],
  sides: number,
  profile: readonly (readonly number[])[],
): Face[] {
  const angles = Array.from({ length: sides }, (_, side) => (2 * Math.PI * side) / sides);
  return loft(
    material,
    profile.map(([radius, y]) =>
      angles.map((angle) => vec3.create(radius * Math.sin(angle), y, radius * Math.cos(angle))),
    ),
  );
}

/** Packs models into one vertex and one index array, and describes them for the culler. */
export function pack(models: readonly Model[]): Geometry {
  const vertices: number[] = [];
  const indices: number[] = [];

  function addLod(faces: readonly Face[], maxDistance?: number): Lod {
    const firstIndex = indices.length;
    for (const { corners, material } of faces) {
      const [a, b, c] = corners;
      const normal = vec3.toArray(vec3.normalize(vec3.cross(vec3.sub(b, a), vec3.sub(c, a))));
      const first = vertices.length / VERTEX_NUMBERS;
      for (const corner of corners)
        vertices.push(...vec3.toArray(corner), ...normal, MATERIALS[material]);
      for (let i = 2; i < corners.length; i++) indices.push(first, first + i - 1, first + i);
    }
    return { firstIndex, indexCount: indices.length - firstIndex, maxDistance };
  }

  const meshes = models.map(({ lods, distances }) => ({
    bounds: aabb.fromPoints(lods.flat().flatMap((face) => face.corners)),
    lods: lods.map((faces, level) => addLod(faces, distances.at(level))),
  }));
  return { vertices: new Float32Array(vertices), indices: new Uint32Array(indices), meshes };
}
