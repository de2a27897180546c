import { test } from 'vitest';
import { expectGuarantee, WORLDS } from '../support/guarantee-paths.js';

test.each(WORLDS)('no path culls a shape that touches the frustum: $name, seed 90', (world) =>
  expectGuarantee({ ...world, seed: 90, count: 2000 }),
);
