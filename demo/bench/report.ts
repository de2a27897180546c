import { formatTime, markdownTable } from '../../bench/harness.js';
import type { Gpu } from '../gpu.js';
import { create } from '../ui/dom.js';
import { hasTimestamps, type Result } from './run.js';

const MEASURES = ['mainThread', 'gpu'] as const;

const headingsOf = (gpu: Gpu): string[] => [
  'Main thread',
  hasTimestamps(gpu) ? 'GPU' : 'Until the GPU is done',
];

export function describeAdapter({ device, isSoftware }: Gpu): string {
  const { vendor, architecture, device: model, description } = device.adapterInfo;
  const name = [vendor, architecture, model, description].filter(Boolean).join(' ');
  const warning = isSoftware ? ' (software: these are not the figures of a GPU)' : '';
  return `Adapter: ${name || 'not named by this browser'}${warning}`;
}

/** A table whose cells are bars. Each column has its own scale. */
export function chartOf(gpu: Gpu, { title, detail, rows }: Result): HTMLElement {
  const headings = ['Method', ...headingsOf(gpu)].map((text) =>
    create('th', { scope: 'col' }, text),
  );
  const lines = rows.map((row) => {
    const bars = MEASURES.map((measure) => {
      const cell = create('td', {}, `${formatTime(row[measure])} ms`);
      const longest = Math.max(...rows.map((other) => other[measure]));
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
  const columns = headingsOf(gpu).flatMap((text) => [`${text}, ms`, 'Frames timed']);
  const header = ['Case', 'Scene', 'Method', ...columns];
  const lines = results.flatMap(({ title, detail, frames, rows }) =>
    rows.map((row) => [
      title,
      detail,
      row.name,
      ...MEASURES.flatMap((measure) => [formatTime(row[measure]), String(frames[measure])]),
    ]),
  );
  return [
    `- ${describeAdapter(gpu)}`,
    `- Browser: ${navigator.userAgent}`,
    "- Times of one frame: medians of means, from interleaved rounds with outputs checked. 0 is below the browser's clock.",
    '',
    markdownTable(header, lines),
  ].join('\n');
}
