import { expect, test } from 'vitest';
import { facing, sequence, submitCull } from '../support/culler-scenes.js';
import { testDevice } from '../support/device.js';
import { testCuller } from '../support/occlusion-frames.js';
import { placement } from '../support/scenes.js';
import { gatherWarnings, transposed } from '../support/warnings.js';

const ROW = sequence(20).flatMap((x) => placement(x / 4, 0, -10));
const withData = (matrices: number[]) =>
  matrices.map((value, at) => (at % 4 === 3 && at % 16 < 15 ? 0.25 + (at % 7) : value));

async function scene() {
  const device = await testDevice();
  const warnings = gatherWarnings();
  const culler = await testCuller(device, 20);
  const view = culler.createView();
  const cull = () => submitCull(device, culler, facing(view));
  return { culler, view, cull, warnings };
}

test.each(['set', 'update'])('row-major instances get one warning: %s', async (call) => {
  const { culler, cull, warnings } = await scene();
  const matrices = transposed(ROW);
  culler.setInstances({ matrices: ROW });
  for (const _ of sequence(3)) {
    if (call === 'set') culler.setInstances({ matrices });
    else culler.updateInstances({ ids: sequence(20), matrices });
    cull();
  }
  expect(warnings).toEqual([expect.stringContaining('matrices looks row-major')]);
  expect(culler.count).toBe(20);
});

test('data in the bottom row of a pool that starts at the origin is silent', async () => {
  const { culler, cull, warnings } = await scene();
  const atOrigin = withData(placement(0, 0, 0));
  culler.setInstances({ matrices: sequence(20).flatMap(() => atOrigin) });
  culler.updateInstances({ ids: sequence(20), matrices: ROW });
  cull();
  culler.updateInstances({ ids: [0], matrices: atOrigin });
  cull();
  expect(warnings).toEqual([]);
});

test('data in the bottom row is silent and harmless, even of an instance at the origin', async () => {
  const { culler, view, cull, warnings } = await scene();
  const atOrigin = withData(placement(0, 0, 0, 2));
  culler.updateInstances({ ids: [0], matrices: atOrigin });
  culler.updateInstances({ ids: sequence(19, 1), matrices: withData(ROW.slice(16)) });
  cull();
  culler.updateInstances({ ids: [0], matrices: atOrigin });
  cull();
  expect([...(await view.readVisible())]).toEqual(sequence(20));
  expect(warnings).toEqual([]);
});
