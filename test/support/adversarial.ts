// Shapes that only just touch a frustum, at a face, an edge or a corner, and the exact judge of that.
import { sequence } from './culler-scenes.js';
import { exactBounds, exactPlane, type ExactPlane, type ExactPoint } from './exact.js';
import { createRandom, randomRotation, type Random } from './random.js';

/** Instance `i` has local box `i % MESH_COUNT` and touches face `i % 6`, so clusters touch too. */
export const MESH_COUNT = 48;
const AXES = [0, 1, 2];
// A rotation times 7, which keeps the view matrix and its oblique planes exact.
const ROWS = [
  [2, 3, 6],
  [3, -6, 2],
  [6, 2, -3],
];
const dot = (a: number[], b: number[]) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const toWorld = ([x, y, z]: number[]) =>
  AXES.map((i) => ROWS[0][i] * x + ROWS[1][i] * y + ROWS[2][i] * z);
const NORMALS = [
  [0, 0, -1],
  [0, 0, 1],
  [1, 0, -1],
  [-1, 0, -1],
  [0, -1, -1],
  [0, 1, -1],
].map(toWorld);
const NEAR = 2;
const FAR = 34;

const snap = (value: number, step: number) => Math.round(value / step) * step;
const anySign = (random: Random) => 2 * random.index(2) - 1;

/** A number of the scene's precision, at or just beyond `value` on the side of `sign`. */
function roundToward(value: number, sign: number, precise: boolean): number {
  if (precise) return snap(value, 2 ** -120);
  const nearest = Math.fround(value);
  if ((nearest - value) * sign >= 0) return nearest;
  return Math.fround(nearest + sign * Math.abs(nearest) * 1.25 * 2 ** -24);
}

/** Tiny or huge, often flat, and often so far from its own origin that the translation cancels. */
function localBox(random: Random): number[] {
  const size = 2 ** random.range(-12, 12);
  const away = random.index(2) * size * 2 ** random.range(0, 14);
  const min = AXES.map(() => away * random.range(-1, 1) - size * random.range(0, 1));
  const max = min.map((low) => low + (random.index(6) ? size * random.range(0, 2) : 0));
  return [...min, ...max].map(Math.fround);
}

/** Nine numbers: a rotation, a mirrored uneven scale, a shear, or a swap of axes. */
function linearPart(random: Random): number[] {
  const kind = random.index(4);
  if (kind === 0) return randomRotation(random);
  if (kind === 1) {
    const scales = AXES.map(() => anySign(random) * 2 ** random.range(-12, 0));
    return randomRotation(random).map((value, at) => value * scales[Math.floor(at / 3)]);
  }
  const turn = random.index(3);
  return sequence(9).map((at) => {
    if (kind === 2) return random.range(-1, 1);
    return (Math.floor(at / 3) + turn) % 3 === at % 3 ? anySign(random) : 0;
  });
}

/** A point of the face in view space, and a direction along which no point of the frustum is behind it. */
function contact(random: Random, face: number, mayBeEdge: boolean) {
  const faces = [face];
  for (const pair of [0, 1, 2]) {
    if (mayBeEdge && pair !== face >> 1 && random.index(2)) faces.push(2 * pair + random.index(2));
  }
  const pinned = (first: number, low: number, high: number) =>
    faces.includes(first) ? low : faces.includes(first + 1) ? high : undefined;
  const depth = pinned(0, NEAR, FAR) ?? snap(random.range(NEAR, FAR), 2 ** -13);
  const across = () => snap(depth * random.range(-1, 1), 2 ** -13);
  const weights = faces.map(() => random.range(0.01, 1));
  return {
    point: [pinned(2, -depth, depth) ?? across(), pinned(4, depth, -depth) ?? across(), -depth],
    inward: AXES.map((axis) =>
      faces.reduce((sum, each, at) => sum + weights[at] * NORMALS[each][axis], 0),
    ),
  };
}

const exactPoint = (point: number[]) => exactBounds([...point, ...point], 'min-max').min;
const holds = (planes: ExactPlane[], point: ExactPoint) =>
  planes.every((plane) => plane.distance(point) >= 0n);

function ballHolds([x, y, z, radius]: number[], point: ExactPoint): boolean {
  const { min: center, max } = exactBounds([x, y, z, radius, 0, 0], 'min-max');
  return center.reduce((sum, at, axis) => sum + (at - point[axis]) ** 2n, 0n) <= max[0] ** 2n;
}

export interface SceneOptions {
  readonly seed: number;
  readonly count: number;
  /** Whether the numbers are f64. */
  readonly precise: boolean;
  /** The frustum is about 200 times this long. A power of two. */
  readonly scale: number;
  /** How far the camera is from the origin, as a multiple of `scale`. */
  readonly distance: number;
}

