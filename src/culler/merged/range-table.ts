import { CullError } from '../../errors.js';
import type { Allocation, Allocator } from '../../gpu/allocation.js';
import { type BufferSlice, whole } from '../../gpu/buffers.js';
import type { Recording } from '../../gpu/recording.js';
import { badArgument, checkNumbers } from '../../validate/arguments.js';
import { checkIntegers } from '../scene/arguments.js';
import { ChangedMeshes } from '../scene/mesh-table.js';
import { resized } from '../scene/typed-arrays.js';
import type { Batch } from './batches.js';

/** A first index, a count and a base vertex. */
export const RANGE_WORDS = 3;
/** Places in the output are u32, and the kernels add a buffer's length to them. */
const MAX_INDICES = 2 ** 31;
const MAX_U32 = 2 ** 32 - 1;

/** Instances that a call gives meshes or ranges, in the order of the call. */
export interface Assignment {
  readonly count: number;
  idAt(index: number): number;
  /** As it will be after the call. */
  batchAt(index: number): Batch | undefined;
  readonly ranges?: ArrayLike<number>;
}

/** The index ranges of each id, on the CPU and the GPU, and the room that they need. */
export class RangeTable {
  /** Rises whenever a batch's room may have changed. */
  version = 0;
  /** The most LODs that a batch has had. */
  lodCount = 1;
  readonly #allocator: Allocator;
  readonly #batchOf: (Batch | undefined)[] = [];
  #words = new Uint32Array(0);
  #totalRoom = 0;
  readonly #unsent = new ChangedMeshes();
  #sent?: { allocation: Allocation; slice: BufferSlice; readers: object; lodCount: number };

  constructor(allocator: Allocator) {
    this.#allocator = allocator;
  }

  get allocation(): Allocation | undefined {
    return this.#sent?.allocation;
  }

