// GPU time for scenes that stand still, against hand-written kernels.

import type { Case, Contender, PortableBench } from '../harness.js';
import { createSceneOfSmallMeshes, VISIBLE_SHARES } from '../scene.js';
import type { Scene } from '../scene.js';
import { Baseline } from './baseline.js';
import { cullerContender, describeView, loadCuller } from './loaded-culler.js';

/** At 1M on a software adapter, one for each of `VISIBLE_SHARES`. */
const SOFTWARE_TARGETS = [{ speedup: 4 }, { speedup: 2.5 }];

export const staticScene: Case<PortableBench> = {
  title: 'GPU time, static',
  run: (bench) =>
    againstBaselines(
      bench,
      bench.scene,
      [],
      bench.isSoftware && bench.scene.count === 1e6 ? SOFTWARE_TARGETS : [],
    ),
};

export const threeLods: Case<PortableBench> = {
  title: 'GPU time, three LODs',
  run: (bench) => againstBaselines(bench, bench.scene, [200, 600], []),
};

export const manyMeshes: Case = {
  title: 'GPU time, 10,000 meshes of 1 to 20 instances',
  fixedSize: true,
  run: (bench) =>
    againstBaselines(
      bench,
      createSceneOfSmallMeshes(10_000, 20),
      [],
      bench.isSoftware ? [] : [{ within: 2 }, { within: 2 }],
    ),
};

async function againstBaselines(
  bench: PortableBench,
  scene: Scene,
  distances: readonly number[],
  targets: Contender['target'][],
): Promise<void> {
  const baselines = Baseline.thatFit(bench.device, scene, ['usual', 'expert'], { distances });
  const loaded = await loadCuller(bench.device, scene, { distances });
  for (const [index, share] of VISIBLE_SHARES.entries()) {
    await bench.compare({
      detail: describeView(scene, share),
      clock: bench.gpuClock,
      contenders: [
        ...baselines.map((baseline) => baseline.contender(share)),
        cullerContender(loaded, share, targets[index]),
      ],
    });
  }
  for (const baseline of baselines) baseline.destroy();
  loaded.culler.destroy();
}
