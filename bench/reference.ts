import type { Frustum, Vec3 } from 'webgpu-cull';
import {
  checkClassify,
  checkCull,
  checkDistances,
  modelBoxes,
  transformModel,
} from '../test/support/oracle.js';
import type { Model } from '../test/support/oracle.js';

// A model of a whole scene would be millions of objects, whose collection would disturb the timing.
const SLICE = 2048;

/** Boxes as min then max, with a matrix each if they are local. */
interface Input {
  readonly boxes: Float32Array;
  readonly matrices?: Float32Array;
}

function eachSlice({ boxes, matrices }: Input, visit: (model: Model, first: number) => void): void {
  for (let first = 0; 6 * first < boxes.length; first += SLICE) {
    const model = modelBoxes(boxes.subarray(6 * first, 6 * (first + SLICE)));
    const placed = matrices?.subarray(16 * first, 16 * (first + SLICE));
    visit(placed ? transformModel(model, placed) : model, first);
  }
}

/** Throws unless these ascending indices are a right answer by the tests' oracle. */
export function checkVisible(input: Input, view: Frustum, indices: Uint32Array): void {
  let end = 0;
  eachSlice(input, (model, first) => {
    const start = end;
    while (indices[end] < first + model.length) end++;
    const local = Array.from(indices.subarray(start, end), (index) => index - first);
    checkCull(model, view, local);
  });
  if (end < indices.length) throw new Error(`index ${indices[end]} names no box`);
}

/** Throws unless these classes are a right answer by the tests' oracle. */
export function checkClasses(input: Input, view: Frustum, classes: Uint8Array): void {
  eachSlice(input, (model, first) => {
    checkClassify(model, view, classes.subarray(first, first + model.length));
  });
}

export function checkDistancesSq(input: Input, point: Vec3, distancesSq: Float32Array): void {
  eachSlice(input, (model, first) => {
    checkDistances(model, point, distancesSq.subarray(first, first + model.length));
  });
}

export function checkUnionOf(boxes: Float32Array, union: Float32Array): void {
  const wanted = boxes.slice(0, 6);
  boxes.forEach((value, at) => {
    wanted[at % 6] = (at % 6 < 3 ? Math.min : Math.max)(wanted[at % 6], value);
  });
  if (union.join() !== wanted.join())
    throw new Error(`the union is ${union.join()}, not ${wanted.join()}`);
}
