import type { Message, Update } from './results.js';

/**
 * Building and checking millions of instances takes seconds at a stretch. In a worker that cannot hold
 * up the page, and ending the worker stops it anywhere and frees its device.
 */
export async function runInWorker(
  count: number,
  signal: AbortSignal,
  onUpdate: (update: Update) => void,
): Promise<void> {
  const worker = new Worker(new URL('./worker.ts', import.meta.url), { type: 'module' });
  try {
    await new Promise<void>((resolve, reject) => {
      signal.addEventListener('abort', () => reject(signal.reason));
      worker.addEventListener('error', ({ message }) =>
        reject(new Error(message || 'The benchmark could not be loaded.')),
      );
      worker.addEventListener('message', ({ data }: MessageEvent<Message>) => {
        if (data.kind === 'done') resolve();
        else if (data.kind === 'failed') reject(new Error(data.reason));
        else onUpdate(data);
      });
      worker.postMessage(count);
    });
  } finally {
    worker.terminate();
  }
}
