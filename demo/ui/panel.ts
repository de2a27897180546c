import type { Controller, GUI } from 'lil-gui';
import { RANGES, type Settings } from '../settings.js';
import { linkFreezeButton } from './freeze-button.js';
import { countOptions, createGui, keptInUrl } from './settings-gui.js';

const COUNTS = [1e3, 2e3, 5e3, 2e4, 1e5, 25e4, 5e5, 1e6, 2e6, 4e6];

/** Adds the panel, which edits `settings` in place and keeps the URL up to date. */
export function createPanel(
  settings: Settings,
  maxCount: number,
  actions: { change: () => void; verify: () => void },
): void {
  const gui = createGui();

  function add(
    folder: GUI,
    key: keyof Settings,
    name: string,
    options?: Record<string, unknown>,
  ): Controller {
    return keptInUrl(folder.add(settings, key, options).name(name));
  }
  function addSlider(folder: GUI, key: 'fov' | 'far', name: string): void {
    keptInUrl(folder.add(settings, key, RANGES[key][0], RANGES[key][1], 1).name(name));
  }

  const counts = COUNTS.filter((count) => count <= maxCount);
  add(gui, 'scene', 'Scene', { City: 'city', Field: 'field' });
  add(gui, 'count', 'Instances', countOptions(counts, settings.count));
  const traffic = add(gui, 'traffic', 'Traffic');

  const culling = gui.addFolder('Culling');
  add(culling, 'culling', 'Method', { None: 'none', CPU: 'cpu', GPU: 'gpu' });
  const occlusion = add(culling, 'occlusion', 'Occlusion');
  add(culling, 'lod', 'LOD');
  add(culling, 'color', 'Colour by', {
    Lit: 'lit',
    Class: 'class',
    LOD: 'lod',
    Phase: 'phase',
    Distance: 'distance',
  });
  culling.add(actions, 'verify').name('Verify against the CPU').domElement.dataset.setting =
    'verify';

  const camera = gui.addFolder('Camera');
  add(camera, 'controls', 'Controls', { Orbit: 'orbit', Fly: 'fly' });
  addSlider(camera, 'fov', 'Field of view');
  addSlider(camera, 'far', 'Far plane');
  linkFreezeButton(add(camera, 'freeze', 'Freeze camera'));
  add(camera, 'inset', 'Inset');

  function refresh(): void {
    occlusion.enable(settings.culling === 'gpu');
    traffic.enable(settings.scene === 'city');
    actions.change();
  }
  gui.onChange(({ property }) => {
    if (property !== 'verify') refresh();
  });
  refresh();
}
