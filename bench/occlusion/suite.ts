import type { Suite } from '../harness.js';
import { city, openField } from './frames.js';
import { pyramid } from './pyramid.js';

export const occlusionSuite: Suite = {
  // Every case has a scene of its own, so the shared one is as small as can be.
  counts: [1],
  cases: [city, openField, pyramid],
};
