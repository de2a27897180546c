import { launch } from '../launch.js';
import { showNote } from '../ui/page.js';
import { readSettings } from '../url-settings.js';
import { App } from './app.js';

void launch('bench', ({ isSoftware, maxCount }) => {
  const { settings, complaints } = readSettings(
    { count: Math.min(maxCount, isSoftware ? 20_000 : 1_000_000) },
    { ranges: { count: [1000, maxCount] } },
  );
  const app = new App(settings, maxCount);
  showNote(complaints.join(' '));
  return app;
});
