// Hundreds of meshes with a few instances each share their clusters.

import { expect, test } from 'vitest';
import { anyCamera, camera } from '../../support/cameras.js';
import { checkedCuller, SOURCES } from '../../support/checked-culler.js';
import { mesh, MIXED_MESHES, sequence } from '../../support/culler-scenes.js';
import { depthTextureOf } from '../../support/depth-textures.js';
import { testDevice } from '../../support/device.js';
import { boxMatrix, cullAgainst, testCuller } from '../../support/occlusion-frames.js';
import { storedDepth } from '../../support/occlusion-reference.js';
import { createRandom } from '../../support/random.js';
import { randomMatrices64 } from '../../support/scenes.js';

const COUNT = 3001;
const MESHES = sequence(300).map((index) => MIXED_MESHES[index % MIXED_MESHES.length]);

test.each(SOURCES)('300 small meshes follow edits to %s matrices, seed 71', async (source) => {
  const random = createRandom(71);
  const rig = await checkedCuller(source, { capacity: COUNT, meshes: MESHES });
  const fresh = (count: number) => ({
    matrices: randomMatrices64(random, count),
    meshIds: sequence(count).map(() => random.index(MESHES.length)),
    layers: sequence(count).map(() => 1 + random.index(3)),
  });
  rig.set(fresh(COUNT - 400));
  const views = [
    rig.createView({ hysteresis: 0.1, layers: 1 }),
    rig.createView({ output: 'matrices' }),
  ];
  for (let frame = 0; frame < 4; frame++) {
    await rig.cull(...views.map((view) => ({ view, camera: anyCamera(random) })));
    rig.move(sequence(200, random.index(1000)), randomMatrices64(random, 200));
    rig.remove(sequence(100, 2000 + 100 * frame));
    rig.update({ ids: sequence(150, COUNT - 450 + 100 * frame), ...fresh(150) });
  }
  rig.expectDecisive();
});

test('of 300 small meshes, a wall hides those behind it, and an empty one is never drawn', async () => {
  const device = await testDevice();
  const empty = mesh(undefined, [1, 1, 1, -1, -1, -1]);
  const culler = await testCuller(device, 600, [...sequence(299).map(() => mesh()), empty]);
  const ids = sequence(600);
  const meshOf = (id: number) => (id * 7) % 300;
  culler.setInstances({
    matrices: Float32Array.from(ids.flatMap((id) => boxMatrix([0, 0, id % 3 === 0 ? -40 : -10]))),
    meshIds: ids.map(meshOf),
  });
  const viewport = { width: 16, height: 16 };
  const from = camera({ viewport });
  const wall = depthTextureOf(device, {
    ...viewport,
    samples: [new Float32Array(256).fill(storedDepth(from, 20))],
  });
  const view = culler.createView({ occlusion: true });
  await cullAgainst(device, culler, view, from, wall);
  expect(await cullAgainst(device, culler, view, from, wall)).toEqual(
    ids.filter((id) => id % 3 !== 0 && meshOf(id) !== 299),
  );
});
