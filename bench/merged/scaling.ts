// Ten times the meshes must cost about ten times as much.

import { type Case, markdownTable, verdict } from '../harness.js';
import { contenderOf, drawFrame, openSide, type Side, startFrame } from '../three/side.js';
import { formatMegabytes, meterLibrary } from './gpu-meter.js';
import { culledWay } from './ways.js';
import { describeWorld, HOUSES, townWorld } from './worlds.js';

const MOST_GROWTH = 12;

interface Sized {
  readonly side: Side;
  readonly name: string;
  readonly bytes: number;
}

async function openSized(device: GPUDevice, houses: number): Promise<Sized> {
  const meter = meterLibrary(device);
  const way = culledWay(() => townWorld(houses));
  const side = await openSide(device, way);
  await drawFrame(side, 0);
  meter.stop();
  return { side, name: describeWorld(side), bytes: meter.liveBytes() };
}

export const scalingCase: Case = {
  title: 'Node, ten times the meshes',
  async run(bench) {
    const few = await openSized(bench.nullDevice, HOUSES);
    const many = await openSized(bench.nullDevice, 10 * HOUSES);
    const sides = [few.side, many.side];
    await bench.compare({
      detail: 'main thread with cullScene, on the null back end',
      warmUp: 10,
      contenders: [
        { ...contenderOf(few.side), name: few.name },
        { ...contenderOf(many.side), name: many.name, target: { within: MOST_GROWTH } },
      ],
      prepare: (frame) => startFrame(sides, frame),
    });
    const growth = many.bytes / few.bytes;
    const judged = verdict(`within ${MOST_GROWTH}x`, growth <= MOST_GROWTH);
    const rows = [
      [few.name, formatMegabytes(few.bytes), 'baseline', ''],
      [many.name, formatMegabytes(many.bytes), `${growth.toFixed(2)}x`, judged],
    ];
    bench.print('GPU memory', markdownTable(['Scene', 'Added MB', 'Ratio', 'Target'], rows));
    for (const side of sides) await side.dispose();
  },
};
