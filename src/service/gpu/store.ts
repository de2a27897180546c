import type { Allocation } from '../../gpu/allocation.js';
import { checkStorageBuffer, writeBytes } from '../../gpu/buffers.js';
import type { Subject } from '../../gpu/jobs.js';
import type { Recording } from '../../gpu/recording.js';
import type { BoxSource } from '../../kernels/box-source.js';
import { IndexListGuess } from '../../kernels/compact.js';
import { ANCHOR_BYTES, BOX_BYTES, type BoxLayout, packBoxes } from '../../packing/boxes.js';
import { badArgument, checkInteger, checkMultiple, checkObject } from '../../packing/checks.js';
import { needsDoublePrecision } from '../../packing/precision.js';
import type { Store } from '../backend.js';
import type { BoxBuffer } from '../types.js';
import type { Context } from './context.js';

/** A binding of the smallest legal limit still holds a whole window. */
export const MAX_STRIDE = 65536;

let lastVersion = 0;

/** A box set on the GPU: in buffers of ours, or borrowed from the caller. */
export class GpuStore implements Store {
  readonly count: number;
  readonly allocation: Allocation;
  readonly borrowed: boolean;
  readonly listGuess: IndexListGuess;
  /** Replaced, never changed, so that a queued job keeps the one it was made with. */
  source: BoxSource;
  /** Unique to this set's present content. */
  version = ++lastVersion;
  readonly #context: Context;

  private constructor(context: Context, count: number, borrowed: BoxSource | undefined) {
    context.checkCount(count);
    this.#context = context;
    this.count = count;
    this.listGuess = new IndexListGuess(count);
    this.allocation = context.allocate();
    this.borrowed = borrowed !== undefined;
    this.source = borrowed ?? {
      buffer: this.allocation.create('boxes', count * BOX_BYTES),
      offset: 0,
      stride: BOX_BYTES,
      count,
      layout: 'min-max',
    };
  }

  static blank(context: Context, count: number): GpuStore {
    return new GpuStore(context, count, undefined);
  }

  static borrow(context: Context, data: BoxBuffer, layout: BoxLayout): GpuStore {
    checkObject('data', data, ['buffer', 'count', 'offset', 'stride']);
    const { buffer, count, offset = 0, stride = BOX_BYTES } = data;
    checkInteger('data.count', count, 0, Infinity);
    checkMultiple('data.offset', offset, 4, 0);
    checkInteger('data.stride', stride, BOX_BYTES, MAX_STRIDE);
    checkMultiple('data.stride', stride, 4, BOX_BYTES);
    context.checkCount(count);
    checkStorageBuffer(
      'data.buffer',
      buffer,
      count === 0 ? 0 : offset + (count - 1) * stride + BOX_BYTES,
    );
    return new GpuStore(context, count, { buffer, offset, stride, count, layout });
  }

  /** Fills a set that no job has seen yet. */
  fill(data: ArrayLike<number>, layout: BoxLayout): void {
    this.#upload(0, data, layout, true);
  }

  update(firstIndex: number, data: ArrayLike<number>, layout: BoxLayout): void {
    this.checkWritable('boxes');
    this.#upload(firstIndex, data, layout, this.#context.scheduler.idle);
  }

  checkWritable(name: string): void {
    if (this.borrowed)
      throw badArgument(`${name} lives in your own GPUBuffer; write to that buffer yourself`);
  }

  /** Gives the set anchors. They start at zero, which leaves its boxes where they are. */
  anchor(): void {
    if (this.source.anchors) return;
    this.source = {
      ...this.source,
      anchors: this.allocation.create('anchors', this.count * ANCHOR_BYTES),
    };
  }

  /** Queues a change, after every query made so far. */
  change(inputs: readonly Subject[], record: (recording: Recording) => void): void {
    const { allocation } = this;
    this.version = ++lastVersion;
    this.#context.scheduler.write({
      subjects: [allocation, ...inputs],
      record,
      fail: (error) => (allocation.writeFailure ??= error),
    });
  }

  destroy(): void {
    this.allocation.release();
  }

  #upload(first: number, data: ArrayLike<number>, layout: BoxLayout, direct: boolean): void {
    if (needsDoublePrecision(data)) this.anchor();
    const { buffer, anchors } = this.source;
    const packed = packBoxes(data, layout, anchors !== undefined);
    const parts = [{ target: buffer, offset: first * BOX_BYTES, floats: packed.corners }];
    if (anchors)
      parts.push({ target: anchors, offset: first * ANCHOR_BYTES, floats: packed.anchors! });

    for (const { target, offset, floats } of parts) {
      if (direct) {
        this.version = ++lastVersion;
        this.allocation.guard(() => writeBytes(this.#context.device, target, offset, floats));
      } else {
        const snapshot = this.#context.snapshot(floats, this.allocation);
        this.change(snapshot.subjects, (recording) =>
          recording.copy(snapshot.locate(recording), target, offset),
        );
      }
    }
  }
}
