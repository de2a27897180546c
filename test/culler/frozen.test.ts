import { expect, test } from 'vitest';
import type { ViewOptions } from 'webgpu-cull';
import { camera } from '../support/cameras.js';
import { facing, idsByDraw, submitCull } from '../support/culler-scenes.js';
import { depthTextureOf } from '../support/depth-textures.js';
import { testDevice } from '../support/device.js';
import { boxMatrix, cullAgainst, testCuller } from '../support/occlusion-frames.js';
import { storedDepth } from '../support/occlusion-reference.js';
import { gatherWarnings } from '../support/warnings.js';

const SIZE = { width: 16, height: 16 };
const from = camera({ viewport: SIZE });

async function open(options: ViewOptions) {
  const device = await testDevice();
  const culler = await testCuller(device, 4);
  const matrices = [-10, -40, 10, -12].flatMap((z) => boxMatrix([0, 0, z]));
  culler.setInstances({ matrices });
  const view = culler.createView(options);
  const wallAt = (distance: number) =>
    depthTextureOf(device, {
      ...SIZE,
      samples: [new Float32Array(256).fill(storedDepth(from, distance))],
    });
  return {
    culler,
    view,
    live: (distance: number) => cullAgainst(device, culler, view, from, wallAt(distance)),
    frozen: async () => {
      submitCull(device, culler, { ...facing(view, from), frozen: true });
      return (await idsByDraw(device, view)).flat().sort((a, b) => a - b);
    },
  };
}

test.each([undefined, 'id', 'back-to-front'] as const)(
  'a frozen view draws what its last late phase saw, with sort: %s',
  async (sort) => {
    const warnings = gatherWarnings();
    const { culler, view, live, frozen } = await open({ occlusion: true, sort });
    expect([await frozen(), await frozen()]).toEqual([
      [0, 1, 3],
      [0, 1, 3],
    ]);
    await live(20);
    expect([await frozen(), await frozen()]).toEqual([
      [0, 3],
      [0, 3],
    ]);
    expect(await view.readStats()).toMatchObject({ visible: 2, rejected: { occlusion: 1 } });
    await culler.reserve(5000);
    culler.updateInstances({ ids: [3], matrices: boxMatrix([0, 0, 30]) });
    expect(await frozen()).toEqual([0]);
    expect(await live(60)).toEqual([0, 1]);
    expect(warnings).toEqual([]);
  },
);

test('it changes nothing without occlusion, and a view of meshlets refuses it', async () => {
  expect(await (await open({})).frozen()).toEqual([0, 1, 3]);
  const { frozen } = await open({ output: 'meshlets', maxVisible: 64, layers: 0 });
  await expect(frozen()).rejects.toThrow('requests[0].frozen is true; use false');
});
