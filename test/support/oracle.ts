// The right answers, from all eight corners of each box in f64. It imports only types from src.
// Each check throws at the first wrong answer.
import type { Aabb, Frustum, Vec3 } from 'webgpu-cull';
import type { Layout } from './scenes.js';

export const OUTSIDE = 0;
export const INTERSECTING = 1;
export const INSIDE = 2;

const LARGEST_VALID = 2 ** 40;
const AXES = ['x', 'y', 'z'] as const;
// Four pads: one for a transform, one for the test, and as much again for their rounding.
const RELATIVE_SLACK = 4 * 2 ** -18;
const LEAST_SLACK = 4 * 2 ** -32;

export interface ModelBox {
  readonly kind: 'valid' | 'empty' | 'invalid';
  readonly min: readonly number[];
  readonly max: readonly number[];
  /** On each axis, how much larger than exact an answer may take the box to be. */
  readonly slack: readonly number[];
}
export type Model = readonly ModelBox[];

const isOrdinary = (value: number): boolean => Math.abs(value) <= LARGEST_VALID;
const reachOf = (box: Pick<ModelBox, 'min' | 'max'>, axis: number): number =>
  Math.max(Math.abs(box.min[axis]), Math.abs(box.max[axis]));
const cornerOf = (box: ModelBox, corner: number, axis: number): number =>
  (corner >> axis) & 1 ? box.max[axis] : box.min[axis];

function numbersAt(data: ArrayLike<number>, first: number, count: number): number[] {
  const numbers = [];
  for (let index = 0; index < count; index++) numbers.push(data[first + index]);
  return numbers;
}

/** What the service is to make of six numbers a box. */
export function modelBoxes(data: ArrayLike<number>, layout: Layout = 'min-max'): Model {
  return Array.from({ length: data.length / 6 }, (_, index): ModelBox => {
    const first = numbersAt(data, 6 * index, 3);
    const second = numbersAt(data, 6 * index + 3, 3);
    const centered = layout === 'center-extents';
    const min = centered ? first.map((center, axis) => center - second[axis]) : first;
    const max = centered ? first.map((center, axis) => center + second[axis]) : second;
    const empty = second.some((value, axis) => value < (centered ? 0 : first[axis]));
    const ordinary = first.every(isOrdinary) && second.every(isOrdinary);
    const slack = [0, 1, 2].map((axis) =>
      Math.max(RELATIVE_SLACK * reachOf({ min, max }, axis), LEAST_SLACK),
    );
    return { kind: empty ? 'empty' : ordinary ? 'valid' : 'invalid', min, max, slack };
  });
}

/** The bounds of the transformed corners, under one matrix or one a box. */
export function transformModel(model: Model, matrices: ArrayLike<number>): Model {
  return model.map((box, index): ModelBox => {
    if (box.kind !== 'valid') return box;
    const matrix = numbersAt(matrices, matrices.length === 16 ? 0 : 16 * index, 16);
    const min = [Infinity, Infinity, Infinity];
    const max = [-Infinity, -Infinity, -Infinity];
    const slack = [0, 0, 0];
    for (let row = 0; row < 3; row++) {
      for (let corner = 0; corner < 8; corner++) {
        let value = matrix[12 + row];
        for (let axis = 0; axis < 3; axis++) {
          value += matrix[4 * axis + row] * cornerOf(box, corner, axis);
        }
        min[row] = Math.min(min[row], value);
        max[row] = Math.max(max[row], value);
      }
      slack[row] = RELATIVE_SLACK * Math.abs(matrix[12 + row]) + LEAST_SLACK;
      for (let axis = 0; axis < 3; axis++) {
        slack[row] += Math.abs(matrix[4 * axis + row]) * box.slack[axis];
      }
    }
    const ordinary = matrix.every(isOrdinary) && min.every(isOrdinary) && max.every(isOrdinary);
    return { kind: ordinary ? 'valid' : 'invalid', min, max, slack };
  });
}

/** For f64 input: the slack that the boxes would have if `viewpoint` were the origin. */
export function seenFrom(model: Model, viewpoint: Vec3, least = 0.01): Model {
  return model.map((box) => ({
    ...box,
    slack: AXES.map((name, axis) => {
      const distance = Math.abs(box.min[axis] - viewpoint[name]);
      return least + RELATIVE_SLACK * distance;
    }),
  }));
}

/** The range of right answers for one box. */
export interface Verdict {
  /** Planes that it is behind by more than its slack. Above 0, it must be culled. */
  readonly clearlyBehind: number;
  /** Planes that it is behind at all. At 0, it must be kept. */
  readonly behind: number;
  readonly inside: boolean;
  readonly clearlyInside: boolean;
}

export function judge(box: ModelBox, view: Frustum): Verdict {
  if (box.kind !== 'valid') {
    const behind = box.kind === 'empty' ? 6 : 0;
    return { clearlyBehind: behind, behind, inside: false, clearlyInside: false };
  }
  const verdict = { clearlyBehind: 0, behind: 0, inside: true, clearlyInside: true };
  for (const { normal, offset } of view.planes) {
    let least = Infinity;
    let most = -Infinity;
    for (let corner = 0; corner < 8; corner++) {
      const distance =
        normal.x * cornerOf(box, corner, 0) +
        normal.y * cornerOf(box, corner, 1) +
        normal.z * cornerOf(box, corner, 2) -
        offset;
      least = Math.min(least, distance);
      most = Math.max(most, distance);
    }
    const slack =
      Math.abs(normal.x) * box.slack[0] +
      Math.abs(normal.y) * box.slack[1] +
      Math.abs(normal.z) * box.slack[2];
    if (most < 0) verdict.behind++;
    if (most < -slack) verdict.clearlyBehind++;
    if (least < 0) verdict.inside = false;
    if (least < slack) verdict.clearlyInside = false;
  }
  return verdict;
}

