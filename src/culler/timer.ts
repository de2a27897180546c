import type { Allocation } from '../gpu/allocation.js';
import { type Range, Usage } from '../gpu/buffers.js';
import { TIMES_BYTES } from './views/stats.js';

/** Times a compute pass, on a device that has timestamps. */
export class Timer {
  readonly writes: GPUComputePassTimestampWrites;
  readonly #resolved: GPUBuffer;

  constructor(device: GPUDevice, allocation: Allocation) {
    const querySet = device.createQuerySet({
      label: 'webgpu-cull timestamps',
      type: 'timestamp',
      count: 2,
    });
    this.writes = { querySet, beginningOfPassWriteIndex: 0, endOfPassWriteIndex: 1 };
    this.#resolved = allocation.create(
      'timestamps',
      TIMES_BYTES,
      Usage.QUERY_RESOLVE | Usage.COPY_SRC,
    );
  }

  /** Copies the times of the pass that has just ended to each target. */
  deliver(encoder: GPUCommandEncoder, targets: readonly Range[]): void {
    encoder.resolveQuerySet(this.writes.querySet, 0, 2, this.#resolved, 0);
    for (const { buffer, offset } of targets)
      encoder.copyBufferToBuffer(this.#resolved, 0, buffer, offset, TIMES_BYTES);
  }

  destroy(): void {
    this.writes.querySet.destroy();
  }
}
