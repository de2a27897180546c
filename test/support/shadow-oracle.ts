// Which points can shade a camera's view, from the geometry of the camera and the light, apart from src.
import { anyCamera, lensOf, planesOf, type TestCamera } from './cameras.js';
import { dot, sub } from './meshlet-oracle.js';
import type { Random } from './random.js';

export interface Shadow {
  readonly light: TestCamera;
  readonly camera: TestCamera;
  readonly texels: number;
  readonly margin: number;
  /** Of the receivers: min, then max. */
  readonly bounds?: readonly number[];
}

/** How deep points are drawn from a frustum that goes on farther. */
const DEEPEST = 300;

const mix = (low: number, high: number, share: number) => low + (high - low) * share;
/** Mostly 0 or 1, since the extremes decide. */
const anyShare = (random: Random) => [0, 1, random.range(0, 1)][random.index(3)];

/** From a place in the window, and a depth. */
function toWorld({ eye, axes, orthographic }: TestCamera, [u, v, depth]: number[]) {
  const scale = orthographic ? 1 : depth;
  return eye.map((at, i) => at + (u * axes[i] + v * axes[3 + i]) * scale - depth * axes[6 + i]);
}

function toWindow({ eye, axes, orthographic }: TestCamera, point: number[]) {
  const [x, y, z] = [0, 3, 6].map((row) => dot(axes.slice(row), sub(point, eye)));
  return orthographic ? [x, y, -z] : [x / -z, y / -z, -z];
}

function pointIn(from: TestCamera, share: () => number) {
  const [left, right, bottom, top] = from.window;
  const depth = mix(from.near, Math.min(from.far, DEEPEST), share());
  return toWorld(from, [mix(left, right, share()), mix(bottom, top, share()), depth]);
}

export const pointAnywhereIn = (random: Random, from: TestCamera) =>
  pointIn(from, () => random.range(0.01, 0.99));

export function anyUnit(random: Random) {
  const direction = [0, 1, 2].map(() => random.range(-1, 1));
  return direction.map((part) => part / Math.hypot(...direction));
}

/** Any light and camera. Some are parallel, and some lights lie in the frustum, on it, or at its apex. */
export function anyShadow(random: Random, around = [0, 0, 0]): Shadow {
  const seen = anyCamera(random, around);
  const far = !seen.orthographic && random.index(6) === 0 ? 1e7 : seen.far;
  const camera = { ...seen, far };
  const orthographic = random.index(2) === 0;
  const free = anyCamera(random, around);
  const quarterTurn = [...camera.axes.slice(3), ...camera.axes.slice(0, 3)];
  const onFrustum = pointIn({ ...camera, far: 60 }, () => anyShare(random));
  const light: TestCamera = {
    eye: [free.eye, free.eye, camera.eye, onFrustum][random.index(4)],
    axes: [free.axes, free.axes, camera.axes, quarterTurn][random.index(4)],
    window: [-1, 1, -1, 1].map((side) => side * random.range(0.6, 2) * (orthographic ? 120 : 1)),
    near: orthographic ? random.range(-200, 5) : random.range(0.1, 3),
    far: !orthographic && random.index(3) === 0 ? Infinity : random.range(100, 300),
    orthographic,
    depth: free.depth,
    viewport: { width: 2 ** (6 + random.index(6)), height: 2 ** (6 + random.index(6)) },
  };
  return { light, camera, texels: random.index(3) * 1.5, margin: random.index(2) * 2 };
}

/** The light's part of a `CullRequest`, with its receivers. */
export function shadowRequest({ light, camera, texels, margin }: Shadow) {
  const { viewMatrix, projectionMatrix, depth } = lensOf(camera);
  return { ...lensOf(light), receivers: { viewMatrix, projectionMatrix, depth, texels, margin } };
}

/** Points of the map that some receiver's look-up compares itself with, and finds nearer the light. */
export function shadingPoints(random: Random, shadow: Shadow, tries: number) {
  const { light, camera, texels, margin, bounds } = shadow;
  const [left, right, bottom, top] = light.window;
  // A bilinear tap reads the centres of texels up to one away.
  const stray = (size: number) => mix(-1, 1, anyShare(random)) * (texels + 1) * size;
  const points: number[][] = [];
  for (let i = 0; i < tries; i++) {
    const bias = anyUnit(random);
    const receiver = pointIn(camera, () => (bounds ? random.range(0, 1) : anyShare(random)));
    if (bounds && receiver.some((at, axis) => at < bounds[axis] || at > bounds[3 + axis])) continue;
    const [u, v, depth] = toWindow(
      light,
      receiver.map((at, axis) => at + margin * bias[axis]),
    );
    const x = u + stray((right - left) / light.viewport.width);
    const y = v + stray((top - bottom) / light.viewport.height);
    if (depth < light.near || x < left || x > right || y < bottom || y > top) continue;
    points.push(
      toWorld(light, [x, y, mix(light.near, Math.min(depth, light.far), anyShare(random))]),
    );
  }
  return points;
}

/** Whether the point's shadow passes the camera's frustum, with each plane moved out by `gap`. */
export function missesBy({ light, camera }: Shadow, point: number[], gap: number) {
  const away = light.orthographic ? sub([0, 0, 0], light.axes.slice(6)) : sub(point, light.eye);
  let enters = 0;
  let leaves = 1e12;
  for (const { normal, reach } of planesOf(camera)) {
    const height = dot(normal, sub(point, camera.eye)) + reach + gap * Math.hypot(...normal);
    const rate = dot(normal, away);
    if (rate === 0 && height < 0) return true;
    if (rate > 0) enters = Math.max(enters, -height / rate);
    if (rate < 0) leaves = Math.min(leaves, -height / rate);
  }
  return enters > leaves;
}