/** How many boxes had each of the three outcomes. */
export interface Tally {
  mustKeep: number;
  mustCull: number;
  either: number;
}

function fail(model: Model, index: number, problem: string): never {
  const { kind, min, max } = model[index];
  throw new Error(`box ${index} (${kind}, ${min.join()} to ${max.join()}) ${problem}`);
}

function checkLength(actual: number, expected: number): void {
  if (actual !== expected) throw new Error(`the result has ${actual} numbers, not ${expected}`);
}

function checkEach(
  model: Model,
  view: Frustum,
  answers: ArrayLike<number>,
  allows: (verdict: Verdict, answer: number) => boolean,
): Tally {
  checkLength(answers.length, model.length);
  const tally = { mustKeep: 0, mustCull: 0, either: 0 };
  model.forEach((box, index) => {
    const verdict = judge(box, view);
    if (!allows(verdict, answers[index])) {
      fail(model, index, `got ${answers[index]}, but is ${JSON.stringify(verdict)}`);
    }
    if (verdict.behind === 0) tally.mustKeep++;
    else if (verdict.clearlyBehind > 0) tally.mustCull++;
    else tally.either++;
  });
  return tally;
}

export function checkClassify(model: Model, view: Frustum, answers: ArrayLike<number>): Tally {
  return checkEach(model, view, answers, (verdict, answer) => {
    if (answer === OUTSIDE) return verdict.behind > 0;
    if (answer === INSIDE) return verdict.inside;
    return answer === INTERSECTING && verdict.clearlyBehind === 0 && !verdict.clearlyInside;
  });
}

export function checkPlaneCounts(model: Model, view: Frustum, counts: ArrayLike<number>): Tally {
  return checkEach(
    model,
    view,
    counts,
    (verdict, count) => verdict.clearlyBehind <= count && count <= verdict.behind,
  );
}

export function checkCull(model: Model, view: Frustum, indices: ArrayLike<number>): Tally {
  const kept = new Uint8Array(model.length);
  for (let position = 0, previous = -1; position < indices.length; position++) {
    const index = indices[position];
    if (index <= previous || index >= model.length) {
      throw new Error(`index ${index} follows ${previous}, in a set of ${model.length}`);
    }
    kept[index] = 1;
    previous = index;
  }
  return checkEach(model, view, kept, (verdict, isKept) =>
    isKept ? verdict.clearlyBehind === 0 : verdict.behind > 0,
  );
}

export function checkDistances(model: Model, point: Vec3, distancesSq: ArrayLike<number>): void {
  checkLength(distancesSq.length, model.length);
  model.forEach((box, index) => {
    const gaps = AXES.map((name, axis) =>
      Math.max(box.min[axis] - point[name], 0, point[name] - box.max[axis]),
    );
    const exact = box.kind === 'valid' ? Math.hypot(...gaps) : Infinity;
    const actual = Math.sqrt(distancesSq[index]);
    const slack = Math.hypot(...box.slack) + RELATIVE_SLACK * exact;
    const right =
      exact === 0 || exact === Infinity ? actual === exact : Math.abs(actual - exact) <= slack;
    if (!right) fail(model, index, `is at distance ${exact}, not ${actual}`);
  });
}

/** `bounds` is min then max for each box, less `origin`. Invalid boxes may hold anything. */
export function checkBounds(model: Model, bounds: ArrayLike<number>, origin?: Vec3): void {
  checkLength(bounds.length, 6 * model.length);
  model.forEach((box, index) => {
    if (box.kind === 'invalid') return;
    const actual = numbersAt(bounds, 6 * index, 6);
    const encloses = AXES.every((name, axis) => {
      const shift = origin?.[name] ?? 0;
      const margins = [
        box.min[axis] - shift - actual[axis],
        actual[axis + 3] - (box.max[axis] - shift),
      ];
      return margins.every((margin) => margin >= 0 && margin <= box.slack[axis]);
    });
    const empty = AXES.some((_, axis) => actual[axis] > actual[axis + 3]);
    if (box.kind === 'empty' ? !empty : !encloses) fail(model, index, `became ${actual.join()}`);
  });
}

export function checkUnion(model: Model, union: Aabb): void {
  const valid = model.filter((box) => box.kind === 'valid');
  AXES.forEach((name, axis) => {
    const min = valid.reduce((least, box) => Math.min(least, box.min[axis]), Infinity);
    const max = valid.reduce((most, box) => Math.max(most, box.max[axis]), -Infinity);
    const slack = valid.reduce((most, box) => Math.max(most, box.slack[axis]), 0);
    const low = union.min[name];
    const high = union.max[name];
    if (!(low <= min && low >= min - slack && high >= max && high <= max + slack)) {
      throw new Error(`the union spans ${min} to ${max} in ${name}, not ${low} to ${high}`);
    }
  });
}
