// Measures of detail that ask the library nothing.

import { DrawMeter } from '../../demo/viewer/draw-meter.js';

const STEPS = 24;

/** The share of pixels for which neither the same pixel of `expected` nor a neighbour is within 24 steps. */
export function wrongShare(actual: Uint8Array, expected: Uint8Array, width: number): number {
  const isNear = (at: number, other: number): boolean =>
    [0, 1, 2].every(
      (channel) => Math.abs(actual[at + channel] - expected[other + channel]) <= STEPS,
    );
  const around = [0, -1, 1].flatMap((y) => [0, -1, 1].map((x) => 4 * (y * width + x)));
  let wrong = 0;
  for (let at = 0; at < actual.length; at += 4)
    if (!around.some((step) => isNear(at, at + step))) wrong++;
  return wrong / (actual.length / 4);
}

export function watchTriangles(device: GPUDevice): (draw: () => unknown) => Promise<number> {
  const meter = new DrawMeter(device);
  return async (draw) => (await meter.count(draw)).triangles;
}
