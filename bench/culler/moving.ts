// GPU time for scenes that move, against the usual kernel.

import { readBuffer, storageBuffer } from '../../test/support/buffers.js';
import type { Case, PortableBench } from '../harness.js';
import { VISIBLE_SHARES } from '../scene.js';
import { Baseline } from './baseline.js';
import { cullerContender, describeView, loadCuller } from './loaded-culler.js';
import { changesOf, copyOf, type Motion, step, teleport } from './motion.js';

/** Enough for the order to have gone stale, and to have been sorted again. */
const SETTLING_FRAMES = 100;

function someMoving(
  title: string,
  motion: Motion,
  oneIn: number,
  same = false,
): Case<PortableBench> {
  return {
    title: `GPU time, ${title}`,
    async run(bench) {
      const { device } = bench;
      const [share] = VISIBLE_SHARES;
      const scene = copyOf(bench.scene);
      const changes = changesOf(scene, motion, oneIn, same);
      const loaded = await loadCuller(device, scene);
      const ours = cullerContender(loaded, share, undefined, changes);
      for (let frame = 0; frame < SETTLING_FRAMES; frame++) {
        changes.next();
        await ours.run(frame);
        await ours.settle!();
      }
      const baselines = Baseline.thatFit(device, scene, ['usual']);
      await bench.compare({
        detail: describeView(scene, share),
        clock: bench.gpuClock,
        // Long enough to hold a sort, which the mean shows and the median does not.
        rounds: 64,
        contenders: [...baselines.map((usual) => usual.contender(share, changes)), ours],
        prepare: () => changes.next(),
      });
      const uploaded = new Float32Array(await readBuffer(device, loaded.culler.matrixBuffer));
      const stale = scene.matrices.findIndex((value, at) => value !== uploaded[at]);
      if (stale >= 0) throw new Error(`matrixBuffer is wrong for instance ${stale >> 4}`);
      for (const usual of baselines) usual.destroy();
      loaded.culler.destroy();
    },
  };
}

export const someMovingCases: readonly Case<PortableBench>[] = [
  someMoving('the same 1% moving in small steps', step, 100, true),
  someMoving('1% moving to random places', teleport, 100),
  someMoving('10% moving to random places', teleport, 10),
];

/** Both contenders read one buffer. Rewriting it costs them the same, and is not timed. */
export const allMoving: Case<PortableBench> = {
  title: 'GPU time, all moving, matrices on the GPU',
  async run(bench) {
    const { device } = bench;
    const scene = copyOf(bench.scene);
    const moved = copyOf(scene);
    changesOf(moved, step, 1).next();
    const poses = [scene.matrices, moved.matrices];
    const posed = { ...scene };

    const buffer = storageBuffer(device, scene.matrices);
    const baselines = Baseline.thatFit(device, posed, ['usual'], { matrices: buffer });
    const loaded = await loadCuller(device, posed, { matrices: { buffer } });
    for (const share of VISIBLE_SHARES) {
      const ours = cullerContender(loaded, share, bench.isSoftware ? undefined : { within: 1 });
      await bench.compare({
        detail: describeView(scene, share),
        clock: bench.gpuClock,
        contenders: [...baselines.map((usual) => usual.contender(share)), ours],
        prepare(frame) {
          posed.matrices = poses[frame % poses.length];
          device.queue.writeBuffer(buffer, 0, posed.matrices as Float32Array<ArrayBuffer>);
        },
      });
    }
    for (const usual of baselines) usual.destroy();
    loaded.culler.destroy();
    buffer.destroy();
  },
};
