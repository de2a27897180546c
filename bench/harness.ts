/** One way to do a job. */
export interface Contender<Output = unknown> {
  readonly name: string;
  /** The timed work. In a round, every contender gets the same `frame`. */
  run(frame: number): Output | Promise<Output>;
  /** Throws if the output is wrong. Not timed; follows the first and the last run. */
  check(output: Output, frame: number): void | Promise<void>;
  /** For its ratio to the baseline. */
  readonly target?: { readonly speedup: number } | { readonly within: number };
}

export interface Comparison {
  readonly title: string;
  /** The first is the baseline. */
  readonly contenders: readonly Contender[];
  /** How many times a run does the job. Times are given for one. Default 1. */
  readonly repeats?: number;
}

/** What a suite is given. */
export interface Bench {
  readonly device: GPUDevice;
  /** How many instances the large scenes have. */
  readonly count: number;
  /** Measures the contenders and prints their table. */
  compare(comparison: Comparison): Promise<void>;
}

/** Milliseconds. */
export interface Timing {
  readonly median: number;
  readonly fastest: number;
  readonly slowest: number;
}

const WARM_UP_ROUNDS = 3;

/** Contenders take turns, in an order that rotates, so that drift falls on all of them alike. */
export async function measure(
  contenders: readonly Contender[],
  rounds: number,
  repeats = 1,
): Promise<Timing[]> {
  const samples = contenders.map((): number[] => []);
  const lastFrame = WARM_UP_ROUNDS + rounds - 1;
  for (let frame = 0; frame <= lastFrame; frame++) {
    for (let turn = 0; turn < contenders.length; turn++) {
      const index = (frame + turn) % contenders.length;
      const start = performance.now();
      const output = await contenders[index].run(frame);
      if (frame >= WARM_UP_ROUNDS) samples[index].push((performance.now() - start) / repeats);
      if (frame === 0 || frame === lastFrame) await contenders[index].check(output, frame);
    }
  }
  return samples.map((times) => {
    const sorted = times.toSorted((a, b) => a - b);
    const median = (sorted[(rounds - 1) >> 1] + sorted[rounds >> 1]) / 2;
    return { median, fastest: sorted[0], slowest: sorted[rounds - 1] };
  });
}

function verdict({ target }: Contender, speedup: number): string {
  if (!target) return '';
  const [goal, met] =
    'speedup' in target
      ? [`${target.speedup}x faster`, speedup >= target.speedup]
      : [`within ${target.within}x`, 1 / speedup <= target.within];
  return `${goal}: ${met ? 'met' : 'MISSED'}`;
}

/** The results as a Markdown table. */
export function report({ title, contenders }: Comparison, timings: readonly Timing[]): string {
  const rows = contenders.map((contender, index) => {
    const { median, fastest, slowest } = timings[index];
    const speedup = timings[0].median / median;
    const ratio =
      speedup >= 1 ? `${speedup.toFixed(2)}x faster` : `${(1 / speedup).toFixed(2)}x slower`;
    return [
      contender.name,
      median.toFixed(2),
      `${fastest.toFixed(2)} to ${slowest.toFixed(2)}`,
      index === 0 ? 'baseline' : ratio,
      verdict(contender, speedup),
    ];
  });
  const header = ['Method', 'Median ms', 'Range ms', 'Ratio', 'Target'];
  const table = [header, ['---', '---:', '---:', '---', '---'], ...rows];
  return [`### ${title}`, '', ...table.map((cells) => `| ${cells.join(' | ')} |`), ''].join('\n');
}

/** Records work, submits it, and waits for the GPU to finish. */
export async function submitAndWait(
  device: GPUDevice,
  record: (encoder: GPUCommandEncoder) => void,
): Promise<void> {
  const encoder = device.createCommandEncoder();
  record(encoder);
  device.queue.submit([encoder.finish()]);
  await device.queue.onSubmittedWorkDone();
}
