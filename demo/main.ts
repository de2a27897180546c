import { App } from './app.js';
import { launch } from './launch.js';
import { CHOICES, defaultSettings, RANGES } from './settings.js';
import { showNote } from './ui/page.js';
import { readSettings } from './url-settings.js';

launch(({ isSoftware, maxCount }) => {
  const { settings, complaints } = readSettings(defaultSettings(isSoftware), {
    choices: CHOICES,
    ranges: { ...RANGES, count: [RANGES.count[0], maxCount] },
  });
  const app = new App(settings, maxCount);
  showNote(complaints.join(' '));
  return app;
});
