import { App } from './app.js';
import { launch } from './launch.js';
import { CHOICES, defaultSettings, RANGES } from './settings.js';
import { showNote } from './ui/page.js';
import { linkCameras } from './url-camera.js';
import { readSettings } from './url-settings.js';

void launch('city', ({ isSoftware, maxCount }) => {
  const { settings, complaints } = readSettings(defaultSettings(isSoftware), {
    choices: CHOICES,
    ranges: { ...RANGES, count: [RANGES.count[0], maxCount] },
  });
  const app = new App(settings, maxCount);
  showNote([...complaints, ...linkCameras(app.rig)].join(' '));
  return app;
});
