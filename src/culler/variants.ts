// The pipelines that a scene's edits and a view's culls will use.

import type { Variants } from '../gpu/compile.js';
import { sortKernels } from '../gpu/primitives/radix-sort.js';
import { scanKernel } from '../gpu/primitives/scan.js';
import { scatterKernel } from '../gpu/primitives/scatter-upload.js';
import { pyramidKernels } from './depth-pyramid.js';
import { gatherKernelsOf } from './gather.js';
import { listSortKernelsOf } from './list-sort.js';
import { meshletKernelsOf } from './meshlets/passes.js';
import { passKernelsOf, viewConstantsOf } from './passes.js';
import { isStagedFor, measuresFor } from './plan.js';
import { driveKernels } from './scene/drives.js';
import type { Scene } from './scene/scene.js';
import { slotKernels } from './scene/slots.js';
import { sceneSortKernels } from './scene/sort.js';
import { copyArgsKernel } from './views/draw-table.js';
import { binWordsOf } from './views/list-layout.js';
import { forgetLodsKernel } from './views/lod-histories.js';
import type { ViewSettings } from './views/settings.js';

/** As they will be once its edits are applied. */
function sceneConstantsOf({ instanceBuffers, borrowed }: Scene): Record<string, number | boolean> {
  return {
    PRECISE: !borrowed && instanceBuffers.translationLows !== undefined,
    OWN_BOUNDS: instanceBuffers.bounds !== undefined,
    GROUP_CLUSTERS: instanceBuffers.layout.groupClusters,
    KEEPS_MATRICES: !borrowed,
  };
}

export function sceneVariantsOf(scene: Scene): Variants[] {
  const constants = sceneConstantsOf(scene);
  const recordWords = [
    1,
    16,
    ...(constants.PRECISE ? [3] : []),
    ...(constants.OWN_BOUNDS ? [6] : []),
  ];
  return [
    {
      kernels: [
        ...slotKernels,
        ...sceneSortKernels,
        ...driveKernels,
        ...sortKernels(scene.arena.tuning),
        scanKernel,
      ],
      constants,
    },
    ...recordWords.map((RECORD_WORDS) => ({
      kernels: [scatterKernel],
      constants: { RECORD_WORDS },
    })),
  ];
}

/** `lodSettings` are those of the view that chooses its LODs. */
export function viewVariantsOf(
  scene: Scene,
  settings: ViewSettings,
  lodSettings: ViewSettings,
): Variants[] {
  const hasRuns = settings.sort === 'id' && scene.instances.runs.table() !== undefined;
  const plan = {
    settings,
    isStaged: isStagedFor(settings, hasRuns),
    measures: measuresFor(scene, settings),
    hasMargin: settings.margin > 0 || lodSettings.margin > 0,
    hasHysteresis: lodSettings.hysteresis > 0,
  };
  const { tuning } = scene.arena;
  return (settings.occlusion ? [false, true] : [false]).map((isLate) => ({
    kernels: [
      ...passKernelsOf(settings, tuning, isLate),
      copyArgsKernel,
      ...gatherKernelsOf(settings),
      ...(plan.isStaged ? listSortKernelsOf(settings) : []),
      ...(settings.output === 'meshlets' ? meshletKernelsOf(isLate) : []),
      ...(plan.hasHysteresis ? [forgetLodsKernel] : []),
      ...(isLate ? pyramidKernels : []),
    ],
    constants: {
      ...sceneConstantsOf(scene),
      ...viewConstantsOf(plan, scene.sizes.lodCount, tuning, isLate),
      PACKED: settings.packed,
      BIN_WORDS: binWordsOf(settings),
    },
  }));
}
