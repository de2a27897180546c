// The main thread's time for `renderer.render`, on the null back end. That draws nothing, so a small
// town is first drawn on the real adapter, and the pictures compared.

import { type Bench, type Case, formatShare } from '../harness.js';
import { checkPictures } from '../three/pictures.js';
import { contenderOf, drawFrame, openSides, startFrame, type Way } from '../three/side.js';
import { ROWS } from './rows.js';
import { mergedShare, townWays } from './ways.js';
import { describeWorld, FEW_HOUSES, HOUSES } from './worlds.js';

/** A frame of the town runs each loop 10,000 times, so the JIT is soon done. */
const WARM_UP = 10;

/** The first way is the baseline, and the last is with `cullScene`. */
export async function timeWays(
  bench: Bench,
  ways: readonly Way[],
  warmUp = WARM_UP,
): Promise<void> {
  const sides = await openSides(bench.nullDevice, ways);
  const culled = sides.at(-1)!;
  await drawFrame(culled, 0);
  const merged = formatShare(mergedShare(culled.culling!, culled.scene));
  await bench.compare({
    detail: `${describeWorld(culled)}, ${merged} merged, main thread on the null back end`,
    warmUp,
    contenders: sides.map(contenderOf),
    prepare: (frame) => startFrame(sides, frame),
  });
  for (const side of sides) await side.dispose();
}

export const townCases = ROWS.map(({ title, layout, speedup }): Case => ({
  title: `Node, ${title}`,
  async run(bench) {
    await checkPictures(bench.device, townWays(FEW_HOUSES, layout));
    await timeWays(bench, townWays(HOUSES, layout, { speedup }));
  },
}));
