// A million adversarial contacts, each as a box, a sphere and an instance, through every path.
import { test } from 'vitest';
import { expectGuarantee, WORLDS } from '../support/guarantee-paths.js';

const SCENES = [91, 92, 93].flatMap((seed) => WORLDS.map((world) => ({ ...world, seed })));
const COUNT = 28_500;

test.each(SCENES)('no path culls a shape that touches the frustum: $name, seed $seed', (scene) =>
  expectGuarantee({ ...scene, count: COUNT }),
);
