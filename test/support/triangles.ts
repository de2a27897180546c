// Measures of detail that ask the library nothing.

import { afterCall } from './watch-device.js';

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

/** Counts the triangles of a device's passes. Indirect arguments are copied as each pass ends, as later culls reuse them. */
export function watchTriangles(device: GPUDevice): (draw: () => unknown) => Promise<number> {
  const others = new WeakSet<GPURenderPipeline>();
  let counting: { direct: number; copies: GPUBuffer[] } | undefined;

  function copyArguments(encoder: GPUCommandEncoder, draws: [GPUBuffer, number][]): GPUBuffer {
    const usage = GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST;
    const copy = device.createBuffer({ size: 8 * draws.length, usage });
    draws.forEach(([buffer, offset], at) =>
      encoder.copyBufferToBuffer(buffer, offset, copy, 8 * at, 8),
    );
    return copy;
  }

  function watchPass(encoder: GPUCommandEncoder, pass: GPURenderPassEncoder): void {
    const counts = counting!;
    const indirect: [GPUBuffer, number][] = [];
    let isCounted = true;
    afterCall(pass, 'setPipeline', (_, pipeline) => (isCounted = !others.has(pipeline)));
    const countDirect = (corners: number, instances = 1): void => {
      if (isCounted) counts.direct += (corners / 3) * instances;
    };
    afterCall(pass, 'draw', (_, ...args) => countDirect(args[0], args[1]));
    afterCall(pass, 'drawIndexed', (_, ...args) => countDirect(args[0], args[1]));
    for (const name of ['drawIndirect', 'drawIndexedIndirect'] as const)
      afterCall(pass, name, (_, buffer, offset) => isCounted && indirect.push([buffer, offset]));
    afterCall(
      pass,
      'end',
      () => indirect.length > 0 && counts.copies.push(copyArguments(encoder, indirect)),
    );
  }

  afterCall(device, 'createRenderPipeline', (pipeline, { primitive }) => {
    if ((primitive?.topology ?? 'triangle-list') !== 'triangle-list') others.add(pipeline);
  });
  afterCall(device, 'createCommandEncoder', (encoder) => {
    afterCall(encoder, 'beginRenderPass', (pass) => counting && watchPass(encoder, pass));
  });

  return async (draw) => {
    const counts = { direct: 0, copies: [] as GPUBuffer[] };
    counting = counts;
    await draw();
    counting = undefined;
    let total = counts.direct;
    for (const copy of counts.copies) {
      await copy.mapAsync(GPUMapMode.READ);
      const words = new Uint32Array(copy.getMappedRange());
      for (let at = 0; at < words.length; at += 2) total += (words[at] / 3) * words[at + 1];
      copy.destroy();
    }
    return total;
  };
}
