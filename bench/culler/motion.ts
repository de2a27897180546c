import { createRandom } from '../../test/support/random.js';
import type { Random } from '../../test/support/random.js';
import { shuffle, WORLD_SIZE } from '../scene.js';
import type { Scene } from '../scene.js';

/** Gives the next value of one coordinate. */
export type Motion = (random: Random, value: number, axis: number) => number;

export const step: Motion = (random, value) => value + random.range(-1, 1);
export const teleport: Motion = (random, _, axis) => WORLD_SIZE[axis] * random.range(-0.5, 0.5);

/** One frame's moves, in random order. `next` rewrites the arrays, and moves the scene to match. */
export interface Changes {
  readonly ids: Uint32Array<ArrayBuffer>;
  readonly matrices: Float32Array<ArrayBuffer>;
  next(): void;
}

/** One instance in each run of `oneIn` moves: another each frame, or with `same` always that one. */
export function changesOf(scene: Scene, motion: Motion, oneIn: number, same = false): Changes {
  const random = createRandom(3);
  const ids = new Uint32Array(Math.ceil(scene.count / oneIn));
  const matrices = new Float32Array(16 * ids.length);
  const choose = (): void => {
    for (let run = 0; run < ids.length; run++)
      ids[run] = run * oneIn + random.index(Math.min(oneIn, scene.count - run * oneIn));
    shuffle(random, ids);
  };
  choose();
  return {
    ids,
    matrices,
    next() {
      if (!same) choose();
      ids.forEach((id, index) => {
        for (let axis = 0, at = 16 * id + 12; axis < 3; axis++, at++)
          scene.matrices[at] = motion(random, scene.matrices[at], axis);
        for (let at = 0; at < 16; at++) matrices[16 * index + at] = scene.matrices[16 * id + at];
      });
    },
  };
}

export function copyOf(scene: Scene): Scene {
  return { ...scene, matrices: scene.matrices.slice() };
}
