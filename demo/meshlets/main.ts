import { launch } from '../launch.js';
import { showNote } from '../ui/page.js';
import { linkCameras } from '../url-camera.js';
import { readSettings } from '../url-settings.js';
import { App } from './app.js';
import { defaultSettings, RANGES } from './settings.js';

void launch('meshlets', ({ isSoftware }) => {
  const { settings, complaints } = readSettings(defaultSettings(isSoftware), { ranges: RANGES });
  const app = new App(settings);
  showNote([...complaints, ...linkCameras(app.rig)].join(' '));
  return app;
});
