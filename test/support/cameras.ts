// Cameras described by their geometry. Matrices and planes each follow from that, apart from src.
import type { DepthConvention } from 'webgpu-cull';
import { randomRotation, type Random } from './random.js';

export const DEPTHS = ['zero-to-one', 'minus-one-to-one', 'reversed'] as const;

export interface TestCamera {
  readonly eye: readonly number[];
  /** The camera's right, up and backward axes. */
  readonly axes: readonly number[];
  /** Left, right, bottom and top: at a depth of 1, or at any depth if orthographic. */
  readonly window: readonly number[];
  readonly near: number;
  readonly far: number;
  readonly orthographic: boolean;
  readonly depth: DepthConvention;
  readonly viewport: { width: number; height: number };
}

/** By default at the origin, looking down -Z with a 90° field of view, from 1 to 100. */
export function camera(overrides: Partial<TestCamera> = {}): TestCamera {
  return {
    eye: [0, 0, 0],
    axes: [1, 0, 0, 0, 1, 0, 0, 0, 1],
    window: [-1, 1, -1, 1],
    near: 1,
    far: 100,
    orthographic: false,
    depth: 'zero-to-one',
    viewport: { width: 800, height: 500 },
    ...overrides,
  };
}

/** Off-axis, of any kind and depth convention, within 60 units of `around`. */
export function anyCamera(random: Random, around = [0, 0, 0]): TestCamera {
  const orthographic = random.index(4) === 0;
  return camera({
    eye: around.map((middle) => middle + random.range(-60, 60)),
    axes: randomRotation(random),
    window: [-1, 1, -1, 1].map((side) => side * random.range(0.4, 1.5) * (orthographic ? 60 : 1)),
    near: random.range(orthographic ? -30 : 0.1, 15),
    far: !orthographic && random.index(4) === 0 ? Infinity : random.range(80, 250),
    orthographic,
    depth: DEPTHS[random.index(3)],
    viewport: { width: 1000, height: 400 + random.index(400) },
  });
}

export function projectionOf({ window, near, far, orthographic, depth }: TestCamera): number[] {
  const [left, right, bottom, top] = window;
  const x = 2 / (right - left);
  const y = 2 / (top - bottom);
  const midX = (x * (right + left)) / 2;
  const midY = (y * (top + bottom)) / 2;
  const ends = { 'zero-to-one': [0, 1], 'minus-one-to-one': [-1, 1], reversed: [1, 0] };
  const [atNear, atFar] = ends[depth];
  if (orthographic) {
    const slope = (atFar - atNear) / (far - near);
    return [x, 0, 0, 0, 0, y, 0, 0, 0, 0, -slope, 0, -midX, -midY, atNear - slope * near, 1];
  }
  const slope = (atNear - atFar) / (1 / near - 1 / far);
  return [x, 0, 0, 0, 0, y, 0, 0, midX, midY, slope / near - atNear, -1, 0, 0, slope, 0];
}

/** The camera's part of a `CullRequest`. */
export function lensOf(from: TestCamera) {
  const { axes, eye, depth, viewport } = from;
  const back = [0, 3, 6].map((row) => -eye.reduce((sum, at, i) => sum + at * axes[row + i], 0));
  const columns = [0, 1, 2].flatMap((i) => [axes[i], axes[3 + i], axes[6 + i], 0]);
  const viewMatrix = [...columns, ...back, 1];
  return { viewMatrix, projectionMatrix: projectionOf(from), depth, viewport };
}

/** Near first. A point p is inside each if dot(normal, p - eye) + reach >= 0. */
export function planesOf({ axes, window, near, far, orthographic }: TestCamera) {
  const [left, right, bottom, top] = window;
  const side = (x: number, y: number, edge: number) =>
    orthographic ? [x, y, 0, edge] : [x, y, -edge, 0];
  const sides = [side(1, 0, -left), side(-1, 0, right), side(0, 1, -bottom), side(0, -1, top)];
  return [[0, 0, -1, -near], [0, 0, 1, far], ...sides].map(([x, y, z, reach]) => ({
    normal: [0, 1, 2].map((i) => x * axes[i] + y * axes[3 + i] + z * axes[6 + i]),
    reach,
  }));
}
