import { expect } from 'vitest';
import { CullError } from 'webgpu-cull';
import type { BoundsService, Boxes, Frustum, Vec3 } from 'webgpu-cull';
import {
  checkBounds,
  checkClassify,
  checkCull,
  checkDistances,
  checkPlaneCounts,
  checkUnion,
} from './oracle.js';
import type { Model, Tally } from './oracle.js';

export const PROBE: Vec3 = { x: 3.3, y: -7.1, z: 12.7 };

/** Makes every query in one tick, and checks each against the model. */
export async function checkAllQueries(
  service: BoundsService,
  boxes: Boxes,
  model: Model,
  view: Frustum,
  { point = PROBE, origin }: { point?: Vec3; origin?: Vec3 } = {},
): Promise<Tally> {
  const [classes, planeCounts, indices, distances, union, bounds] = await Promise.all([
    service.classify(boxes, view),
    service.countPlanesOutside(boxes, view),
    service.cull(boxes, view),
    service.distanceSq(boxes, point),
    service.union(boxes),
    boxes.read(origin && { origin }),
  ]);
  expect(boxes.count).toBe(model.length);
  expect(classes).toBeInstanceOf(Uint8Array);
  expect(planeCounts).toBeInstanceOf(Uint8Array);
  expect(indices).toBeInstanceOf(Uint32Array);
  expect(distances).toBeInstanceOf(Float32Array);
  expect(bounds).toBeInstanceOf(Float32Array);
  checkBounds(model, bounds, origin);
  checkClassify(model, view, classes);
  checkPlaneCounts(model, view, planeCounts);
  checkDistances(model, point, distances);
  checkUnion(model, union);
  return checkCull(model, view, indices);
}

/** The scene tested both outcomes, and left at most one box in 500 undecided. */
export function expectDecisive({ mustKeep, mustCull, either }: Tally): void {
  expect(mustKeep).toBeGreaterThan(0);
  expect(mustCull).toBeGreaterThan(0);
  expect(either).toBeLessThanOrEqual(Math.ceil((mustKeep + mustCull) / 500));
}

/** `'resolved'`, or the code of the `CullError` that the promise rejects with. */
export async function outcomeOf(promise: Promise<unknown>): Promise<string> {
  try {
    await promise;
    return 'resolved';
  } catch (error) {
    if (error instanceof CullError) return error.code;
    throw error;
  }
}

/** The `CullError` that the call throws before it returns. */
export function thrownBy(call: () => unknown): CullError {
  try {
    call();
  } catch (error) {
    if (error instanceof CullError) return error;
    throw error;
  }
  throw new Error('the call did not throw');
}
