import { connect, type Gpu } from './gpu.js';
import { addShell, offerRetry, type PageName, showPicture, showState } from './ui/shell.js';

const RECONNECT_MILLISECONDS = 700;
const BROWSERS =
  'Try Chrome or Edge 132, Safari 26, or Firefox 141 on Windows and 145 on Apple silicon, or any later version. ' +
  'Open the page over HTTPS or on localhost, with hardware acceleration turned on.';

/** A page's state, which outlives a device. */
export interface Runnable {
  /** Runs until the device is lost. */
  run(gpu: Gpu): Promise<void>;
}

async function reconnect(): Promise<Gpu> {
  for (;;) {
    showState('lost', 'The GPU device was lost. Rebuilding…');
    await new Promise((resolve) => setTimeout(resolve, RECONNECT_MILLISECONDS));
    const gpu = await connect().catch(console.warn);
    if (gpu) return gpu;
    showState(
      'lost',
      'The GPU was lost, and WebGPU offers no other yet. If that lasts, restart the browser.',
    );
    await offerRetry();
  }
}

/** Starts a page, and starts it again on a new device after each loss. */
export async function launch(page: PageName, createApp: (gpu: Gpu) => Runnable): Promise<void> {
  addShell(page);
  try {
    let gpu = await connect();
    if (!gpu)
      showState(
        'unsupported',
        `This demo needs WebGPU, which this browser does not offer. ${BROWSERS}`,
      );
    else for (const app = createApp(gpu); ; gpu = await reconnect()) await app.run(gpu);
  } catch (error) {
    showState('unsupported', `WebGPU could not start. ${String(error)} ${BROWSERS}`);
    console.error(error);
  }
  showPicture(page);
}
