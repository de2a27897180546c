// Boxes that lie outside a frustum but for one corner, which is exactly on a plane.
// Box `i` touches plane `i % 6`.
import type { Frustum } from 'webgpu-cull';
import { exactBounds, exactPlane } from './exact.js';
import { randomRotation } from './random.js';
import type { Random } from './random.js';
import type { Layout } from './scenes.js';

// Whole-number normals of whole length, each with a part of ±1 to solve for with no division.
const FACES = [
  { normal: [1, 6, -18], length: 19, offset: -1501 },
  { normal: [-6, 1, 18], length: 19, offset: -1703 },
  { normal: [18, -1, 6], length: 19, offset: -1607 },
  { normal: [-18, -6, -1], length: 19, offset: -1409 },
  { normal: [12, -12, 1], length: 17, offset: -1301 },
  { normal: [-1, 12, 12], length: 17, offset: -1511 },
];
type Face = (typeof FACES)[number];

const snap = (value: number, bits: number): number => Math.round(value * 2 ** bits) / 2 ** bits;
const dot = (a: number[], b: number[]): number => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const unitAxis = (face: Face): number => face.normal.findIndex((part) => Math.abs(part) === 1);

/** Six oblique planes. Each is its whole numbers times one factor, exact in f64 but not in f32. */
export const LATTICE_FRUSTUM: Frustum = {
  planes: FACES.map(({ normal: [x, y, z], length, offset }) => {
    const factor = snap(1 / length, 44);
    return { normal: { x: x * factor, y: y * factor, z: z * factor }, offset: offset * factor };
  }),
};

function pointOnFace(random: Random, face: Face): number[] {
  const solved = unitAxis(face);
  for (;;) {
    const guess = [0, 1, 2].map(() => random.range(-120, 120));
    const excess = (dot(face.normal, guess) - face.offset) / face.length ** 2;
    const point = guess.map((value, axis) => snap(value - excess * face.normal[axis], 15));
    point[solved] += (face.offset - dot(face.normal, point)) * face.normal[solved];
    if (FACES.every((other) => other === face || dot(other.normal, point) > other.offset + 20)) {
      return point;
    }
  }
}

function pack(center: number[], extents: number[], layout: Layout): number[] {
  if (layout === 'center-extents') return [...center, ...extents];
  return [-1, 1].flatMap((side) => center.map((value, axis) => value + side * extents[axis]));
}

export function onPlaneBoxes(random: Random, count: number, layout: Layout): Float32Array {
  const data = new Float32Array(6 * count);
  for (let index = 0; index < count; index++) {
    const face = FACES[index % 6];
    const extents = [0, 1, 2].map(() => snap(random.range(0, 8), 15));
    const center = pointOnFace(random, face).map(
      (value, axis) => value - Math.sign(face.normal[axis]) * extents[axis],
    );
    data.set(pack(center, extents, layout), 6 * index);
  }
  return data;
}

function cross(a: number[], b: number[]): number[] {
  return [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
}

/** Local boxes far from their own origin, so that the translation cancels most of the product. */
export function onPlaneInstances(random: Random, count: number, layout: Layout) {
  const boxes = new Float32Array(6 * count);
  const matrices = new Float32Array(16 * count);
  for (let index = 0; index < count; index++) {
    const face = FACES[index % 6];
    const solved = unitAxis(face);
    const rotation = randomRotation(random);
    const columns = [0, 3, 6].map((first) => {
      const scale = random.range(0.5, 2);
      return rotation.slice(first, first + 3).map((value) => snap(scale * value, 10));
    });
    const rows = [0, 1, 2].map((row) => columns.map((column) => column[row]));
    const extents = [0, 1, 2].map(() => snap(random.range(0, 4), 10));
    const toCorner = rows.map(
      (row, axis) => Math.sign(face.normal[axis]) * dot(row.map(Math.abs), extents),
    );
    // The solved part stays small, which leaves its f32 the low bits that land on the plane.
    const move = [0, 1, 2].map((axis) => (axis === solved ? 0 : random.index(4000) - 2000));
    const image = pointOnFace(random, face).map((at, axis) => at - toCorner[axis] - move[axis]);
    const center = columns.map((column, axis) => {
      const across = cross(columns[(axis + 1) % 3], columns[(axis + 2) % 3]);
      return snap(dot(across, image) / dot(across, column), 10);
    });
    const corner = rows.map((row, axis) => dot(row, center) + toCorner[axis] + move[axis]);
    move[solved] = (face.offset - dot(face.normal, corner)) * face.normal[solved];

    boxes.set(pack(center, extents, layout), 6 * index);
    [...columns, move].forEach((column, at) => matrices.set(column, 16 * index + 4 * at));
    matrices[16 * index + 15] = 1;
  }
  return { boxes, matrices };
}

/** How many boxes do, in exact arithmetic, meet `LATTICE_FRUSTUM` in one corner and no more. */
export function countOnPlane(boxes: Float32Array, layout: Layout, matrices?: Float32Array): number {
  const planes = LATTICE_FRUSTUM.planes.map(exactPlane);
  let count = 0;
  for (let index = 0; index < boxes.length / 6; index++) {
    const touched = planes[index % 6];
    const corner = touched.leadingCorner(
      exactBounds(boxes.subarray(6 * index), layout, matrices?.subarray(16 * index)),
    );
    const onPlane = planes.every((plane) =>
      plane === touched ? plane.distance(corner) === 0n : plane.distance(corner) > 0n,
    );
    if (onPlane) count++;
  }
  return count;
}
