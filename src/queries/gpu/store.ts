import type { Allocation } from '../../gpu/allocation.js';
import { readRecords } from '../../gpu/buffer-arguments.js';
import { writeBytes } from '../../gpu/buffers.js';
import type { Dependency } from '../../gpu/readback/jobs.js';
import type { Recording } from '../../gpu/recording.js';
import type { BoxSource } from './kernels/box-source.js';
import { IndexListGuess } from '../../gpu/primitives/compact.js';
import {
  ANCHOR_BYTES,
  BOX_BYTES,
  numbersOf,
  packBoxes,
  type ShapeLayout,
} from '../../validate/boxes.js';
import { badArgument } from '../../validate/arguments.js';
import { needsDoublePrecision } from '../../validate/precision.js';
import type { BoxStore } from '../backend.js';
import type { BoxBuffer } from '../types.js';
import type { ServiceContext } from './context.js';
import { GpuTree } from './tree.js';

let lastVersion = 0;

/** A box set on the GPU: in buffers of ours, or borrowed from the caller. */
export class GpuStore implements BoxStore {
  readonly allocation: Allocation;
  readonly round: boolean;
  tree: GpuTree;
  readonly borrowed: boolean;
  listGuess: IndexListGuess;
  /** Replaced, never changed, so that a queued job keeps the one it was made with. */
  source: BoxSource;
  /** Unique to this set's present content. */
  version = ++lastVersion;
  /** For a live set with driven ids: records what each query needs first. */
  readDriven?: (recording: Recording) => void;
  /** A caller's encoder may hold a query on it. */
  isRecorded = false;
  readonly #context: ServiceContext;

  protected constructor(
    context: ServiceContext,
    count: number,
    round: boolean,
    borrowed: BoxSource | undefined,
    { isLive = false } = {},
  ) {
    context.checkCount(count);
    this.#context = context;
    this.round = round;
    this.listGuess = new IndexListGuess(count);
    this.allocation = context.allocate();
    this.tree = new GpuTree(context, this.allocation, count, borrowed !== undefined && !isLive);
    this.borrowed = borrowed !== undefined;
    this.source = borrowed ?? {
      buffer: this.allocation.create('boxes', count * BOX_BYTES),
      offset: 0,
      stride: BOX_BYTES,
      count,
      layout: 'min-max',
      round,
    };
  }

  get count(): number {
    return this.source.count;
  }

  static blank(context: ServiceContext, count: number, round: boolean): GpuStore {
    return new GpuStore(context, count, round, undefined);
  }

  static borrow(context: ServiceContext, data: BoxBuffer, layout: ShapeLayout): GpuStore {
    const checkCount = (count: number): void => context.checkCount(count);
    const records = readRecords('data', data, {
      size: numbersOf(layout) * 4,
      alignment: 4,
      checkCount,
    });
    const round = layout === 'center-radius';
    return new GpuStore(context, records.count, round, { ...records, layout, round });
  }

  /** Fills a set that no job has seen yet. */
  fill(data: ArrayLike<number>, layout: ShapeLayout): void {
    this.#upload(0, data, layout, true);
  }

  update(firstIndex: number, data: ArrayLike<number>, layout: ShapeLayout): void {
    this.checkWritable('boxes');
    this.tree.noteChange(data.length / numbersOf(layout));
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
  change(inputs: readonly Dependency[], record: (recording: Recording) => void): void {
    const { allocation } = this;
    this.version = ++lastVersion;
    this.#context.scheduler.write({
      dependencies: [allocation, ...inputs],
      record,
      fail: (error) => {
        allocation.writeFailure ??= error;
      },
    });
  }

  /** For a live set: its boxes have changed, and may be more than before. */
  protected follow(source: BoxSource): void {
    if (source.count !== this.source.count) {
      this.tree.retire();
      this.tree = new GpuTree(this.#context, this.allocation, source.count, false);
      this.listGuess = new IndexListGuess(source.count);
    }
    this.source = source;
    this.version = ++lastVersion;
  }

  destroy({ isDropped = false } = {}): void {
    const destroy = (): void => {
      this.allocation.release();
      this.tree.destroy();
    };
    if (isDropped && this.isRecorded)
      this.#context.recorded.retire({ size: this.allocation.bytes, destroy });
    else destroy();
  }

  #upload(first: number, data: ArrayLike<number>, layout: ShapeLayout, direct: boolean): void {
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
        this.change(snapshot.dependencies, (recording) =>
          recording.copy(snapshot.locate(recording), target, offset),
        );
      }
    }
  }
}
