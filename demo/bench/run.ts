// Runs cases of `npm run bench` in a page.
import { allMoving, someMovingCases } from '../../bench/culler/moving.js';
import { staticScene, threeLods } from '../../bench/culler/static.js';
import { gpuClock } from '../../bench/gpu-clock.js';
import {
  type Clock,
  type Comparison,
  type Contender,
  exactRounds,
  measure,
  type Timing,
} from '../../bench/harness.js';
import { createScene } from '../../bench/scene.js';
import type { Gpu } from '../gpu.js';

const [, onePercent, tenPercent] = someMovingCases;
const CASES = Object.entries({
  'Nothing moves': staticScene,
  'Three LODs': threeLods,
  '1% move': onePercent,
  '10% move': tenPercent,
  'All move, on the GPU': allMoving,
});
/** Browsers round their clocks to as much as a millisecond, so frames are timed in batches of about this long. */
const BATCH_MILLISECONDS = 8;
const HARDWARE = { mostFrames: 128, rounds: exactRounds(21, 3) };
const SOFTWARE = { mostFrames: 2, rounds: exactRounds(5, 1) };

/** Median milliseconds of one frame. */
export interface Result {
  readonly title: string;
  readonly detail: string;
  /** The usual kernel is first, and the culler last. */
  readonly rows: readonly {
    readonly name: string;
    readonly mainThread: number;
    readonly gpu: number;
  }[];
}

export interface Listener {
  readonly signal: AbortSignal;
  onProgress(title: string, share: number): void;
  onResult(result: Result): void;
}

export const hasTimestamps = ({ device }: Gpu): boolean => device.features.has('timestamp-query');

function untilDone(device: GPUDevice): Clock {
  return () => {
    const start = performance.now();
    return () => device.queue.onSubmittedWorkDone().then(() => performance.now() - start);
  };
}

/** These contenders submit their work and return at once. */
function batched(contender: Contender, frames: number): Contender {
  return {
    ...contender,
    run(frame) {
      for (let left = frames; left > 0; left--) contender.run(frame);
    },
  };
}

async function framesABatch({ contenders }: Comparison, mostFrames: number): Promise<number> {
  const unchecked = contenders.map((one) => ({ ...one, check: () => {} }));
  let frames = 1;
  for (; frames < mostFrames; frames *= 2) {
    const timings = await measure(
      { contenders: unchecked.map((one) => batched(one, frames)) },
      exactRounds(3, 1),
    );
    if (timings.some(({ median }) => median >= BATCH_MILLISECONDS)) break;
  }
  return frames;
}

/** Makes what runs every case once. It rejects if an output is wrong. */
export function createRunner(gpu: Gpu): (count: number, listener: Listener) => Promise<void> {
  const { device, isSoftware } = gpu;
  const { mostFrames, rounds } = isSoftware ? SOFTWARE : HARDWARE;
  const deviceClock = hasTimestamps(gpu) ? gpuClock(device) : untilDone(device);

  return async (count, listener) => {
    const scene = createScene(count);
    for (const [index, [title, benchCase]] of CASES.entries()) {
      listener.signal.throwIfAborted();
      listener.onProgress(title, index / CASES.length);
      async function compare(comparison: Comparison): Promise<Timing[]> {
        const repeats = await framesABatch(comparison, mostFrames);
        const contenders = comparison.contenders.map((one) => batched(one, repeats));
        const prepare = (frame: number): void | Promise<void> => {
          listener.signal.throwIfAborted();
          return comparison.prepare?.(frame);
        };
        const mainThread = await measure({ contenders, repeats, prepare }, rounds);
        const onGpu = await measure({ contenders, repeats, prepare, clock: deviceClock }, rounds);
        const rows = contenders.map(({ name }, at) => ({
          name,
          mainThread: mainThread[at].median,
          gpu: onGpu[at].median,
        }));
        listener.onResult({ title, detail: comparison.detail, rows });
        return onGpu;
      }
      await benchCase.run({ device, gpuClock: deviceClock, isSoftware, scene, compare });
    }
  };
}
