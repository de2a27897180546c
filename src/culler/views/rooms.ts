import type { Allocation } from '../../gpu/allocation.js';
import { alignUp, type Range, whole, writeBytes } from '../../gpu/buffers.js';
import type { Recording } from '../../gpu/recording.js';
import { MATRIX_BYTES } from '../../validate/matrices.js';
import type { Sizes } from '../scene/layout.js';
import { Partition } from '../scene/partition.js';
import type { Memory } from '../scene/storage.js';

/** Rooms are multiples of this many ids, so that each can be bound as storage. */
export const ROOM_STEP = 64;
const HEADROOM = 1.125;
/** Up to this many entries, every mesh simply gets room for all instances. */
const SMALL_TOTAL = 65536;

export function roomTotalFor(
  { limits }: GPUDevice,
  { capacity, meshRoom: meshCount }: Sizes,
): number {
  const everything = alignUp(Math.max(capacity, 1), ROOM_STEP) * meshCount;
  if (everything <= SMALL_TOTAL) return everything;
  const least = alignUp(capacity, ROOM_STEP) + meshCount * ROOM_STEP;
  // Headroom gives way where it alone would stop a LOD's matrices from fitting one buffer.
  const roomy = Math.min(least + capacity * (HEADROOM - 1), limits.maxBufferSize / MATRIX_BYTES);
  return Math.min(everything, Math.floor(Math.max(least, roomy) / ROOM_STEP) * ROOM_STEP);
}

/** A mesh's room is its part of each LOD's output. All views of a culler share the division. */
export class Rooms extends Partition {
  readonly #memory: Memory;
  #table?: { allocation: Allocation; range: Range; version: number };

  constructor(memory: Memory, sizes: Sizes) {
    super(sizes.meshRoom, roomTotalFor(memory.device, sizes), ROOM_STEP, ROOM_STEP);
    this.#memory = memory;
  }

  follow(sizes: Sizes, counts: Uint32Array): void {
    this.resize(sizes.meshRoom, roomTotalFor(this.#memory.device, sizes));
    this.share(counts, { keepTail: true });
  }

  /** The rooms on the GPU. A table is never changed, so each cull keeps the one it was recorded with. */
  table(recording: Recording): Range {
    const old = this.#table;
    // One that found no memory spoils its culls, and no more.
    if (old?.version === this.version && !old.allocation.failure) return old.range;
    const allocation = this.#memory.allocate();
    const buffer = allocation.create('mesh rooms', this.bounds.byteLength);
    allocation.guard(() => writeBytes(recording.device, buffer, 0, this.bounds));
    if (old) recording.retire({ size: old.range.size, destroy: () => old.allocation.free() });
    this.#table = { allocation, range: whole(buffer), version: this.version };
    return this.#table.range;
  }
}
