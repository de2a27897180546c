import { linkFreezeButton } from '../ui/freeze-button.js';
import { countText } from '../ui/page.js';
import { createGui, keptInUrl } from '../ui/settings-gui.js';
import { sculptureCount } from './garden.js';
import type { Settings } from './settings.js';

const RINGS = [1, 3, 10, 25, 50, 100];

/** Adds the panel, which edits `settings` in place and keeps the URL up to date. */
export function createPanel(settings: Settings, onChange: () => void): void {
  const gui = createGui();
  const sizes = [...RINGS, settings.rings]
    .sort((a, b) => a - b)
    .map((rings) => [countText(sculptureCount(rings)), rings] as const);
  keptInUrl(gui.add(settings, 'rings', Object.fromEntries(sizes)).name('Sculptures'));
  keptInUrl(gui.add(settings, 'cone').name('Cone culling'));
  keptInUrl(gui.add(settings, 'occlusion').name('Occlusion'));
  keptInUrl(gui.add(settings, 'sort').name('Sort the glass'));
  linkFreezeButton(keptInUrl(gui.add(settings, 'freeze').name('Freeze camera')));
  const dropped = keptInUrl(gui.add(settings, 'dropped').name('Show culled'));

  function refresh(): void {
    dropped.enable(settings.freeze);
    onChange();
  }
  gui.onChange(refresh);
  refresh();
}
