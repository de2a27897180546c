// Ordinary three.js meshes, whose draws `cullScene` merges. `--only Node` leaves out Chromium.

import type { Suite } from '../harness.js';
import { chromiumCases } from './chromium.js';
import { detailCases } from './detail.js';
import { townCases } from './main-thread.js';
import { memoryCases } from './memory.js';
import { scalingCase } from './scaling.js';
import { startUpCase } from './start-up.js';
import { wholeFrameCase } from './whole-frame.js';
import { worstCases } from './worst-cases.js';

const cases = [
  ...townCases,
  ...worstCases,
  wholeFrameCase,
  ...memoryCases,
  startUpCase,
  // Its garbage would disturb the cases after it.
  scalingCase,
  ...detailCases,
  ...chromiumCases,
];

export const mergedSuite: Suite = {
  // No case uses the large scene.
  counts: [1],
  cases: cases.map((one) => ({ ...one, fixedSize: true })),
};
