import { create, element } from '../ui/dom.js';
import { briefCountText, countText, showHeadline, timeText } from '../ui/page.js';
import { saveSetting } from '../url-settings.js';
import { CHOICES, type Mode, MODES, type Settings } from './settings.js';
import type { Drawn } from './stage.js';

/** A mode's first frames compile its shaders. */
const UNTIMED_FRAMES = 2;
const TIMED_FRAMES = 9;

/** The table that chooses the mode, and keeps each one's latest figures. */
export class Scoreboard {
  private readonly rows = new Map<Mode, HTMLTableRowElement>();
  /** Of the frames since the mode or the view was last changed. */
  private run?: { readonly mode: Mode; frames: number; readonly times: number[] };

  constructor(private readonly settings: Settings) {
    for (const mode of CHOICES.mode) {
      const radio = create('input', {
        id: mode,
        type: 'radio',
        name: 'mode',
        checked: mode === settings.mode,
      });
      radio.addEventListener('change', () => {
        settings.mode = mode;
        saveSetting(settings, 'mode');
        this.explain();
      });
      const heading = create('th', { scope: 'row' }, create('label', {}, radio, MODES[mode].label));
      this.rows.set(mode, create('tr', {}, heading));
    }
    element<HTMLTableElement>('modes').tBodies[0].append(...this.rows.values());
    this.clear();
  }

  /** For another forest or device. */
  clear(): void {
    this.run = undefined;
    for (const mode of CHOICES.mode) this.fill(mode, ['–', '–', '–']);
    this.explain();
  }

  /** The view has changed, so no figure compares until its mode has drawn again. */
  age(): void {
    if (this.run) this.run.times.length = 0;
    for (const row of this.rows.values())
      if (row.cells[1].textContent !== '–') row.dataset.old = '';
    this.explain();
  }

  record(mode: Mode, { trees, total, triangles }: Drawn, milliseconds: number): void {
    if (this.run?.mode !== mode) this.run = { mode, frames: 0, times: [] };
    const { times } = this.run;
    if (++this.run.frames > UNTIMED_FRAMES && times.push(milliseconds) > TIMED_FRAMES)
      times.shift();
    const time = timeText(times.toSorted((a, b) => a - b).at(times.length >> 1));
    showHeadline(trees, total);
    element('time').textContent = time;
    this.fill(mode, [countText(trees), briefCountText(triangles), time]);
    this.explain();
  }

  private fill(mode: Mode, figures: string[]): void {
    const row = this.rows.get(mode)!;
    figures.forEach((text, at) => ((row.cells[at + 1] ?? row.insertCell()).textContent = text));
    delete row.dataset.old;
  }

  private explain(): void {
    const hasOld = [...this.rows].some(
      ([mode, row]) => mode !== this.settings.mode && 'old' in row.dataset,
    );
    element('difference').textContent =
      MODES[this.settings.mode].difference + (hasOld ? ' Dim figures are from another view.' : '');
  }
}
