import type { Frame } from '../stage.js';
import { element } from './dom.js';
import { showNote } from './page.js';

/** Checks a frame on request, and shows the verdict for as long as it holds. */
export class Verifier {
  private request?: AbortController;
  private shown?: { readonly view: string; readonly text: string };

  ask(): void {
    this.cancel();
    this.request = new AbortController();
    showNote('Checking…');
  }

  /** Ends any check, and clears the note. */
  cancel(): void {
    this.request?.abort();
    this.request = undefined;
    this.shown = undefined;
    showNote('');
  }

  /** Call it as each frame is submitted, and hold the next one until it is done. `view` tells frames apart. */
  async follow(frame: Frame, view: string, finished: Promise<unknown>): Promise<void> {
    const { request, shown } = this;
    if (shown && shown.view !== view) {
      const line = element('verdict');
      line.textContent = `For an earlier frame. ${shown.text}`;
      line.dataset.old = '';
      this.shown = undefined;
    }
    if (!request) return;
    try {
      // The frame's own time must not include the check.
      await finished;
      const { passed, summary } = await frame.verify((progress) => {
        request.signal.throwIfAborted();
        showNote(`Checking… ${Math.round(progress * 100)}%`);
      });
      request.signal.throwIfAborted();
      this.shown = { view, text: `${passed ? 'Pass' : 'Fail'}: ${summary}` };
      showNote(this.shown.text, passed ? 'pass' : 'fail');
    } catch (error) {
      if (!request.signal.aborted) throw error;
    } finally {
      if (this.request === request) this.request = undefined;
    }
  }
}
