import { test } from 'vitest';
import { storageBuffer } from '../../support/buffers.js';
import { anyCamera } from '../../support/cameras.js';
import { checkedCuller, SOURCES } from '../../support/checked-culler.js';
import { MIXED_MESHES, sequence } from '../../support/culler-scenes.js';
import { testDevice } from '../../support/device.js';
import { underOtherTuning } from '../../support/other-tuning.js';
import { createRandom } from '../../support/random.js';
import { randomMatrices64 } from '../../support/scenes.js';
import { SLOW } from '../../support/slow.js';

const COUNT = 5003;

test.each(SOURCES)(
  "the other kind of adapter's tuning culls %s matrices, seed 70",
  async (source) => {
    const random = createRandom(70);
    const rig = await underOtherTuning(await testDevice(), () =>
      checkedCuller(source, { capacity: COUNT, meshes: MIXED_MESHES }),
    );
    rig.set({
      matrices: randomMatrices64(random, COUNT),
      meshIds: sequence(COUNT).map(() => random.index(MIXED_MESHES.length)),
    });
    const views = [rig.createView({ hysteresis: 0.1 }), rig.createView({ output: 'matrices' })];
    for (let frame = 0; frame < 4; frame++) {
      await rig.cull(...views.map((view) => ({ view, camera: anyCamera(random) })));
      rig.move(sequence(200, random.index(1000)), randomMatrices64(random, 200));
      rig.remove(sequence(100, 2000 + 500 * frame));
    }
    rig.expectDecisive();
  },
);

test.each(['own', 'other'])(
  'records are gathered in sorted order under the %s tuning, seed 71',
  async (which) => {
    const random = createRandom(71);
    const device = await testDevice();
    const create = () => checkedCuller('f64', { capacity: COUNT, meshes: MIXED_MESHES });
    const rig = await (which === 'own' ? create() : underOtherTuning(device, create));
    rig.set({
      matrices: randomMatrices64(random, COUNT),
      meshIds: sequence(COUNT).map(() => random.index(MIXED_MESHES.length)),
    });
    // Up to 16 threads share a record.
    const gather = [1, 3, 16, 21].map((words) => {
      const records = new Uint32Array(COUNT * words).map(() => random.index(2 ** 32));
      return { buffer: storageBuffer(device, records), stride: 4 * words };
    });
    const views = ([undefined, 'back-to-front'] as const).map((sort) =>
      rig.createView({ sort, gather, output: 'matrices', cameraRelative: true }),
    );
    for (const _ of sequence(2))
      await rig.cull(...views.map((view) => ({ view, camera: anyCamera(random) })));
    rig.expectDecisive();
  },
);

test.each(['own', 'other'])(
  'large groups are culled under the %s tuning, seed 72',
  SLOW,
  async (which) => {
    const random = createRandom(72);
    // Groups are of 16 clusters from about here on, whatever the number of instances.
    const create = () => checkedCuller('f32', { capacity: 1_900_000, meshes: MIXED_MESHES });
    const rig = await (which === 'own' ? create() : underOtherTuning(await testDevice(), create));
    rig.set({
      matrices: randomMatrices64(random, COUNT),
      meshIds: sequence(COUNT).map(() => random.index(MIXED_MESHES.length)),
    });
    const view = rig.createView();
    for (const _ of sequence(3)) await rig.cull({ view, camera: anyCamera(random) });
    rig.expectDecisive();
  },
);
