import type { Frame } from '../stage.js';
import { element } from './dom.js';
import { showNote } from './page.js';

/**
 * Checks a frame on request, and shows the verdict until the view changes. Traffic does not age it,
 * or it could never be read.
 */
export class Verifier {
  private request?: AbortController;
  private lastView?: string;
  private verdict?: string;

  ask(): void {
    this.request?.abort();
    this.request = new AbortController();
    this.verdict = undefined;
    showNote('Checking…');
  }

  /** Ends any check, and clears the note. Call it when a setting or the device changes. */
  cancel(): void {
    this.request?.abort();
    this.request = undefined;
    this.lastView = undefined;
    this.verdict = undefined;
    showNote('');
  }

  /** Call it as each frame is submitted, and hold the next one until it is done. */
  async follow(frame: Frame, finished: Promise<unknown>): Promise<void> {
    const { request } = this;
    const isNewView = frame.view !== this.lastView;
    this.lastView = frame.view;
    if (isNewView) this.ageVerdict();
    // Occlusion goes by the frame before, so a view's first frame draws more than the later ones.
    if (!request || isNewView) return;
    try {
      // The frame's own time must not include the check.
      await finished;
      const { passed, summary } = await frame.verify((progress) => {
        request.signal.throwIfAborted();
        showNote(`Checking… ${Math.round(progress * 100)}%`);
      });
      request.signal.throwIfAborted();
      this.verdict = `${passed ? 'Pass' : 'Fail'}: ${summary}`;
      const drift = frame.hasTraffic ? ' The counts above drift as the traffic moves on.' : '';
      showNote(this.verdict + drift, passed ? 'pass' : 'fail');
    } catch (error) {
      if (!request.signal.aborted) throw error;
    } finally {
      if (this.request === request) this.request = undefined;
    }
  }

  private ageVerdict(): void {
    if (!this.verdict) return;
    const line = element('verdict');
    line.textContent = `For an earlier frame. ${this.verdict}`;
    line.dataset.old = '';
    this.verdict = undefined;
  }
}
