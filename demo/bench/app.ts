import type { Gpu } from '../gpu.js';
import type { Runnable } from '../launch.js';
import { create, element } from '../ui/dom.js';
import { showNote } from '../ui/page.js';
import { countOptions } from '../ui/settings-gui.js';
import { showState } from '../ui/shell.js';
import { saveSetting } from '../url-settings.js';
import { conclusionOf } from './figures.js';
import { chartOf, CHECKED, describeAdapter, markdownOf } from './report.js';
import type { Result } from './results.js';
import { runInWorker } from './run-in-worker.js';

const COUNTS = [20_000, 100_000, 250_000, 1_000_000, 2_000_000, 4_000_000];

function showBusy(isBusy: boolean): void {
  const hadFocus = document.activeElement === element(isBusy ? 'run' : 'stop');
  for (const id of ['run', 'count']) element<HTMLButtonElement>(id).disabled = isBusy;
  for (const id of ['stop', 'done']) element(id).hidden = !isBusy;
  if (hadFocus) element(isBusy ? 'stop' : 'run').focus();
}

function showTable(text: string): void {
  element('table').textContent = text;
  for (const id of ['copy', 'text']) element(id).hidden = text === '';
}

async function copyTable(): Promise<void> {
  try {
    await navigator.clipboard.writeText(element('table').textContent);
    showNote('The table is copied. Paste it into an issue to share it.');
  } catch {
    element<HTMLDetailsElement>('text').open = true;
    showNote('The browser refused the clipboard. Copy the text at the end of the page.');
  }
}

/** The benchmark page's state, which outlives a device. */
export class App implements Runnable {
  private running?: AbortController;

  constructor(
    private readonly settings: { count: number },
    maxCount: number,
  ) {
    const select = element<HTMLSelectElement>('count');
    const counts = countOptions(
      COUNTS.filter((count) => count <= maxCount),
      settings.count,
    );
    for (const [text, count] of Object.entries(counts))
      select.append(
        create('option', { value: String(count), selected: count === settings.count }, text),
      );
    select.addEventListener('change', () => {
      settings.count = Number(select.value);
      saveSetting(settings, 'count');
    });
    element('stop').addEventListener('click', () => this.running?.abort());
    element('copy').addEventListener('click', () => void copyTable());
  }

  async run(gpu: Gpu): Promise<void> {
    let latest: Promise<void> | undefined;
    document.forms[0].onsubmit = (event) => {
      event.preventDefault();
      latest = this.measure(gpu);
    };
    element('adapter').textContent = describeAdapter(gpu);
    showState('running');
    showBusy(false);
    await gpu.lost;
    this.running?.abort(new Error('The GPU was lost.'));
    await latest;
    element<HTMLButtonElement>('run').disabled = true;
  }

  private async measure(gpu: Gpu): Promise<void> {
    this.running = new AbortController();
    const { signal } = this.running;
    const results: Result[] = [];
    const bar = element<HTMLProgressElement>('done');
    showBusy(true);
    showTable('');
    showNote('Placing the instances…');
    bar.value = 0;
    element('charts').replaceChildren();
    element('conclusion').textContent = '';
    try {
      await runInWorker(this.settings.count, signal, (update) => {
        if (update.kind === 'progress') {
          showNote(`Measuring: ${update.title}…`);
          bar.value = update.share;
        } else {
          results.push(update.result);
          element('charts').append(chartOf(gpu, update.result));
        }
      });
      element('conclusion').textContent = conclusionOf(results);
      showNote(`Done. ${CHECKED}`, 'pass');
      showTable(markdownOf(gpu, results));
    } catch (error) {
      if (signal.reason instanceof DOMException) showNote('Stopped.');
      else {
        element('charts').replaceChildren();
        showNote(`The run failed, so its figures are void. ${(error as Error).message}`, 'fail');
      }
    }
    showBusy(false);
  }
}
