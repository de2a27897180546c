import type { BufferSlice } from '../gpu/buffers.js';
import { captureErrors } from '../gpu/failures.js';

const timers = new WeakMap<GPUDevice, Timer>();

/**
 * Times a compute pass. Metal allows few query sets, so all cullers of a device share one. They
 * can, as each pass's times are resolved right after it.
 */
export class Timer {
  /** Set once the query set is known to be sound: one that is not would spoil the whole encoder. */
  writes?: GPUComputePassTimestampWrites;
  readonly ready: Promise<void>;
  readonly #device: GPUDevice;
  #querySet?: GPUQuerySet;
  #users = 0;

  /** Nothing on a device without timestamps. Call `release` when done with it. */
  static acquire(device: GPUDevice): Timer | undefined {
    if (!device.features.has('timestamp-query')) return undefined;
    const timer = timers.get(device) ?? new Timer(device);
    timers.set(device, timer);
    timer.#users++;
    return timer;
  }

  private constructor(device: GPUDevice) {
    this.#device = device;
    this.ready = captureErrors(device, () => {
      const label = 'webgpu-cull timestamps';
      this.#querySet = device.createQuerySet({ label, type: 'timestamp', count: 2 });
    }).then((error) => {
      const querySet = this.#querySet!;
      if (!error) this.writes = { querySet, beginningOfPassWriteIndex: 0, endOfPassWriteIndex: 1 };
    });
  }

  /** Gives each view the times of the pass that has just ended. A resolve costs far more than a copy. */
  deliver<Phase extends string>(
    encoder: GPUCommandEncoder,
    [first, ...others]: readonly Record<Phase, BufferSlice>[],
    phase: Phase,
  ): void {
    if (!this.writes) return;
    const { buffer, offset, size } = first[phase];
    encoder.resolveQuerySet(this.writes.querySet, 0, 2, buffer, offset);
    for (const { [phase]: to } of others)
      encoder.copyBufferToBuffer(buffer, offset, to.buffer, to.offset, size);
  }

  release(): void {
    this.#users--;
    if (this.#users > 0) return;
    this.#querySet?.destroy();
    timers.delete(this.#device);
  }
}