  /** Throws unless `assign` can take it. `sourceBytes` is the size of the index buffer. */
  check(given: Assignment, sourceBytes: number, { replacesAll = false } = {}): void {
    const { count, ranges } = given;
    let wanted = 0;
    for (let index = 0; index < count; index++) {
      const batch = given.batchAt(index);
      wanted += RANGE_WORDS * (batch?.lodCount ?? 0);
      const id = given.idAt(index);
      if (batch && !ranges && (replacesAll || batch !== this.#batchOf[id]))
        throw badArgument(`id ${id} comes into a merged mesh; pass its ranges`);
    }
    if (ranges === undefined) return;
    checkNumbers('ranges', ranges);
    if (ranges.length !== wanted)
      throw badArgument(
        `ranges has ${ranges.length} numbers; the instances of merged meshes need ${wanted}: a first index, a count and a base vertex for each LOD`,
      );
    checkIntegers('ranges', ranges, 0, MAX_U32);
    const rooms = new Map<number, number>();
    for (let index = 0, at = 0; index < count; index++) {
      const batch = given.batchAt(index);
      rooms.set(given.idAt(index), batch ? checkRanges(batch, ranges, at, sourceBytes) : 0);
      at += RANGE_WORDS * (batch?.lodCount ?? 0);
    }
    let total = replacesAll ? 0 : this.#totalRoom;
    for (const [id, room] of rooms) total += room - (replacesAll ? 0 : this.#roomOf(id));
    if (total > MAX_INDICES)
      throw new CullError(
        'limit-exceeded',
        `the merged meshes would have ${total} indices, over the limit of ${MAX_INDICES}; use several cullers`,
      );
  }

  /** Throws unless an index buffer of this size holds every range. */
  checkSource(name: string, sourceBytes: number): void {
    this.#batchOf.forEach((batch, id) => {
      for (let lod = 0; batch && lod < batch.lodCount; lod++) {
        const end = endByteOf(batch, this.#words, (id * this.lodCount + lod) * RANGE_WORDS);
        if (end > sourceBytes)
          throw badArgument(
            `${name} has ${sourceBytes} bytes, and id ${id} reads up to byte ${end}; pass a larger one, or remove that id first`,
          );
      }
    });
  }

  assign(given: Assignment): void {
    const { count, ranges } = given;
    for (let index = 0, at = 0; index < count; index++) {
      const id = given.idAt(index);
      const batch = given.batchAt(index);
      if (!batch || ranges) this.remove(id);
      if (!batch || !ranges) continue;
      const first = id * this.lodCount * RANGE_WORDS;
      for (let word = 0; word < batch.lodCount * RANGE_WORDS; word++)
        this.#words[first + word] = ranges[at++];
      this.#batchOf[id] = batch;
      this.#addRoom(batch, this.#roomOf(id));
      this.#unsent.note(id);
    }
  }

  remove(id: number): void {
    const batch = this.#batchOf[id];
    if (!batch) return;
    this.#addRoom(batch, -this.#roomOf(id));
    this.#batchOf[id] = undefined;
  }

  clear(): void {
    for (let id = 0; id < this.#batchOf.length; id++) this.remove(id);
  }

  /** It never shrinks. */
  reserve(capacity: number, lodCount = this.lodCount): void {
    while (this.#batchOf.length < capacity) this.#batchOf.push(undefined);
    const { length } = this.#batchOf;
    const old = this.#words;
    const oldStride = this.lodCount * RANGE_WORDS;
    this.lodCount = Math.max(this.lodCount, lodCount);
    const stride = this.lodCount * RANGE_WORDS;
    if (old.length === length * stride) return;
    this.#words =
      stride === oldStride ? resized(old, length * stride) : new Uint32Array(length * stride);
    for (let id = 0; stride > oldStride && id < old.length / oldStride; id++)
      this.#words.set(old.subarray(id * oldStride, (id + 1) * oldStride), id * stride);
  }

  /**
   * The ranges on the GPU. `readers` stands for the culls that may share one copy: where the scene has forked, those
   * that were recorded before keep the ranges that they have room for.
   */
  send(recording: Recording, readers: object): BufferSlice {
    const old = this.#sent;
    const { lodCount } = this;
    const isKept =
      old?.readers === readers &&
      old.lodCount === lodCount &&
      old.slice.size >= this.#words.byteLength;
    if (!isKept) this.#allocate(readers);
    if (!isKept && old)
      recording.retire({ size: old.slice.size, destroy: () => old.allocation.free() });
    const { allocation, slice } = this.#sent!;
    const write = (): void =>
      this.#unsent.send(recording.device, slice.buffer, this.#words, lodCount * RANGE_WORDS);
    if (isKept) write();
    else allocation.guard(write);
    return slice;
  }

  /** Makes its buffer again, if that has found no memory. */
  retry(): void {
    if (!this.#sent?.allocation.failure) return;
    this.#sent.allocation.free();
    this.#allocate(this.#sent.readers);
  }

  #allocate(readers: object): void {
    const allocation = this.#allocator.allocate();
    const slice = whole(allocation.create('index ranges', this.#words.byteLength));
    this.#sent = { allocation, slice, readers, lodCount: this.lodCount };
    this.#unsent.note(0, this.#batchOf.length);
  }

  #addRoom(batch: Batch, room: number): void {
    batch.room += room;
    this.#totalRoom += room;
    this.version++;
  }

  /** Its longest LOD, which need not be the first. */
  #roomOf(id: number): number {
    let room = 0;
    for (let lod = 0; lod < (this.#batchOf[id]?.lodCount ?? 0); lod++)
      room = Math.max(room, this.#words[(id * this.lodCount + lod) * RANGE_WORDS + 1]);
    return room;
  }
}

function endByteOf({ indexBytes }: Batch, ranges: ArrayLike<number>, at: number): number {
  return ranges[at + 1] === 0 ? 0 : (ranges[at] + ranges[at + 1]) * indexBytes;
}

/** Checks the ranges of one instance, and gives the longest count. */
function checkRanges(
  batch: Batch,
  ranges: ArrayLike<number>,
  first: number,
  sourceBytes: number,
): number {
  let room = 0;
  for (let at = first; at < first + batch.lodCount * RANGE_WORDS; at += RANGE_WORDS) {
    const count = ranges[at + 1];
    if (count % batch.corners !== 0)
      throw badArgument(
        `ranges[${at + 1}] is a count of ${count}; use a multiple of ${batch.corners}, for whole ${batch.corners === 2 ? 'lines' : 'triangles'}`,
      );
    const end = endByteOf(batch, ranges, at);
    if (end > sourceBytes)
      throw badArgument(
        `ranges[${at}] reads up to byte ${end} of an index buffer of ${sourceBytes}; check its mesh's indexFormat, or call setIndexBuffer first`,
      );
    room = Math.max(room, count);
  }
  return room;
}
