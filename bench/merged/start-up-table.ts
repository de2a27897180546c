import { formatTime, markdownTable, medianOf, verdict } from '../harness.js';
import type { StartUp } from './start-up-sample.js';

const MOST_UNTIL_READY = 2000;
const MOST_HELD = 8;

export const activityOf = (isRendering: boolean): string => (isRendering ? 'Rendering' : 'Idle');

function rowsOf(name: string, samples: readonly StartUp[]): string[][] {
  function row(figure: string, read: (sample: StartUp) => number, most?: number): string[] {
    const times = samples.map(read);
    const median = medianOf(times);
    const range = `${formatTime(Math.min(...times))} to ${formatTime(Math.max(...times))}`;
    const judged = most ? verdict(`${most} ms`, median <= most) : '';
    return [name, figure, formatTime(median), range, String(times.length), judged];
  }
  const rows = [
    row('Until `ready()`', ({ ready }) => ready, MOST_UNTIL_READY),
    row('Longest task between frames', ({ longestTask }) => longestTask, MOST_HELD),
  ];
  if (samples[0].stockFrame === undefined) return rows;
  return [
    ...rows,
    row('A frame of three.js alone', ({ stockFrame }) => stockFrame!),
    row('Slowest frame, beyond that', (one) => one.slowestFrame! - one.stockFrame!, MOST_HELD),
  ];
}

/** Gathers samples under the name of their conditions. */
export class StartUpTable {
  readonly #samples = new Map<string, StartUp[]>();

  add(name: string, sample: StartUp): void {
    this.#samples.set(name, [...(this.#samples.get(name) ?? []), sample]);
  }

  toString(): string {
    const rows = [...this.#samples].flatMap(([name, samples]) => rowsOf(name, samples));
    return markdownTable(['Start', 'Figure', 'Median ms', 'Range ms', 'Rounds', 'Target'], rows);
  }
}
