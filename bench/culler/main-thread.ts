// The main thread's time, from a frame's first call to the end of its submit. Dawn's null back end
// validates every call and runs none, so the GPU-time cases check these contenders' output.

import { storageBuffer } from '../../test/support/buffers.js';
import { formatCount, submit } from '../harness.js';
import type { Case, Contender } from '../harness.js';
import { cameraAt, VISIBLE_SHARES } from '../scene.js';
import { Baseline } from './baseline.js';
import { cullerContender, loadCuller } from './loaded-culler.js';
import { changesOf, copyOf, teleport } from './motion.js';

const [SHARE] = VISIBLE_SHARES;
/** Lets the JIT compiler reach the state that it has in a running program. */
const WARM_UP_FRAMES = 3000;

const unchecked = (contender: Contender): Contender => ({ ...contender, check: () => {} });

function frames(title: string, within: number, oneIn?: number): Case {
  return {
    title: `Main thread, ${title}`,
    onNullDevice: true,
    async run(bench) {
      const device = bench.nullDevice;
      const scene = copyOf(bench.scene);
      const changes = oneIn ? changesOf(scene, teleport, oneIn) : undefined;
      const baselines = Baseline.thatFit(device, scene, ['usual']);
      const loaded = await loadCuller(device, scene);
      await bench.compare({
        detail: `${formatCount(scene.count)} instances, on the null back end`,
        warmUp: Math.min(WARM_UP_FRAMES, Math.ceil(1e7 / (changes?.ids.length ?? 1))),
        rounds: 301,
        contenders: [
          ...baselines.map((usual) => usual.contender(SHARE, changes)),
          cullerContender(loaded, SHARE, { within }, changes),
        ].map(unchecked),
        prepare(frame) {
          changes?.next();
          cameraAt(SHARE, frame);
        },
      });
      for (const usual of baselines) usual.destroy();
      loaded.culler.destroy();
    },
  };
}

const loading: Case = {
  title: 'Main thread, setInstances and the next frame',
  onNullDevice: true,
  async run(bench) {
    const device = bench.nullDevice;
    const { matrices, meshIds, count } = bench.scene;
    const buffer = storageBuffer(device, matrices);
    const loaded = await loadCuller(device, bench.scene);
    const frame = unchecked(cullerContender(loaded, SHARE, { within: 2 }));
    const upload = (): void => {
      device.queue.writeBuffer(buffer, 0, matrices as Float32Array<ArrayBuffer>);
      submit(device, () => {});
    };
    await bench.compare({
      detail: `${formatCount(count)} instances, on the null back end`,
      contenders: [
        { ...frame, name: 'Uploading the matrices', run: upload },
        {
          ...frame,
          run(index) {
            loaded.culler.setInstances({ matrices, meshIds });
            return frame.run(index);
          },
        },
      ],
    });
    buffer.destroy();
    loaded.culler.destroy();
  },
};

export const mainThreadCases: readonly Case[] = [
  frames('nothing moves', 2),
  frames('1% moving to random places', 3, 100),
  frames('10% moving to random places', 3, 10),
  loading,
];
