import { expect, onTestFinished, test } from 'vitest';
import { createBoundsService } from 'webgpu-cull';
import { testDevice } from '../../support/device.js';
import { modelBoxes } from '../../support/oracle.js';
import { underOtherTuning } from '../../support/other-tuning.js';
import { createRandom } from '../../support/random.js';
import { randomBoxes, randomCamera } from '../../support/scenes.js';
import { checkAllQueries } from '../../support/service-checks.js';

test.each([1, 35, 5001])(
  "the other kind of adapter's tuning serves %d boxes, seed 71",
  async (count) => {
    const device = await testDevice();
    const service = await underOtherTuning(device, () => createBoundsService(device));
    onTestFinished(() => service.destroy());
    const random = createRandom(71);
    const data = randomBoxes(random, count);
    const boxes = service.createBoxes(data);
    expect(boxes.count).toBe(count);
    await checkAllQueries(service, boxes, modelBoxes(data), randomCamera(random));
    await service.prepare(boxes);
    await checkAllQueries(service, boxes, modelBoxes(data), randomCamera(random));
  },
);
