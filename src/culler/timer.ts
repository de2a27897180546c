import type { Range } from '../gpu/buffers.js';

/** Times a compute pass, on a device that has timestamps. */
export class Timer {
  readonly writes: GPUComputePassTimestampWrites;

  constructor(device: GPUDevice) {
    const querySet = device.createQuerySet({
      label: 'webgpu-cull timestamps',
      type: 'timestamp',
      count: 2,
    });
    this.writes = { querySet, beginningOfPassWriteIndex: 0, endOfPassWriteIndex: 1 };
  }

  /** Writes the times of the pass that has just ended. */
  deliver(encoder: GPUCommandEncoder, { buffer, offset }: Range): void {
    encoder.resolveQuerySet(this.writes.querySet, 0, 2, buffer, offset);
  }

  destroy(): void {
    this.writes.querySet.destroy();
  }
}
