import { describe, expect, test } from 'vitest';
import type { BoundsService, Boxes, Frustum } from 'webgpu-cull';
import { BACKENDS, useService } from '../../support/backends.js';
import {
  countOnPlane,
  LATTICE_FRUSTUM,
  onPlaneBoxes,
  onPlaneInstances,
} from '../../support/on-plane.js';
import {
  checkBounds,
  checkCull,
  INSIDE,
  INTERSECTING,
  modelBoxes,
  transformModel,
} from '../../support/oracle.js';
import { createRandom } from '../../support/random.js';
import { LAYOUTS } from '../../support/scenes.js';

// For each layout, so 102,000 directly and 102,000 through a transform.
const COUNT = 51_000;
const SAMPLE = 6000;

const frustumOf = (planes: Frustum['planes']): Frustum => ({ planes });

describe.each(BACKENDS)('$name', ({ create }) => {
  let service: BoundsService;
  useService(create, (created) => (service = created));

  async function expectNoneCulled(boxes: Boxes) {
    const [indices, classes, planeCounts] = await Promise.all([
      service.cull(boxes, LATTICE_FRUSTUM),
      service.classify(boxes, LATTICE_FRUSTUM),
      service.countPlanesOutside(boxes, LATTICE_FRUSTUM),
    ]);
    expect({
      kept: indices.length,
      intersecting: classes.filter((value) => value === INTERSECTING).length,
      behindNoPlane: planeCounts.filter((value) => value === 0).length,
    }).toEqual({ kept: COUNT, intersecting: COUNT, behindNoPlane: COUNT });
  }

  describe.each(LAYOUTS)('%s', (layout) => {
    test('no box with a corner exactly on a plane is culled, seed 1', async () => {
      const data = onPlaneBoxes(createRandom(1), COUNT, layout);
      expect(countOnPlane(data, layout)).toBe(COUNT);
      await expectNoneCulled(service.createBoxes(data, { layout }));
    });

    test('no box that a matrix puts exactly on a plane is culled, seed 2', async () => {
      const { boxes, matrices } = onPlaneInstances(createRandom(2), COUNT, layout);
      expect(countOnPlane(boxes, layout, matrices)).toBe(COUNT);
      const world = service.transform(service.createBoxes(boxes, { layout }), matrices);
      await expectNoneCulled(world);

      const sample = transformModel(modelBoxes(boxes.subarray(0, 6 * SAMPLE), layout), matrices);
      checkBounds(sample, (await world.read()).subarray(0, 6 * SAMPLE));
    });

    test('the same boxes are all culled when the planes draw back by 0.01, seed 3', async () => {
      const data = onPlaneBoxes(createRandom(3), SAMPLE, layout);
      const view = frustumOf(
        LATTICE_FRUSTUM.planes.map(({ normal, offset }) => ({ normal, offset: offset + 0.01 })),
      );
      const indices = await service.cull(service.createBoxes(data, { layout }), view);
      expect(checkCull(modelBoxes(data, layout), view, indices).mustCull).toBe(SAMPLE);
    });

    test('a box that sticks out by 1e-9 is never Inside, seed 4', async () => {
      const data = onPlaneBoxes(createRandom(4), SAMPLE, layout);
      const boxes = service.createBoxes(data, { layout });
      for (const [face, { normal, offset }] of LATTICE_FRUSTUM.planes.entries()) {
        const countInside = async (shift: number) => {
          const flipped = { x: -normal.x, y: -normal.y, z: -normal.z };
          const view = frustumOf(Array(6).fill({ normal: flipped, offset: shift - offset }));
          const classes = await service.classify(boxes, view);
          return classes.filter((value, index) => index % 6 === face && value === INSIDE).length;
        };
        expect(await Promise.all([countInside(1e-9), countInside(-0.01)])).toEqual([0, SAMPLE / 6]);
      }
    });
  });
});
