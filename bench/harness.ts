import type { Scene } from './scene.js';

/** A ratio to the baseline. `plus` allows so many milliseconds more. */
export type Target =
  { readonly speedup: number } | { readonly within: number; readonly plus?: number };

/** One way to do a job. */
export interface Contender<Output = unknown> {
  readonly name: string;
  /** The timed work. In a round, every contender gets the same `frame`. */
  run(frame: number): Output | Promise<Output>;
  /** Waits for what a run leaves in flight. Not timed. */
  settle?(): Promise<unknown>;
  /** Throws if the output is wrong. Not timed; follows the first and the last run. */
  check(output: Output, frame: number): void | Promise<void>;
  readonly target?: Target;
}

/** Starts timing a run, and gives the function that ends it with the milliseconds. */
export type Clock = () => () => number | Promise<number>;

const wallClock: Clock = () => {
  const start = performance.now();
  return () => performance.now() - start;
};

export interface Comparison {
  /** Follows the title of its case. */
  readonly detail: string;
  /** The first is the baseline. */
  readonly contenders: readonly Contender[];
  /** How many times a run does the job. Times are given for one. Default 1. */
  readonly repeats?: number;
  /** Default: the time until `run` is done. */
  readonly clock?: Clock;
  /** In place of the usual numbers of rounds. */
  readonly rounds?: number;
  readonly warmUp?: number;
  /** Starts each round. Not timed. */
  prepare?(frame: number): void | Promise<void>;
}

/** What a case is given. */
export interface Bench {
  readonly device: GPUDevice;
  /** It validates calls and runs nothing, and so shows the main thread's time alone. */
  readonly nullDevice: GPUDevice;
  readonly gpuClock: Clock;
  /** For targets that are set on one kind of adapter only. */
  readonly isSoftware: boolean;
  /** The large scene. Cases share it, so they leave it as it is. */
  readonly scene: Scene;
  /** Measures the contenders and prints their table. */
  compare(comparison: Comparison): Promise<Timing[]>;
  print(detail: string, body: string): void;
}

/** What a browser can give too, for the demo's benchmark page. */
export type PortableBench = Omit<Bench, 'nullDevice' | 'print'>;

export interface Case<Given = Bench> {
  readonly title: string;
  /** Has scenes of its own, so it runs once rather than at each size. */
  readonly fixedSize?: boolean;
  /** The null device's limits apply to it, which may be lower. */
  readonly onNullDevice?: boolean;
  readonly run: (bench: Given) => Promise<void>;
}

export interface Suite {
  /** The sizes of the large scene. */
  readonly counts: readonly number[];
  readonly cases: readonly Case[];
}

/** Rounds go on past `least` until `most`, or until they have taken `milliseconds`. */
export interface Rounds {
  readonly warmUp: number;
  readonly least: number;
  readonly most: number;
  readonly milliseconds: number;
}

export function exactRounds(count: number, warmUp: number): Rounds {
  return { warmUp, least: count, most: count, milliseconds: 0 };
}

/** Milliseconds. */
export interface Timing {
  readonly median: number;
  readonly mean: number;
  readonly fastest: number;
  readonly slowest: number;
  readonly rounds: number;
  /** Of each round, in order. */
  readonly times: readonly number[];
}

export function medianOf(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

export const meanOf = (values: readonly number[]): number =>
  values.reduce((sum, value) => sum + value) / values.length;

/** Contenders take turns, in an order that rotates, so that drift falls on all of them alike. */
export async function measure(
  comparison: Omit<Comparison, 'detail'>,
  { warmUp, least, most, milliseconds }: Rounds,
): Promise<Timing[]> {
  const { contenders, repeats = 1, clock = wallClock } = comparison;
  const samples = contenders.map((): number[] => []);
  let deadline = Infinity;
  for (let frame = 0, isLast = false; !isLast; frame++) {
    const round = frame - warmUp + 1;
    if (round === 1) deadline = performance.now() + milliseconds;
    isLast = round >= most || (round >= least && performance.now() >= deadline);
    await comparison.prepare?.(frame);
    for (let turn = 0; turn < contenders.length; turn++) {
      const index = (frame + turn) % contenders.length;
      const stop = clock();
      const running = contenders[index].run(frame);
      const output = running instanceof Promise ? await running : running;
      const time = await stop();
      if (round >= 1) samples[index].push(time / repeats);
      await contenders[index].settle?.();
      if (frame === 0 || isLast) await contenders[index].check(output, frame);
    }
  }
  return samples.map((times) => {
    const sorted = times.toSorted((a, b) => a - b);
    const rounds = sorted.length;
    const median = medianOf(times);
    const mean = meanOf(times);
    return { median, mean, fastest: sorted[0], slowest: sorted[rounds - 1], rounds, times };
  });
}

export const formatCount = (count: number): string => count.toLocaleString('en');
export const formatShare = (share: number): string => `${Number((100 * share).toFixed(1))}%`;
export const formatTime = (time: number): string => time.toFixed(time < 1 ? 3 : 2);

export const verdict = (goal: string, met: boolean): string => `${goal}: ${met ? 'met' : 'MISSED'}`;

function judge({ target }: Contender, time: number, baseline: number): string {
  if (!target) return '';
  if ('speedup' in target) {
    const goal = target.speedup === 1 ? 'faster' : `${target.speedup}x faster`;
    return verdict(goal, baseline / time >= target.speedup);
  }
  const { within, plus = 0 } = target;
  const ratio = within === 1 ? 'no slower' : `within ${within}x`;
  const goal = plus > 0 ? `${ratio} plus ${plus} ms` : ratio;
  return verdict(goal, time <= within * baseline + plus);
}

export function markdownTable(header: readonly string[], rows: readonly string[][]): string {
  const lines = [header, header.map(() => '---'), ...rows];
  return lines.map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

export function report(
  contenders: readonly Contender[],
  timings: readonly Omit<Timing, 'times'>[],
): string {
  const rows = contenders.map((contender, index) => {
    const { median, mean, fastest, slowest, rounds } = timings[index];
    const range = `${formatTime(fastest)} to ${formatTime(slowest)}`;
    const cells = [contender.name, formatTime(median), formatTime(mean), range, String(rounds)];
    if (index === 0) return [...cells, contenders.length > 1 ? 'baseline' : 'no baseline fits', ''];
    const speedup = timings[0].median / median;
    const ratio =
      speedup >= 1 ? `${speedup.toFixed(2)}x faster` : `${(1 / speedup).toFixed(2)}x slower`;
    return [...cells, ratio, judge(contender, median, timings[0].median)];
  });
  return markdownTable(
    ['Method', 'Median ms', 'Mean ms', 'Range ms', 'Rounds', 'Ratio', 'Target'],
    rows,
  );
}

export function submit(device: GPUDevice, record: (encoder: GPUCommandEncoder) => void): void {
  const encoder = device.createCommandEncoder();
  record(encoder);
  device.queue.submit([encoder.finish()]);
}

/** Records work, submits it, and waits for the GPU to finish. */
export async function submitAndWait(
  device: GPUDevice,
  record: (encoder: GPUCommandEncoder) => void,
): Promise<void> {
  submit(device, record);
  await device.queue.onSubmittedWorkDone();
}
