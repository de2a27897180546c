import type { Case, Contender } from '../harness.js';
import { comparePictures } from '../three/pictures.js';
import { contenderOf, IMAGE_SIZE, openSides, type Side, startFrame } from '../three/side.js';
import { culledWay, stockWay } from './ways.js';
import { describeWorld, HOUSES, type TownWorld, townWorld } from './worlds.js';

function untilDrawn(side: Side): Contender {
  return {
    ...contenderOf(side),
    run() {
      side.render();
      return side.finish();
    },
  };
}

export const wholeFrameCase: Case = {
  title: 'Node, whole frame',
  async run(bench) {
    const build = (): TownWorld => townWorld(HOUSES);
    const sides = await openSides(bench.device, [
      stockWay(build),
      culledWay(build, { speedup: 2 }),
    ]);
    await bench.compare({
      detail: `${describeWorld(sides[0])}, ${IMAGE_SIZE}x${IMAGE_SIZE}, until the GPU is done`,
      contenders: sides.map(untilDrawn),
      prepare: (frame) => startFrame(sides, frame),
    });
    await comparePictures(sides);
    for (const side of sides) await side.dispose();
  },
};
