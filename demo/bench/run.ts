// Runs cases of `npm run bench` in a page.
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
const HARDWARE_ROUNDS = { warmUp: 5, least: 21, most: 2000, milliseconds: 2000 };
const SOFTWARE_ROUNDS = exactRounds(7, 1);
const GROUPS = 7;
/** A browser may take 100 ms to say that the GPU is done. */
const FRAMES_A_WAIT = 16;

/** Milliseconds of one frame. */
export interface Result {
  readonly title: string;
  readonly detail: string;
  /** How many frames were timed. */
  readonly frames: { readonly mainThread: number; readonly gpu: number };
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

/** Makes what runs every case once. It rejects if an output is wrong. */
export function createRunner(gpu: Gpu): (count: number, listener: Listener) => Promise<void> {
  const { device, isSoftware } = gpu;
  const rounds = isSoftware ? SOFTWARE_ROUNDS : HARDWARE_ROUNDS;
  const deviceClock = hasTimestamps(gpu) ? gpuClock(device) : untilDone(device);

  async function time(comparison: Comparison, signal: AbortSignal): Promise<Omit<Result, 'title'>> {
    const { contenders, detail } = comparison;
    const prepare = (frame: number): void | Promise<void> => {
      signal.throwIfAborted();
      return comparison.prepare?.(frame);
    };
    // Frames that upload must wait, or their data would pile up.
    const hurried = comparison.prepare ? contenders : contenders.map(seldomWaiting);
    const mainThread = await measure({ contenders: hurried, prepare }, rounds);
    const onGpu = await measure({ contenders, prepare, clock: deviceClock }, rounds);
    return {
      detail,
      frames: { mainThread: mainThread[0].rounds, gpu: onGpu[0].rounds },
      rows: contenders.map(({ name }, at) => ({
        name,
        mainThread: medianOfMeans(mainThread[at]),
        gpu: medianOfMeans(onGpu[at]),
      })),
    };
  }

  return async (count, listener) => {
    const scene = createScene(count);
    for (const [index, [title, benchCase]] of CASES.entries()) {
      listener.signal.throwIfAborted();
      listener.onProgress(title, index / CASES.length);
      // A failure waits for the end of its case, which frees its buffers there.
      const failures: unknown[] = [];
      async function compare(comparison: Comparison): Promise<Timing[]> {
        if (failures.length === 0)
          await time(comparison, listener.signal).then(
            (result) => listener.onResult({ title, ...result }),
            (error) => failures.push(error),
          );
        return [];
      }
      await benchCase
        .run({ device, gpuClock: deviceClock, isSoftware, scene, compare })
        .catch((error) => failures.push(error));
      if (failures.length > 0) throw failures[0];
    }
  };
}
