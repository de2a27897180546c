import { describe, expect, test } from 'vitest';
import { mat4 } from 'webgpu-cull';
import { anyCamera, camera, lensOf } from '../support/cameras.js';
import { facing, sequence, submitCull } from '../support/culler-scenes.js';
import { testDevice } from '../support/device.js';
import { testCuller } from '../support/occlusion-frames.js';
import { createRandom } from '../support/random.js';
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
  const cull = (lens = {}) => submitCull(device, culler, { ...facing(view), ...lens });
  return { culler, view, cull, warnings };
}

describe.each([false, true])('with orthographic %s', (orthographic) => {
  const window = orthographic ? [-8, 10, -5, 5] : [-1, 1, -1, 1];
  const lens = lensOf(camera({ eye: [3, 2, 20], window, orthographic }));
  const { viewMatrix, projectionMatrix } = lens;
  const turned = lensOf(anyCamera(createRandom(1))).viewMatrix;

  test.each([
    ['viewMatrix looks row-major', { viewMatrix: transposed(viewMatrix) }],
    ['projectionMatrix looks row-major', { projectionMatrix: transposed(projectionMatrix) }],
    [
      'viewMatrix looks row-major',
      { viewMatrix: transposed(viewMatrix), projectionMatrix: transposed(projectionMatrix) },
    ],
    [
      'projectionMatrix looks row-major',
      {
        viewMatrix: mat4.identity(),
        projectionMatrix: transposed(mat4.mul(projectionMatrix, turned)),
      },
    ],
    ['swapped', { viewMatrix: projectionMatrix, projectionMatrix: turned }],
    ['swapped', { viewMatrix: projectionMatrix, projectionMatrix: viewMatrix }],
  ])('a camera gets one warning and no error: %s (%#)', async (named, mistake) => {
    const { culler, view, cull, warnings } = await scene();
    culler.setInstances({ matrices: ROW });
    for (const _ of sequence(3)) cull({ ...lens, ...mistake });
    expect(warnings).toEqual([expect.stringContaining(named)]);
    expect((await view.readStats()).frame).toBe(3);
  });
});

test('right cameras of every kind get none, also as one matrix, seed 130', async () => {
  const { cull, warnings } = await scene();
  const random = createRandom(130);
  for (const _ of sequence(300)) {
    const lens = lensOf(anyCamera(random));
    const projectionMatrix = mat4.mul(lens.projectionMatrix, lens.viewMatrix);
    const scaled = lens.viewMatrix.map((value, at) => (at < 4 ? 3 * value : value));
    cull(lens);
    cull({ ...lens, viewMatrix: mat4.identity(), projectionMatrix });
    cull({ ...lens, viewMatrix: scaled });
  }
  expect(warnings).toEqual([]);
});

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
