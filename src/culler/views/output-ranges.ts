import type { Allocation, Allocator } from '../../gpu/allocation.js';
import { alignUp, type BufferSlice, whole, writeBytes } from '../../gpu/buffers.js';
import type { Recording } from '../../gpu/recording.js';
import { MATRIX_BYTES } from '../../validate/matrices.js';
import type { SceneSizes } from '../scene/layout.js';
import { Partition } from '../scene/partition.js';

/** Ranges are multiples of this many ids, so that each can be bound as storage. */
export const RANGE_STEP = 64;
const HEADROOM = 1.125;
/** Up to this many entries, every mesh simply gets room for all instances. */
const SMALL_TOTAL = 65536;

export function rangeTotalFor(
  { limits }: GPUDevice,
  { capacity, meshCapacity: meshCount }: SceneSizes,
): number {
  const everything = alignUp(Math.max(capacity, 1), RANGE_STEP) * meshCount;
  if (everything <= SMALL_TOTAL) return everything;
  const least = alignUp(capacity, RANGE_STEP) + meshCount * RANGE_STEP;
  // Headroom gives way where it alone would stop a LOD's matrices from fitting one buffer.
  const roomy = Math.min(least + capacity * (HEADROOM - 1), limits.maxBufferSize / MATRIX_BYTES);
  return Math.min(everything, Math.floor(Math.max(least, roomy) / RANGE_STEP) * RANGE_STEP);
}

/** A mesh's range is its part of each LOD's output. All views of a culler share the division. */
export class OutputRanges extends Partition {
  readonly #allocator: Allocator;
  #table?: { allocation: Allocation; slice: BufferSlice; version: number };

  constructor(allocator: Allocator, sizes: SceneSizes) {
    super(sizes.meshCapacity, rangeTotalFor(allocator.device, sizes), RANGE_STEP, RANGE_STEP);
    this.#allocator = allocator;
  }

  follow(sizes: SceneSizes, counts: Uint32Array): void {
    this.resize(sizes.meshCapacity, rangeTotalFor(this.#allocator.device, sizes));
    this.share(counts, { keepTail: true });
  }

  /** The ranges on the GPU. A table is never changed, so each cull keeps the one it was recorded with. */
  table(recording: Recording): BufferSlice {
    const old = this.#table;
    // One that found no memory spoils its culls, and no more.
    if (old?.version === this.version && !old.allocation.failure) return old.slice;
    const allocation = this.#allocator.allocate();
    const buffer = allocation.create('mesh ranges', this.bounds.byteLength);
    allocation.guard(() => writeBytes(recording.device, buffer, 0, this.bounds));
    if (old) recording.retire({ size: old.slice.size, destroy: () => old.allocation.free() });
    this.#table = { allocation, slice: whole(buffer), version: this.version };
    return this.#table.slice;
  }
}
