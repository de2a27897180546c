import GUI, { type Controller } from 'lil-gui';
import { saveSetting, withoutSeparators } from '../url-settings.js';
import { element } from './dom.js';
import { countText } from './page.js';

/** The panel reads a number only up to its first comma. */
function dropSeparators({ target }: Event): void {
  if (!(target instanceof HTMLInputElement) || !target.closest('.lil-number')) return;
  const digits = withoutSeparators(target.value);
  // Setting the same text would move the caret.
  if (digits !== target.value) target.value = digits;
}

/** An empty panel, which starts closed on a small screen. */
export function createGui(): GUI {
  const isSmall = matchMedia('(max-width: 700px), (max-height: 440px)').matches;
  const container = element('settings');
  container.addEventListener('input', dropSeparators, { capture: true });
  return new GUI({ title: 'Settings', container }).open(!isSmall);
}

/** The labels and values of a dropdown, which also offers the count that the URL gave. */
export function countOptions(counts: readonly number[], current: number): Record<string, number> {
  return Object.fromEntries(
    [...counts, current].sort((a, b) => a - b).map((count) => [countText(count), count]),
  );
}

/** Makes a control keep its setting in the URL. */
export function keptInUrl(controller: Controller): Controller {
  const { object, property, domElement } = controller;
  domElement.dataset.setting = property;
  return controller.onFinishChange(() => saveSetting(object as Record<string, unknown>, property));
}
