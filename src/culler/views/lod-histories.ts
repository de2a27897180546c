import source from '../../../shaders/kernels/culler/forget-lods.wgsl?kernel';
import type { Allocation } from '../../gpu/allocation.js';
import { type Range, whole, writeBytes } from '../../gpu/buffers.js';
import type { Recording } from '../../gpu/recording.js';
import { shaderOf } from '../../gpu/shader.js';
import { spreadThreads } from '../../gpu/windows.js';
import type { Chunk } from '../../primitives/journal.js';

const { kernels, structs } = shaderOf(source);

/** What the views with hysteresis remember: four bits an id. A new instance must start with none. */
export class LodHistories {
  readonly #device: GPUDevice;
  readonly #bytes: number;
  readonly #byOwner = new Map<Allocation, Range>();

  constructor(device: GPUDevice, capacity: number) {
    this.#device = device;
    this.#bytes = Math.ceil(capacity / 8) * 4;
  }

  get isEmpty(): boolean {
    return this.#byOwner.size === 0;
  }

  /** The history of the view with this allocation, which is made on first use. */
  of(owner: Allocation): Range {
    const history = this.#byOwner.get(owner) ?? whole(owner.create('LOD history', this.#bytes));
    this.#byOwner.set(owner, history);
    return history;
  }

  drop(owner: Allocation): void {
    this.#byOwner.delete(owner);
  }

  forgetAll(): void {
    for (const [owner, { buffer, size }] of this.#byOwner)
      owner.guard(() => writeBytes(this.#device, buffer, 0, new Uint8Array(size)));
  }

  forget(recording: Recording, ids: readonly Chunk[]): void {
    for (const { indices, count } of ids) {
      const forgetting = recording.params(structs.Forgetting, { count });
      const threads = spreadThreads(count, recording.tuning.light);
      for (const [owner, lod_history] of this.#byOwner) {
        if (!owner.failure)
          recording.dispatch(kernels.forget_lods, threads, { forgetting, indices, lod_history });
      }
    }
  }
}
