import { launch } from '../launch.js';
import { showNote } from '../ui/page.js';
import { readSettings } from '../url-settings.js';
import { App } from './app.js';
import { CHOICES, defaultSettings, RANGES } from './settings.js';

void launch('viewer', ({ isSoftware }) => {
  const allowed = { choices: CHOICES, ranges: RANGES };
  const { settings, complaints } = readSettings(defaultSettings(isSoftware), allowed);
  const app = new App(settings);
  showNote(complaints.join(' '));
  return app;
});
