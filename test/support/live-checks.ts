// Holds a culler's live set to the model of its instances.
import { expect } from 'vitest';
import type { BoundsService, Boxes } from 'webgpu-cull';
import type { SceneModel } from './culler-oracle.js';
import { sequence } from './culler-scenes.js';
import { modelBoxes, type Model, type ModelBox } from './oracle.js';
import type { Random } from './random.js';
import { EMPTY_BOX, randomCamera } from './scenes.js';
import { checkAllQueries } from './service-checks.js';
import { entry, NONE } from './spatial-oracle.js';

const K = 4;
const TOLERANCE = 0.02;
const [EMPTY] = modelBoxes(EMPTY_BOX);

export function liveModel({ instances }: SceneModel, capacity: number, mask = -1): Model {
  return sequence(capacity).map((id) => {
    const instance = instances.get(id);
    return instance && instance.layers & mask ? instance.box : EMPTY;
  });
}

/** How far a box is when grown by `pad`, or Infinity. */
type Measure = (box: ModelBox, pad: number) => number;

const fromPoint =
  (at: number[]): Measure =>
  ({ min, max }, pad) =>
    Math.hypot(...at.map((part, i) => Math.max(min[i] - pad - part, part - max[i] - pad, 0)));
const alongRay =
  (ray: number[]): Measure =>
  ({ min, max }, pad) =>
    entry([...min.map((low) => low - pad), ...max.map((high) => high + pad)], ray);

/** Each answer lies between what the exact boxes and slightly larger ones give. */
function checkRanking(model: Model, measure: Measure, indices: number[], distances: number[]) {
  const distanceOf = (box: ModelBox, pad: number) =>
    box.kind === 'valid' ? measure(box, pad) : Infinity;
  const exact = model.map((box) => distanceOf(box, 0)).sort((a, b) => a - b || 0);
  const found = indices.filter((index) => index !== NONE);
  expect(new Set(found).size).toBe(found.length);
  indices.forEach((index, place) => {
    expect(distances[place]).toBeLessThanOrEqual((exact[place] ?? Infinity) + TOLERANCE);
    if (index === NONE) return expect(distances[place]).toBe(Infinity);
    expect(distances[place]).toBeGreaterThanOrEqual(
      distanceOf(model[index], TOLERANCE) - TOLERANCE,
    );
    expect(distances[place]).toBeLessThanOrEqual(distanceOf(model[index], 0) + TOLERANCE);
  });
  return found.length;
}

/** Returns how many boxes the searches found. */
export async function checkLive(
  service: BoundsService,
  boxes: Boxes,
  model: Model,
  random: Random,
) {
  const from = sequence(3).map(() => random.range(-80, 80));
  const valid = model.filter(({ kind }) => kind === 'valid');
  const aim = valid[random.index(valid.length)];
  const ray = [...from, ...from.map((at, i) => (aim ? (aim.min[i] + aim.max[i]) / 2 : 0) - at)];
  const [, near, hits, within] = await Promise.all([
    checkAllQueries(service, boxes, model, randomCamera(random)),
    service.nearest(boxes, from, { k: K }),
    service.raycast(boxes, ray, { k: K }),
    service.withinRadius(boxes, from, 30),
  ]);
  const listed = new Set(within);
  const isWrong = (box: ModelBox, id: number) => {
    const distance = box.kind === 'valid' ? fromPoint(from)(box, 0) : Infinity;
    return listed.has(id) ? distance > 30 + TOLERANCE : distance <= 30;
  };
  expect(model.findIndex(isWrong)).toBe(-1);
  return (
    checkRanking(model, fromPoint(from), [...near.indices], [...near.distancesSq].map(Math.sqrt)) +
    checkRanking(model, alongRay(ray), [...hits.indices], [...hits.distances])
  );
}
