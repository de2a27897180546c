// Runs the benchmark once, on a device of its own, for the count that the page sends.
import { connect } from '../gpu.js';
import type { Message } from './results.js';
import { runCases } from './run.js';

const send = (message: Message): void => postMessage(message);
const fail = (reason: string): void => send({ kind: 'failed', reason });

async function run(count: number): Promise<void> {
  const gpu = await connect();
  if (!gpu) throw new Error('This browser offers no WebGPU to a worker.');
  // Invalid work is skipped, and would look fast.
  gpu.device.addEventListener('uncapturederror', ({ error }) => fail(error.message));
  void gpu.lost.then(() => fail('The GPU was lost.'));
  await runCases(gpu, count, send);
  send({ kind: 'done' });
}

addEventListener('message', ({ data }: MessageEvent<number>) => {
  run(data).catch((error) => fail(String(error)));
});
