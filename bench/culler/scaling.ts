// The culler against itself, with more instances.

import { formatCount, formatShare } from '../harness.js';
import type { Case } from '../harness.js';
import { cropScene, VISIBLE_SHARES } from '../scene.js';
import { cullerContender, loadCuller } from './loaded-culler.js';
import type { LoadedCuller } from './loaded-culler.js';

const nameBySize = ({ scene }: LoadedCuller): string => `${formatCount(scene.count)} instances`;

export const tenTimes: Case = {
  title: 'GPU time, ten times the instances, the same ones visible',
  async run(bench) {
    // A tenth of the ground, which holds all that these cameras see.
    const tenth = cropScene(bench.scene, (x, z) => Math.abs(x) < 800 && z > -980 && z < 20);
    const small = await loadCuller(bench.device, tenth);
    const large = await loadCuller(bench.device, bench.scene);
    for (const share of VISIBLE_SHARES) {
      await bench.compare({
        detail: `${formatShare(share)} of the smaller scene`,
        clock: bench.gpuClock,
        contenders: [
          { ...cullerContender(small, share / 10), name: nameBySize(small) },
          { ...cullerContender(large, share / 10, { within: 3 }), name: nameBySize(large) },
        ],
      });
    }
    small.culler.destroy();
    large.culler.destroy();
  },
};
