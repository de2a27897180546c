import type { Suite } from '../harness.js';
import { meshletCases } from './meshlets.js';
import { sortCases } from './sort.js';

export const drawsSuite: Suite = {
  // Every case has a scene of its own, so the shared one is as small as can be.
  counts: [1],
  cases: [...sortCases, ...meshletCases],
};