/**
 * The same contacts as boxes, spheres and instances. `touching` lists those that share a point with
 * the frustum in exact arithmetic. `decoys` are far behind the camera.
 */
export function adversarialScene({ seed, count, precise, scale, distance }: SceneOptions) {
  const random = createRandom(seed);
  const eye = AXES.map(() => scale * snap(distance * random.range(-1, 1), 1 / 8));
  const reaches = [-49 * NEAR, 49 * FAR, 0, 0, 0, 0];
  const planes = NORMALS.map(([x, y, z], face) => ({
    normal: { x, y, z },
    offset: dot([x, y, z], eye) - scale * reaches[face],
  }));
  const exactPlanes = planes.map(exactPlane);
  const meshBoxes = sequence(MESH_COUNT).map(() => localBox(random));

  const Numbers = precise ? Float64Array : Float32Array;
  const [boxes, spheres, matrices] = [6, 4, 16].map((width) => new Numbers(width * count));
  const touching = { boxes: [] as number[], spheres: [] as number[], instances: [] as number[] };
  const decoys: number[] = [];
  const round = (value: number, sign = 0) => roundToward(value, sign, precise);
  const behind = toWorld([0, 0, scale * (64 + distance / 64) + 2 ** -6]);

  for (let id = 0; id < count; id++) {
    matrices[16 * id + 15] = 1;
    if (id % 101 === 100) {
      const at = AXES.map((axis) => eye[axis] + behind[axis]);
      boxes.set([...at, ...at], 6 * id);
      spheres.set(at, 4 * id);
      matrices.set(at, 16 * id + 12);
      decoys.push(id);
      continue;
    }
    const { point, inward } = contact(random, id % 6, id % MESH_COUNT >= MESH_COUNT / 2);
    const target = toWorld(point).map((at, axis) => eye[axis] + scale * at);
    const witness = exactPoint(target);
    if (!holds(exactPlanes, witness)) throw new Error(`contact ${id} is outside the frustum`);
    const signs = inward.map((part) => (part < 0 ? -1 : 1));
    const size = Math.min(scale * 2 ** random.range(-20, 14), 2 ** 36);

    for (const axis of AXES) {
      const depth = random.index(6) ? size * random.range(0, 1) : 0;
      const front = round(target[axis], signs[axis]);
      const back = round(target[axis] - signs[axis] * depth, -signs[axis]);
      boxes[6 * id + axis] = Math.min(front, back);
      boxes[6 * id + axis + 3] = Math.max(front, back);
    }
    if (target.every((at, axis) => boxes[6 * id + axis] <= at && at <= boxes[6 * id + axis + 3]))
      touching.boxes.push(id);

    const center = AXES.map((axis) => round(target[axis] - (size / 16) * inward[axis]));
    const reach = Math.hypot(...AXES.map((axis) => center[axis] - target[axis]));
    const sphere = [...center, round(reach * (1 + 2 ** -51), 1)];
    spheres.set(sphere, 4 * id);
    if (ballHolds(sphere, witness)) touching.spheres.push(id);

    const box = meshBoxes[id % MESH_COUNT];
    const stretch = Math.min(size / Math.max(...box.map(Math.abs)), 2 ** 36);
    const linear = linearPart(random).map((value) => round(snap(value * stretch, 2 ** -120)));
    const matrix = matrices.subarray(16 * id, 16 * id + 16);
    for (const row of AXES) {
      let lead = 0;
      let terms = Math.abs(target[row]);
      for (const axis of AXES) {
        const factor = (matrix[4 * axis + row] = linear[3 * axis + row]);
        const term = factor * box[axis + (factor * signs[row] > 0 ? 3 : 0)];
        lead += term;
        terms += Math.abs(term);
      }
      // Leans inward by the rounding of this sum, or half of the instances would miss.
      matrix[12 + row] = round(target[row] - lead + signs[row] * terms * 2 ** -52, signs[row]);
    }
    const { min, max } = exactBounds(box, 'min-max', matrix);
    const closest = witness.map((at, axis) =>
      at < min[axis] ? min[axis] : at > max[axis] ? max[axis] : at,
    );
    if (closest.every((at, axis) => at === witness[axis]) || holds(exactPlanes, closest))
      touching.instances.push(id);
  }

  const slope = -FAR / (FAR - NEAR);
  const columns = AXES.flatMap((i) => [...ROWS.map((row) => row[i]), 0]);
  const lens = {
    viewMatrix: [...columns, ...ROWS.map((row) => -dot(row, eye)), 1],
    projectionMatrix: [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, slope, -1, 0, 0, slope * 49 * NEAR * scale, 0],
  };
  return { frustum: { planes }, lens, meshBoxes, boxes, spheres, matrices, touching, decoys };
}
