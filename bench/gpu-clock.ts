import { readBuffer } from '../test/support/buffers.js';
import type { Clock } from './harness.js';

const MOST_PASSES = 256;

/**
 * Adds up the timestamps of every compute pass that a run records, in any encoder. That leaves out
 * uploads, copies and clears, and the time that the GPU waits for the main thread.
 */
export function gpuClock(device: GPUDevice): Clock {
  const querySet = device.createQuerySet({ type: 'timestamp', count: 2 * MOST_PASSES });
  const usage = GPUBufferUsage.QUERY_RESOLVE | GPUBufferUsage.COPY_SRC;
  const resolved = device.createBuffer({ size: 16 * MOST_PASSES, usage });
  const createEncoder = device.createCommandEncoder.bind(device);
  return () => {
    let used = 0;
    device.createCommandEncoder = (descriptor) => {
      const encoder = createEncoder(descriptor);
      const begin = encoder.beginComputePass.bind(encoder);
      encoder.beginComputePass = () =>
        begin({
          timestampWrites: {
            querySet,
            beginningOfPassWriteIndex: used++,
            endOfPassWriteIndex: used++,
          },
        });
      return encoder;
    };
    return async () => {
      device.createCommandEncoder = createEncoder;
      const encoder = createEncoder();
      encoder.resolveQuerySet(querySet, 0, used, resolved, 0);
      device.queue.submit([encoder.finish()]);
      const times = new BigInt64Array(await readBuffer(device, resolved), 0, used);
      return Number(times.reduce((sum, time, at) => sum + (at % 2 ? time : -time), 0n)) / 1e6;
    };
  };
}
