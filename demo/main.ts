import { App } from './app.js';
import { connect } from './gpu.js';
import { defaultSettings, readSettings } from './settings.js';
import { showState, showVerdict } from './ui/hud.js';

const RECONNECT_MILLISECONDS = 700;

async function main(): Promise<void> {
  let gpu = await connect();
  if (!gpu) {
    showState(
      'unsupported',
      'This demo needs WebGPU, which this browser does not offer. Open it over HTTPS or on localhost, ' +
        'in a browser with WebGPU and hardware acceleration turned on.',
    );
    return;
  }
  const { settings, complaints } = readSettings(defaultSettings(gpu.isSoftware), gpu.maxCount);
  const app = new App(settings, gpu.maxCount);
  showVerdict(complaints.join(' '));
  while (gpu) {
    await app.run(gpu);
    showState('lost', 'The GPU device was lost. Rebuilding…');
    showVerdict('');
    await new Promise((resolve) => setTimeout(resolve, RECONNECT_MILLISECONDS));
    gpu = await connect();
  }
  showState('unsupported', 'The GPU was lost, and WebGPU offers no other. Restart the browser.');
}

main().catch((error: unknown) => {
  showState('unsupported', `WebGPU could not start. ${String(error)}`);
  console.error(error);
});
