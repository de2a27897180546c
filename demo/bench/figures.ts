// Puts times into words, as ratios to the usual kernel.
import { formatTime } from '../../bench/harness.js';
import type { Measure, Result, Row } from './results.js';

/** Runs differ by more than this from one to the next. */
const LEAST_DIFFERENCE = 1.1;

/** A browser's clock may not tick at all during a frame, which does not make the frame free. */
const isTimed = (milliseconds: number): boolean => Number(formatTime(milliseconds)) > 0;

export function timeWords(milliseconds: number): string {
  return isTimed(milliseconds) ? `${formatTime(milliseconds)} ms` : 'too short to time';
}

/** How many times as fast as the usual kernel a method is, if both could be timed. */
function speedupOf({ rows: [usual] }: Result, row: Row, measure: Measure): number | undefined {
  return isTimed(usual[measure]) && isTimed(row[measure])
    ? usual[measure] / row[measure]
    : undefined;
}

function speedupWords(speedup: number): string {
  const ratio = Math.max(speedup, 1 / speedup);
  if (ratio < LEAST_DIFFERENCE) return 'about the same';
  return `${ratio.toFixed(1)}× ${speedup > 1 ? 'faster' : 'slower'}`;
}

export function ratioWords(result: Result, row: Row, measure: Measure): string {
  if (row === result.rows[0]) return 'baseline';
  const speedup = speedupOf(result, row, measure);
  return speedup === undefined ? 'no ratio' : speedupWords(speedup);
}

function scoreOf(results: readonly Result[], measure: Measure): string {
  const place = `on the ${measure.toUpperCase()}`;
  const speedups = results.flatMap(
    (result) => speedupOf(result, result.rows.at(-1)!, measure) ?? [],
  );
  if (speedups.length === 0) return `no test that could be timed ${place}`;
  const wins = speedups.filter((speedup) => speedup >= LEAST_DIFFERENCE).length;
  const worst = speedupWords(Math.min(...speedups));
  const best = speedupWords(Math.max(...speedups));
  return `${wins} of ${speedups.length} tests ${place} (${worst} to ${best})`;
}

export function conclusionOf(results: readonly Result[]): string {
  return `The culler beat the usual kernel in ${scoreOf(results, 'gpu')}, and in ${scoreOf(results, 'cpu')}.`;
}
