import { CullError } from '../../errors.js';
import { type Allocation, Allocator } from '../../gpu/allocation.js';
import { BufferPool } from '../../gpu/buffer-pool.js';
import { maxBindingBytes, type BufferSlice, STORAGE_USAGE, writeBytes } from '../../gpu/buffers.js';
import type { Dependency } from '../../gpu/readback/jobs.js';
import type { Recording } from '../../gpu/recording.js';
import { Scheduler } from '../../gpu/readback/scheduler.js';
import { UploadArena } from '../../gpu/upload-arena.js';
import { type Tuning, tuningOf } from '../../gpu/tuning.js';
import { BOX_BYTES } from '../../validate/boxes.js';

const SMALL_UPLOAD_BYTES = 16 * 1024;

/** An array as it was when it was passed, for a job that runs later. */
export interface Snapshot {
  readonly dependencies: readonly Dependency[];
  locate(recording: Recording): BufferSlice;
}

/** What the parts of one GPU service share. */
export class ServiceContext {
  readonly device: GPUDevice;
  readonly scheduler: Scheduler;
  readonly tuning: Tuning;
  /** Apart from the scheduler's, whose submissions would age the caller's unsubmitted work. */
  readonly recorded: UploadArena;
  readonly #allocator: Allocator;
  readonly #uploads: BufferPool;

  constructor(device: GPUDevice, stagingBudget: number | undefined) {
    this.device = device;
    this.#allocator = new Allocator(device);
    this.tuning = tuningOf(device);
    this.recorded = new UploadArena(device, { forCaller: true });
    this.scheduler = new Scheduler(device, stagingBudget);
    this.#uploads = new BufferPool(device, 'upload', STORAGE_USAGE, maxBindingBytes(device));
  }

  /** Refuses a set whose boxes would not fit one buffer, or whose results one binding. */
  checkCount(count: number): void {
    const byBuffer = Math.floor(this.device.limits.maxBufferSize / BOX_BYTES);
    const limit = Math.min(byBuffer, maxBindingBytes(this.device) / 4 - 1);
    if (count > limit) {
      throw new CullError(
        'limit-exceeded',
        `${count} boxes are over this device's limit of ${limit} a set; split them, or request a larger maxBufferSize and maxStorageBufferBindingSize`,
      );
    }
  }

  allocate(): Allocation {
    return this.#allocator.allocate();
  }

  /** Large arrays go straight to the GPU, which saves a copy. Exactly one job must use the result. */
  snapshot(data: Float32Array, owner: Allocation): Snapshot {
    if (data.byteLength <= SMALL_UPLOAD_BYTES) {
      const copy = data.slice();
      return { dependencies: [], locate: (recording) => recording.upload(copy) };
    }
    let buffer!: GPUBuffer;
    owner.guard(() => {
      buffer = this.#uploads.take(data.byteLength);
      writeBytes(this.device, buffer, 0, data);
    });
    const lease: Dependency = {
      retain: () => {},
      release: () => this.#uploads.give(buffer, !owner.failure),
    };
    const size = data.byteLength;
    return { dependencies: [lease], locate: () => ({ buffer, offset: 0, size }) };
  }

  destroy(): void {
    this.scheduler.destroy('service');
    this.recorded.clear();
    this.#uploads.clear();
    this.#allocator.freeAll();
  }
}
