import type { Suite } from '../harness.js';
import { someDriven } from './driven.js';
import { fillingCases, recovery } from './growth.js';
import { mainThreadCases } from './main-thread.js';
import { memory } from './memory.js';
import { allMoving, someMovingCases } from './moving.js';
import { tenTimes } from './scaling.js';
import { manyMeshes, staticScene, threeLods } from './static.js';
import { flight, flightOnTheGpu } from './streaming.js';
import { againstThreeEz } from './three-ez.js';

export const cullerSuite: Suite = {
  counts: [100_000, 1_000_000, 10_000_000],
  cases: [
    ...mainThreadCases,
    ...fillingCases,
    flight,
    staticScene,
    threeLods,
    ...someMovingCases,
    allMoving,
    someDriven,
    flightOnTheGpu,
    recovery,
    tenTimes,
    manyMeshes,
    memory,
    // Last, as it leaves millions of objects to be collected.
    againstThreeEz,
  ],
};
