// No two boxes meet, so no depths tie and the image does not depend on the order of drawing.

import { mat4 } from 'webgpu-cull';
import type { Mat4 } from 'webgpu-cull';
import { createRandom } from '../../test/support/random.js';

/** Boxes, and a camera that moves among them. */
export interface Tour {
  readonly matrices: Float32Array;
  viewMatrixAt(frame: number): Mat4;
}

type Triple = readonly [number, number, number];

export function boxMatrix([x, y, z]: Triple, [ex, ey, ez]: Triple): number[] {
  return [ex, 0, 0, 0, 0, ey, 0, 0, 0, 0, ez, 0, x, y, z, 1];
}

const BLOCKS_ACROSS = 40;
const BLOCK_PITCH = 60;
const WINDOW_COLUMNS = 6;
const WINDOW_ROWS = 4;
const PROPS_A_SIDE = 15;
const KERB = 25;
const GAP = 0.05;

/** A grid of straight streets. Each block is a building, its windows, and props on its pavement. */
export function createCity(): Tour {
  const random = createRandom(1);
  const half = (BLOCKS_ACROSS * BLOCK_PITCH) / 2;
  const boxes = [boxMatrix([0, -1 - GAP, 0], [half, 1, half])];
  for (let block = 0; block < BLOCKS_ACROSS ** 2; block++) {
    const x = ((block % BLOCKS_ACROSS) + 0.5) * BLOCK_PITCH - half;
    const z = (Math.floor(block / BLOCKS_ACROSS) + 0.5) * BLOCK_PITCH - half;
    const wall = random.range(19, 23);
    const height = random.range(15, 60);
    boxes.push(boxMatrix([x, height / 2, z], [wall, height / 2, wall]));
    for (const sign of [-1, 1]) {
      // Adds to a side that faces along z, and to one that faces along x.
      const add = ([along, y, out]: Triple, [wide, tall, deep]: Triple): void => {
        boxes.push(boxMatrix([x + along, y, z + sign * out], [wide, tall, deep]));
        boxes.push(boxMatrix([x + sign * out, y, z + along], [deep, tall, wide]));
      };
      for (let row = 1; row <= WINDOW_ROWS; row++) {
        const y = (height * row) / (WINDOW_ROWS + 1);
        for (let column = 0; column < WINDOW_COLUMNS; column++)
          add([(column - (WINDOW_COLUMNS - 1) / 2) * 6, y, wall + 0.2 + GAP], [1.2, 1, 0.2]);
      }
      for (let prop = 0; prop < PROPS_A_SIDE; prop++) {
        const wide = random.range(0.1, 1);
        const tall = random.range(0.3, 1.5);
        add([(prop - (PROPS_A_SIDE - 1) / 2) * 3, tall, KERB], [wide, tall, 0.3]);
      }
    }
  }
  return {
    matrices: new Float32Array(boxes.flat()),
    // Drives down the middle street, 1.7 up, looking from side to side.
    viewMatrixAt(frame) {
      const eye = { x: 1.5, y: 1.7, z: 400 - 0.5 * frame };
      const turn = 0.7 * Math.sin(frame / 30);
      const target = { x: eye.x + Math.sin(turn), y: 1.75, z: eye.z - Math.cos(turn) };
      return mat4.lookAt(eye, target, { x: 0, y: 1, z: 0 });
    },
  };
}

const TILES_ACROSS = 500;

/** Tiles seen from above, with gaps between them: none hides another. */
export function createOpenField(): Tour {
  const random = createRandom(2);
  const matrices = new Float32Array(TILES_ACROSS ** 2 * 16);
  for (let id = 0; id < TILES_ACROSS ** 2; id++) {
    const x = (id % TILES_ACROSS) - TILES_ACROSS / 2;
    const z = Math.floor(id / TILES_ACROSS) - TILES_ACROSS / 2;
    matrices.set(boxMatrix([x, 0, z], [0.3, random.range(0.05, 0.15), 0.3]), id * 16);
  }
  return {
    matrices,
    viewMatrixAt(frame) {
      const eye = { x: 0.2 * frame, y: 100, z: 0.1 * frame };
      return mat4.lookAt(eye, { ...eye, y: 0 }, { x: 0, y: 0, z: -1 });
    },
  };
}
