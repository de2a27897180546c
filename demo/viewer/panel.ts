import type { Controller } from 'lil-gui';
import { element } from '../ui/dom.js';
import { linkFreezeButton } from '../ui/freeze-button.js';
import { KEY_HINTS, showHelp } from '../ui/page.js';
import { createGui, keptInUrl } from '../ui/settings-gui.js';
import type { Settings } from './settings.js';

const TILES = [1, 2, 3, 4, 6, 8, 12, 16, 24, 32];

/** The panel, which edits `settings` in place and keeps the URL up to date. */
export class Panel {
  /** A link cannot hold it, as it holds no camera. */
  private readonly state = { freeze: false };
  private readonly freeze: Controller;

  constructor(settings: Settings, onChange: () => void) {
    const gui = createGui();
    const sides = [...TILES, settings.tiles].sort((a, b) => a - b);
    const tiles = Object.fromEntries(sides.map((side) => [`${side} x ${side}`, side]));
    keptInUrl(gui.add(settings, 'tiles', tiles).name('Copies'));
    keptInUrl(gui.add(settings, 'controls', { Orbit: 'orbit', Walk: 'walk' }).name('Controls'));
    keptInUrl(gui.add(settings, 'culling').name('Culling'));
    const needCulling = [
      keptInUrl(gui.add(settings, 'occlusion').name('Occlusion')),
      keptInUrl(gui.add(settings, 'lods').name('Generated LODs')),
    ];
    keptInUrl(gui.add(settings, 'shadows').name('Shadows'));
    this.freeze = gui.add(this.state, 'freeze').name('Freeze camera');
    linkFreezeButton(this.freeze);

    const refresh = (): void => {
      for (const controller of [...needCulling, this.freeze]) controller.enable(settings.culling);
      element('freeze').hidden = !settings.culling;
      if (!settings.culling) this.unfreeze();
      showViewerHelp(settings);
      onChange();
    };
    gui.onChange(refresh);
    refresh();
  }

  get isFrozen(): boolean {
    return this.state.freeze;
  }

  unfreeze(): void {
    if (this.state.freeze) this.freeze.setValue(false);
  }
}

function showViewerHelp({ controls }: Settings): void {
  const isTouch = matchMedia('(pointer: coarse)').matches;
  const walking = ['Drag to look', ...(isTouch ? ['hold the button to walk'] : KEY_HINTS)];
  if (controls === 'orbit') showHelp('orbit', ['right-drag to pan'], 'a part to name it');
  else element('help').textContent = walking.join(' · ');
  if (!isTouch)
    element('help').append('\nDrop a .glb or a .gltf with its files here. Nothing is uploaded.');
}
