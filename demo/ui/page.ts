// Fills the cards that the pages have in common.
import { PALETTE } from '../palette.js';
import type { Settings } from '../settings.js';
import { create, element } from './dom.js';

export type LegendRow = readonly [color: keyof typeof PALETTE, label: string];

export function showLegend(rows: readonly LegendRow[]): void {
  element('legend').replaceChildren(
    ...rows.map(([name, label]) => {
      const swatch = create('i');
      swatch.style.background = PALETTE[name];
      return create('li', {}, swatch, label);
    }),
  );
}

export const KEY_HINTS = ['W A S D to move', 'Q E down and up', 'Shift for speed'];

/** `mouseHints` are left out on a touch screen. `tapHint` ends a hint that starts with "tap" or "click". */
export function showHelp(
  controls: Settings['controls'],
  mouseHints: readonly string[],
  tapHint?: string,
): void {
  const isTouch = matchMedia('(pointer: coarse)').matches;
  const turn = controls === 'orbit' ? 'orbit' : 'look';
  const dolly = controls === 'orbit' ? 'zoom' : 'fly';
  const hints = isTouch
    ? [`Drag to ${turn}`, `pinch to ${dolly}`, 'two fingers to pan']
    : [`Drag to ${turn}`, `scroll to ${dolly}`, ...mouseHints];
  if (tapHint) hints.push(`${isTouch ? 'tap' : 'click'} ${tapHint}`);
  element('help').textContent = hints.join(' · ');
}

export function countText(value?: number): string {
  return value?.toLocaleString('en') ?? '–';
}

const brief = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });

export function briefCountText(value?: number): string {
  return value === undefined ? '–' : brief.format(value);
}

export function timeText(milliseconds?: number): string {
  if (milliseconds === undefined) return '–';
  return `${milliseconds.toFixed(milliseconds < 10 ? 2 : 0)} ms`;
}

export function showHeadline(drawn: number, total: number): void {
  for (const [id, value] of Object.entries({ drawn, total })) {
    element(id).dataset.value = String(value);
    element(id).textContent = countText(value);
  }
}

export function showDetails(rows: Record<string, string>): void {
  element('details').replaceChildren(
    ...Object.entries(rows).map(([name, value]) =>
      create('div', {}, create('dt', {}, name), create('dd', {}, value)),
    ),
  );
}

/** Shows a line under the counts, in place of any verdict. */
export function showNote(note: string, result?: 'pass' | 'fail'): void {
  const line = element('verdict');
  line.textContent = note;
  delete line.dataset.old;
  if (result) line.dataset.result = result;
  else delete line.dataset.result;
}
