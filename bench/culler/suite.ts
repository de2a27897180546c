import type { Suite } from '../harness.js';
import { gpuMemory } from './memory.js';
import { allMoving, smallSteps, teleports } from './moving.js';
import { fourViews, mainThread, tenTimes } from './scaling.js';
import { manyMeshes, staticScene } from './static.js';
import { againstThreeEz } from './three-ez.js';

export const cullerSuite: Suite = {
  counts: [100_000, 1_000_000, 4_000_000],
  cases: [
    staticScene,
    smallSteps,
    teleports,
    allMoving,
    fourViews,
    tenTimes,
    manyMeshes,
    mainThread,
    gpuMemory,
    // Last, as it leaves millions of objects to be collected.
    againstThreeEz,
  ],
};
