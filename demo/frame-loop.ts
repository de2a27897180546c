import { CullError, scalar } from 'webgpu-cull';
import type { Gpu } from './gpu.js';
import { showState } from './ui/shell.js';

/** Paces and times a page's frames, and holds the page after a failure. */
export class FrameLoop {
  /** From the start of a frame until the GPU has finished it, smoothed. */
  milliseconds = 0;
  private frames = 0;
  private onRetry?: () => void;

  /** Calls `play` again and again until the device is lost. After a failure it waits for `retry`. */
  async keepPlaying(gpu: Gpu, play: () => Promise<void>): Promise<void> {
    const { lost } = gpu;
    while (!gpu.isLost) {
      try {
        await play();
      } catch (error) {
        // Work can fail a moment before the loss that caused it is announced.
        await Promise.race([lost, new Promise((resolve) => setTimeout(resolve, 200))]);
        if (gpu.isLost) return;
        console.error(error);
        showState('failed', `${String(error)} Change a setting to try again.`);
        await Promise.race([lost, new Promise<void>((resolve) => (this.onRetry = resolve))]);
      }
    }
  }

  retry(): void {
    this.onRetry?.();
  }

  /** Calls `draw` for each frame, with the seconds since the last. */
  async drawWhile(
    isCurrent: () => boolean,
    draw: (seconds: number) => Promise<void>,
  ): Promise<void> {
    let now = await new Promise(requestAnimationFrame);
    let last = now;
    while (isCurrent()) {
      await draw((now - last) / 1000);
      if (!isCurrent()) break;
      if (document.body.dataset.state !== 'running') showState('running');
      document.body.dataset.frame = String(++this.frames);
      last = now;
      now = await new Promise(requestAnimationFrame);
    }
  }

  /** Waits for the GPU to finish the frame that began at `start`, and gives its milliseconds. */
  async finish(gpu: Gpu, start: number): Promise<number> {
    // One frame in flight, so that a slow adapter never builds up a queue behind the controls.
    await gpu.device.queue.onSubmittedWorkDone();
    const elapsed = performance.now() - start;
    this.milliseconds = scalar.lerp(this.milliseconds, elapsed, Math.min(1, 0.1 + elapsed / 200));
    return elapsed;
  }
}

/** Logs why a read failed, unless it only outlived its view or its device. */
export function reportFailedRead(error: unknown): void {
  const isGone = error instanceof CullError && ['destroyed', 'device-lost'].includes(error.code);
  if (!isGone) console.error(error);
}
