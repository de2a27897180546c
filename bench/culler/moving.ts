// Scenes that move, against the usual kernel.

import { readBuffer, storageBuffer } from '../../test/support/buffers.js';
import { createRandom } from '../../test/support/random.js';
import type { Random } from '../../test/support/random.js';
import type { Bench, Case } from '../harness.js';
import { shuffle, VISIBLE_SHARES, WORLD_SIZE } from '../scene.js';
import type { Scene } from '../scene.js';
import { cullerContender, describeShot, loadCuller } from './loaded-culler.js';
import { packChanges, UsualKernel } from './usual-kernel.js';

const ONE_MOVES_IN = 100;

/** Gives the next value of one coordinate. */
type Motion = (random: Random, value: number, axis: number) => number;

const step: Motion = (random, value) => value + random.range(-1, 1);
const teleport: Motion = (random, _, axis) => WORLD_SIZE[axis] * random.range(-0.5, 0.5);

export const smallSteps: Case = {
  title: '1% moving in small steps, upload included',
  run: (bench) => moveSome(bench, step),
};

export const teleports: Case = {
  title: '1% moving by teleports, upload included',
  run: (bench) => moveSome(bench, teleport),
};

function move(random: Random, motion: Motion, matrices: Float32Array, id: number): void {
  for (let axis = 0, at = 16 * id + 12; axis < 3; axis++, at++) {
    matrices[at] = motion(random, matrices[at], axis);
  }
}

/** Moves other instances each time, and gives them in random order, in both contenders' forms. */
function nextChanges(
  random: Random,
  motion: Motion,
  scene: Scene,
): { ids: Uint32Array; matrices: Float32Array; packed: ArrayBuffer } {
  const ids = Uint32Array.from({ length: Math.ceil(scene.count / ONE_MOVES_IN) }, (_, run) => {
    const first = run * ONE_MOVES_IN;
    return first + random.index(Math.min(ONE_MOVES_IN, scene.count - first));
  });
  shuffle(random, ids);
  const matrices = new Float32Array(16 * ids.length);
  ids.forEach((id, at) => {
    move(random, motion, scene.matrices, id);
    matrices.set(scene.matrices.subarray(16 * id, 16 * (id + 1)), 16 * at);
  });
  return { ids, matrices, packed: packChanges(ids, matrices) };
}

async function moveSome(bench: Bench, motion: Motion): Promise<void> {
  for (const share of VISIBLE_SHARES) {
    const scene = { ...bench.scene, matrices: bench.scene.matrices.slice() };
    const usual = UsualKernel.ifItFits(bench.device, scene);
    const scatter = usual?.scatterer(Math.ceil(scene.count / ONE_MOVES_IN));
    const loaded = await loadCuller(bench.device, scene);
    // Once this is asked for, the culler uploads matrices too, as the baseline must.
    const { matrixBuffer } = loaded.culler;

    const random = createRandom(3);
    let changes: ReturnType<typeof nextChanges>;
    const theirs = usual?.contender(share, (encoder) => scatter?.(encoder, changes.packed));
    const ours = cullerContender(loaded, share, { speedup: 2 }, () =>
      loaded.culler.updateInstances({ ids: changes.ids, matrices: changes.matrices }),
    );
    await bench.compare({
      detail: describeShot(scene, share),
      contenders: theirs ? [theirs, ours] : [ours],
      prepare() {
        changes = nextChanges(random, motion, scene);
      },
    });
    const uploaded = new Float32Array(await readBuffer(bench.device, matrixBuffer));
    const stale = scene.matrices.findIndex((value, at) => value !== uploaded[at]);
    if (stale >= 0) throw new Error(`matrixBuffer is wrong for instance ${stale >> 4}`);
    usual?.destroy();
    loaded.culler.destroy();
  }
}

/** Both contenders read one buffer. Rewriting it costs them the same, and is not timed. */
export const allMoving: Case = {
  title: 'All moving, matrices on the GPU',
  async run(bench) {
    const { device } = bench;
    const scene = { ...bench.scene };
    const poses = [scene.matrices.slice(), scene.matrices.slice()];
    const random = createRandom(4);
    for (let id = 0; id < scene.count; id++) move(random, step, poses[1], id);

    const buffer = storageBuffer(device, scene.matrices);
    const usual = UsualKernel.ifItFits(device, scene, buffer);
    const loaded = await loadCuller(device, scene, { matrices: { buffer } });
    for (const share of VISIBLE_SHARES) {
      const ours = cullerContender(loaded, share, { within: 1 });
      await bench.compare({
        detail: describeShot(scene, share),
        contenders: usual ? [usual.contender(share), ours] : [ours],
        async prepare(frame) {
          const pose = poses[frame % poses.length];
          scene.matrices = pose;
          device.queue.writeBuffer(buffer, 0, pose);
          // An empty submit sends the write now, so that no contender waits for it.
          device.queue.submit([]);
          await device.queue.onSubmittedWorkDone();
        },
      });
    }
    usual?.destroy();
    loaded.culler.destroy();
    buffer.destroy();
  },
};
