import { Display } from './display.js';
import { connect, type Gpu } from './gpu.js';
import { showNote, showState } from './ui/page.js';

const RECONNECT_MILLISECONDS = 700;

/** A page's state, which outlives a device. */
export interface Runnable {
  /** Runs until the device is lost. */
  run(display: Display): Promise<void>;
}

async function runOnEachDevice(createApp: (gpu: Gpu) => Runnable): Promise<void> {
  let gpu = await connect();
  if (!gpu) {
    showState(
      'unsupported',
      'This demo needs WebGPU, which this browser does not offer. Open it over HTTPS or on localhost, ' +
        'in a browser with WebGPU and hardware acceleration turned on.',
    );
    return;
  }
  const app = createApp(gpu);
  while (gpu) {
    await app.run(new Display(gpu));
    showState('lost', 'The GPU device was lost. Rebuilding…');
    showNote('');
    await new Promise((resolve) => setTimeout(resolve, RECONNECT_MILLISECONDS));
    gpu = await connect();
  }
  showState('unsupported', 'The GPU was lost, and WebGPU offers no other. Restart the browser.');
}

/** Starts a page, and starts it again on a new device after each loss. */
export function launch(createApp: (gpu: Gpu) => Runnable): void {
  runOnEachDevice(createApp).catch((error: unknown) => {
    showState('unsupported', `WebGPU could not start. ${String(error)}`);
    console.error(error);
  });
}
