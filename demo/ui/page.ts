// Fills the cards that the pages have in common.
import { PALETTE } from '../palette.js';
import type { Settings } from '../settings.js';

export type LegendRow = readonly [color: keyof typeof PALETTE, label: string];

export function element<T extends HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}

function create(tag: string, ...children: (Node | string)[]): HTMLElement {
  const node = document.createElement(tag);
  node.append(...children);
  return node;
}

export function showState(
  state: 'building' | 'running' | 'lost' | 'unsupported' | 'failed',
  message = '',
  progress?: number,
): void {
  document.body.dataset.state = state;
  element('message').textContent = message;
  element('notice').hidden = message === '';
  const bar = element<HTMLProgressElement>('progress');
  bar.hidden = progress === undefined;
  bar.value = progress ?? 0;
}

export function showLegend(rows: readonly LegendRow[]): void {
  element('legend').replaceChildren(
    ...rows.map(([name, label]) => {
      const swatch = create('i');
      swatch.style.background = PALETTE[name];
      return create('li', swatch, label);
    }),
  );
}

/** `tapHint` ends a hint that starts with "tap" or "click". */
export function showHelp(controls: Settings['controls'], tapHint?: string): void {
  const isTouch = matchMedia('(pointer: coarse)').matches;
  const [turn, dolly] = controls === 'orbit' ? ['orbit', 'zoom'] : ['look', 'fly'];
  const hints = isTouch
    ? [`Drag to ${turn}`, `pinch to ${dolly}`, 'two fingers to pan']
    : [
        `Drag to ${turn}`,
        `scroll to ${dolly}`,
        'W A S D to move',
        'Q E down and up',
        'Shift for speed',
      ];
  if (tapHint) hints.push(`${isTouch ? 'tap' : 'click'} ${tapHint}`);
  element('help').textContent = hints.join(' · ');
}

export function countText(value?: number): string {
  return value?.toLocaleString('en') ?? '–';
}

export function timeText(milliseconds?: number): string {
  return milliseconds === undefined ? '–' : `${milliseconds.toFixed(2)} ms`;
}

export function showHeadline(drawn: number, total: number): void {
  for (const [id, value] of Object.entries({ drawn, total })) {
    element(id).dataset.value = String(value);
    element(id).textContent = countText(value);
  }
}

export function showDetails(rows: Record<string, string>): void {
  element('details').replaceChildren(
    ...Object.entries(rows).flatMap(([name, value]) => [create('dt', name), create('dd', value)]),
  );
}

/** Shows a line under the counts, in place of any verdict. */
export function showNote(note: string): void {
  delete element('verdict').dataset.result;
  element('verdict').textContent = note;
}
