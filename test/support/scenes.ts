import { frustum } from 'webgpu-cull';
import type { Frustum, Vec3 } from 'webgpu-cull';
import { randomRotation } from './random.js';
import type { Random } from './random.js';

export const LAYOUTS = ['min-max', 'center-extents'] as const;
export type Layout = (typeof LAYOUTS)[number];

export const ORIGIN: Vec3 = { x: 0, y: 0, z: 0 };
export const EMPTY_BOX = [Infinity, Infinity, Infinity, -Infinity, -Infinity, -Infinity];

/** Looks down -Z with a 90° field of view, from 1 to 100. */
export function standardCamera(overrides: { position?: Vec3; far?: number } = {}): Frustum {
  return frustum.fromCamera({
    position: ORIGIN,
    forward: { x: 0, y: 0, z: -1 },
    up: { x: 0, y: 1, z: 0 },
    fovY: Math.PI / 2,
    aspect: 1,
    near: 1,
    far: 100,
    ...overrides,
  });
}

/** A camera near `around` that looks any way, and sees part of a scene from `randomBoxes`. */
export function randomCamera(random: Random, around: Vec3 = ORIGIN): Frustum {
  const axes = randomRotation(random);
  const jitter = () => random.range(-20, 20);
  return frustum.fromCamera({
    position: { x: around.x + jitter(), y: around.y + jitter(), z: around.z + jitter() },
    forward: { x: axes[0], y: axes[1], z: axes[2] },
    up: { x: axes[3], y: axes[4], z: axes[5] },
    fovY: random.range(1, 2),
    aspect: random.range(0.8, 2),
    near: random.range(0.1, 5),
    far: random.range(70, 150),
  });
}

/** A cube as min then max. */
export function cube(x: number, y: number, z: number, half: number): number[] {
  return [x - half, y - half, z - half, x + half, y + half, z + half];
}

/** A mat4 that scales, then moves. */
export function placement(x: number, y: number, z: number, scale = 1): number[] {
  return [scale, 0, 0, 0, 0, scale, 0, 0, 0, 0, scale, 0, x, y, z, 1];
}

export interface Scatter {
  readonly layout?: Layout;
  readonly around?: Vec3;
  /** How far from `around` on each axis. Default 100. */
  readonly spread?: number;
}

/** Boxes in f64, some of them flat. */
export function randomBoxes64(random: Random, count: number, scatter: Scatter = {}): Float64Array {
  const { layout = 'min-max', around = ORIGIN, spread = 100 } = scatter;
  const middle = [around.x, around.y, around.z];
  const data = new Float64Array(6 * count);
  for (let box = 0; box < count; box++) {
    for (let axis = 0; axis < 3; axis++) {
      const center = middle[axis] + random.range(-spread, spread);
      const extent = Math.max(0, random.range(-0.2, 5));
      data[6 * box + axis] = layout === 'min-max' ? center - extent : center;
      data[6 * box + axis + 3] = layout === 'min-max' ? center + extent : extent;
    }
  }
  return data;
}

export function randomBoxes(random: Random, count: number, scatter?: Scatter): Float32Array {
  return new Float32Array(randomBoxes64(random, count, scatter));
}

/** Affine matrices in f64 that rotate, scale each axis by itself, shear, mirror and move. */
export function randomMatrices64(
  random: Random,
  count: number,
  scatter: Scatter = {},
): Float64Array {
  const { around = ORIGIN, spread = 100 } = scatter;
  const middle = [around.x, around.y, around.z];
  const data = new Float64Array(16 * count);
  for (let matrix = 0; matrix < count; matrix++) {
    const rotation = randomRotation(random);
    for (let column = 0; column < 3; column++) {
      const scale = random.range(0.3, 1.5) * (random.index(4) === 0 ? -1 : 1);
      for (let row = 0; row < 3; row++) {
        data[16 * matrix + 4 * column + row] =
          scale * rotation[3 * column + row] + random.range(-0.2, 0.2);
      }
      data[16 * matrix + 12 + column] = middle[column] + random.range(-spread, spread);
    }
    data[16 * matrix + 15] = 1;
  }
  return data;
}

export function randomMatrices(random: Random, count: number, scatter?: Scatter): Float32Array {
  return new Float32Array(randomMatrices64(random, count, scatter));
}
