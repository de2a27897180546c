// Scenes that stand still, against the usual kernel.

import type { Bench, Case, Contender } from '../harness.js';
import { createSceneOfSmallMeshes, VISIBLE_SHARES } from '../scene.js';
import type { Scene } from '../scene.js';
import { cullerContender, describeShot, loadCuller } from './loaded-culler.js';
import { UsualKernel } from './usual-kernel.js';

/** One for each of `VISIBLE_SHARES`. */
const SPEEDUPS = { lavapipe: [8, 6], swiftshader: [20, 10], other: [] };

export const staticScene: Case = {
  title: 'Static',
  run: (bench) =>
    againstUsual(
      bench,
      bench.scene,
      SPEEDUPS[bench.adapter].map((speedup) => ({ speedup })),
    ),
};

export const manyMeshes: Case = {
  title: '10,000 meshes of 1 to 20 instances',
  fixedSize: true,
  run: (bench) =>
    againstUsual(
      bench,
      createSceneOfSmallMeshes(10_000, 20),
      VISIBLE_SHARES.map(() => ({ within: 1 })),
    ),
};

async function againstUsual(
  bench: Bench,
  scene: Scene,
  targets: Contender['target'][],
): Promise<void> {
  const usual = UsualKernel.ifItFits(bench.device, scene);
  const loaded = await loadCuller(bench.device, scene);
  for (const [index, share] of VISIBLE_SHARES.entries()) {
    const ours = cullerContender(loaded, share, targets[index]);
    await bench.compare({
      detail: describeShot(scene, share),
      contenders: usual ? [usual.contender(share), ours] : [ours],
    });
  }
  usual?.destroy();
  loaded.culler.destroy();
}
