import { markdownTable } from '../../bench/harness.js';
import type { Gpu } from '../gpu.js';
import { create } from '../ui/dom.js';
import { conclusionOf, ratioWords, timeWords } from './figures.js';
import { MEASURES, type Result } from './results.js';

/** What `measure` checks. A check of every frame would take longer than the frames do. */
export const CHECKED =
  'The first and last frame of each measurement matched brute force. The frames between were timed, but not checked.';

const headingsOf = (gpu: Gpu): string[] => [
  'CPU time',
  gpu.hasTimestamps ? 'GPU time' : 'Until the GPU is done',
];

export function describeAdapter({ device, isSoftware }: Gpu): string {
  const { vendor, architecture, device: model, description } = device.adapterInfo;
  const name = [vendor, architecture, model, description].filter(Boolean).join(' ');
  const warning = isSoftware ? ' (software: these are not the figures of a GPU)' : '';
  return `Adapter: ${name || 'not named by this browser'}${warning}`;
}

/** A table whose cells are bars, all on one scale. */
export function chartOf(gpu: Gpu, result: Result): HTMLElement {
  const { title, detail, rows } = result;
  const headings = ['Method', ...headingsOf(gpu)].map((text) =>
    create('th', { scope: 'col' }, text),
  );
  const longest = Math.max(...rows.flatMap((row) => MEASURES.map((measure) => row[measure])));
  const lines = rows.map((row) => {
    const bars = MEASURES.map((measure) => {
      const ratio = create('b', {}, ratioWords(result, row, measure));
      const cell = create('td', {}, ratio, ' ', create('span', {}, timeWords(row[measure])));
      cell.style.setProperty('--share', `${(100 * row[measure]) / (longest || 1)}%`);
      return cell;
    });
    return create('tr', {}, create('th', { scope: 'row' }, row.name), ...bars);
  });
  return create(
    'table',
    {},
    create('caption', {}, `${title}: ${detail}`),
    create('tr', {}, ...headings),
    ...lines,
  );
}

export function markdownOf(gpu: Gpu, results: readonly Result[]): string {
  const columns = headingsOf(gpu).flatMap((text) => [text, 'Ratio', 'Frames timed']);
  const header = ['Case', 'Scene', 'Method', ...columns];
  const lines = results.flatMap((result) =>
    result.rows.map((row) => [
      result.title,
      result.detail,
      row.name,
      ...MEASURES.flatMap((measure) => [
        timeWords(row[measure]),
        ratioWords(result, row, measure),
        String(result.frames[measure]),
      ]),
    ]),
  );
  return [
    `- ${describeAdapter(gpu)}`,
    `- Browser: ${navigator.userAgent}`,
    `- ${conclusionOf(results)}`,
    '- Times are of one frame: medians of means, from interleaved rounds.',
    `- ${CHECKED}`,
    '',
    markdownTable(header, lines),
  ].join('\n');
}
