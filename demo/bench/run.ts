// Runs cases of `npm run bench` in a browser.
import { allMoving, someMovingCases } from '../../bench/culler/moving.js';
import { staticScene, threeLods } from '../../bench/culler/static.js';
import { gpuClock } from '../../bench/gpu-clock.js';
import {
  type Clock,
  type Comparison,
  type Contender,
  exactRounds,
  meanOf,
  measure,
  medianOf,
  type Rounds,
  type Timing,
} from '../../bench/harness.js';
import { createScene } from '../../bench/scene.js';
import type { Gpu } from '../gpu.js';
import type { Measure, Result, Update } from './results.js';

const [, onePercent, tenPercent] = someMovingCases;
const CASES = Object.entries({
  'Nothing moves': staticScene,
  'Three LODs': threeLods,
  '1% move': onePercent,
  '10% move': tenPercent,
  'All move, on the GPU': allMoving,
});
const HARDWARE_ROUNDS = { warmUp: 5, least: 21, most: 2000, milliseconds: 2000 };
const SOFTWARE_ROUNDS = {
  // A frame's calls take about one tick of the browser's clock, so their mean needs many frames.
  cpu: { warmUp: 1, least: 7, most: 49, milliseconds: 1000 },
  gpu: exactRounds(7, 1),
};
const GROUPS = 7;
/** A browser may take 100 ms to say that the GPU is done. */
const FRAMES_A_WAIT = 16;

function untilDone(device: GPUDevice): Clock {
  return () => {
    const start = performance.now();
    return () => device.queue.onSubmittedWorkDone().then(() => performance.now() - start);
  };
}

/** Browsers round their clocks to more than a frame may take. A mean sees through that, and a median past a pause. */
function medianOfMeans({ times }: Timing): number {
  const edge = (group: number): number => Math.round((group * times.length) / GROUPS);
  return medianOf(
    Array.from({ length: GROUPS }, (_, group) => meanOf(times.slice(edge(group), edge(group + 1)))),
  );
}

function seldomWaiting(contender: Contender): Contender {
  let frames = 0;
  return {
    ...contender,
    settle: async () => frames++ % FRAMES_A_WAIT === 0 && contender.settle?.(),
  };
}

async function time(
  comparison: Comparison,
  clock: Clock,
  rounds: Record<Measure, Rounds>,
): Promise<Omit<Result, 'title'>> {
  const { contenders, detail } = comparison;
  const prepare = (frame: number): void | Promise<void> => comparison.prepare?.(frame);
  // Frames that upload must wait, or their data would pile up.
  const hurried = comparison.prepare ? contenders : contenders.map(seldomWaiting);
  const onCpu = await measure({ contenders: hurried, prepare }, rounds.cpu);
  const onGpu = await measure({ contenders, prepare, clock }, rounds.gpu);
  return {
    detail,
    frames: { cpu: onCpu[0].rounds, gpu: onGpu[0].rounds },
    rows: contenders.map(({ name }, at) => ({
      name,
      cpu: medianOfMeans(onCpu[at]),
      gpu: medianOfMeans(onGpu[at]),
    })),
  };
}

/** Runs every case once. It rejects if a checked output is wrong. */
export async function runCases(
  gpu: Gpu,
  count: number,
  onUpdate: (update: Update) => void,
): Promise<void> {
  const { device, isSoftware } = gpu;
  const rounds = isSoftware ? SOFTWARE_ROUNDS : { cpu: HARDWARE_ROUNDS, gpu: HARDWARE_ROUNDS };
  const clock = gpu.hasTimestamps ? gpuClock(device) : untilDone(device);
  const scene = createScene(count);
  for (const [index, [title, benchCase]] of CASES.entries()) {
    onUpdate({ kind: 'progress', title, share: index / CASES.length });
    async function compare(comparison: Comparison): Promise<Timing[]> {
      const result = { title, ...(await time(comparison, clock, rounds)) };
      onUpdate({ kind: 'result', result });
      return [];
    }
    await benchCase.run({ device, gpuClock: clock, isSoftware, scene, compare });
  }
}
