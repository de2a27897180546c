import { launch } from '../launch.js';
import { showNote } from '../ui/page.js';
import { readSettings } from '../url-settings.js';
import { App } from './app.js';
import { defaultSettings, RANGES } from './settings.js';

launch(({ isSoftware }) => {
  const { settings, complaints } = readSettings(defaultSettings(isSoftware), { ranges: RANGES });
  const app = new App(settings);
  showNote(complaints.join(' '));
  return app;
});
