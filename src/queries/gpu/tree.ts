import { firstLeaf, LEAF_SIZE, ListRun, SORT_COST } from '../tree-layout.js';
import type { Allocation } from '../../gpu/allocation.js';
import { writeBytes } from '../../gpu/buffers.js';
import type { Recording } from '../../gpu/recording.js';
import { windowLength } from '../../gpu/windows.js';
import type { BoxSource } from './kernels/box-source.js';
import { NODE_BYTES, recordFit, recordOrder, type WindowTree } from './kernels/box-tree.js';
import type { ServiceContext } from './context.js';

/** What a query needs of a set's trees. */
export interface Trees {
  readonly windows: readonly WindowTree[];
  readonly allocation: Allocation;
}

/**
 * A GPU set's trees. Right answers need only that their bounds are fitted. The order is a hint,
 * renewed once the boxes that have changed could have cost the queries as much as a sort.
 */
export class GpuTree {
  /** Set while some boxes change unseen. Each search then refits for itself. */
  readDriven?: (recording: Recording) => void;
  readonly #lists: ListRun;
  readonly #context: ServiceContext;
  readonly #boxes: Allocation;
  readonly #count: number;
  readonly #borrowed: boolean;
  #trees?: Trees;
  /** The nodes are right for the boxes as the jobs queued so far leave them. */
  #fitted = false;
  #fitWaiting = false;
  /** A caller's encoder may hold a search, which has to learn of changes on the GPU. */
  #recorded = false;
  /** Boxes changed since the last sort was queued, and the box tests that they may have cost. */
  #strays = Infinity;
  #wasted = 0;

  constructor(context: ServiceContext, boxes: Allocation, count: number, borrowed: boolean) {
    this.#context = context;
    this.#boxes = boxes;
    this.#count = count;
    this.#borrowed = borrowed;
    this.#lists = new ListRun(count);
  }

  /** Call it before the change is queued or written. */
  noteChange(boxes: number): void {
    if (this.#fitted && this.#recorded) this.#markStale(this.#trees!);
    this.#strays += boxes;
    this.#fitted = false;
    this.#fitWaiting = false;
    this.#lists.restart();
  }

  /** Queues whatever makes the trees right for a list query queued next, if it should use them. */
  forList(source: BoxSource): Trees | undefined {
    // Fitting a tree costs more than testing every box, so it pays only while they stay as they are.
    const pays = !this.#borrowed && !this.readDriven && (this.#isFitted || this.#lists.next());
    return pays ? this.#prepare(source, this.#strays) : undefined;
  }

  /** The same for searches, which always do. With `Infinity` probes, any change is worth a sort. */
  forSearch(source: BoxSource, probes: number): Trees {
    // The caller's buffer may have changed at any time, but not within one submission.
    if (this.#borrowed && !this.#fitWaiting) this.noteChange(this.#count);
    if (this.readDriven && probes === Infinity) this.noteChange(this.#count);
    // A stray box swells its leaf, which any search may then have to open.
    const each = Math.min(this.#strays * LEAF_SIZE, this.#count);
    return this.#prepare(source, each && each * Math.max(probes, this.#context.tuning.leastProbes));
  }

  /** The same for a search in a caller's encoder, which must begin with the returned commands. */
  forRecordedSearch(
    source: BoxSource,
    probes: number,
  ): Trees & { refit(recording: Recording): void } {
    // What the caller's buffer holds now may not be what is searched, so it is sorted only once.
    const leaves = this.#borrowed && this.#strays < Infinity;
    const trees = leaves ? this.#allocate(source) : this.forSearch(source, probes);
    this.#recorded ||= !this.#borrowed;
    const options = { onlyIfStale: !this.#borrowed && !this.readDriven };
    return { ...trees, refit: (recording) => recordFit(recording, source, trees.windows, options) };
  }

  destroy(): void {
    this.#trees?.allocation.release();
  }

  /** As `destroy`, but a caller's encoder may still be submitted. */
  retire(): void {
    const size = this.#trees?.allocation.bytes ?? 0;
    if (this.#recorded) this.#context.recorded.retire({ size, destroy: () => this.destroy() });
    else this.destroy();
  }

  get #isFitted(): boolean {
    return this.#fitted && !this.#trees?.allocation.failure;
  }

  #prepare(source: BoxSource, waste: number): Trees {
    const trees = this.#allocate(source);
    this.#wasted += waste;
    const sorts = this.#strays === Infinity || this.#wasted > this.#count * SORT_COST;
    if (sorts) {
      this.#strays = 0;
      this.#wasted = 0;
    } else if (this.readDriven ? !trees.allocation.failure : this.#isFitted) return trees;

    const { windows, allocation } = trees;
    const { readDriven } = this;
    this.#fitted = true;
    this.#fitWaiting = true;
    this.#context.scheduler.write({
      dependencies: [this.#boxes, allocation],
      record: (recording) => {
        this.#fitWaiting = false;
        allocation.writeFailure = undefined;
        readDriven?.(recording);
        if (sorts) recordOrder(recording, source, windows);
        recordFit(recording, source, windows);
      },
      fail: (error) => {
        allocation.writeFailure ??= error;
        if (sorts) this.#strays += this.#count;
      },
    });
    return trees;
  }

  /** The buffers are made on first use. The boxes are sound, so that is tried again if it fails. */
  #allocate(source: BoxSource): Trees {
    if (this.#trees && !this.#trees.allocation.isIncomplete) return this.#trees;
    this.destroy();
    const allocation = this.#context.allocate();
    const windows: WindowTree[] = [];
    this.#trees = { windows, allocation };
    this.#strays = Infinity;
    const length = windowLength(this.#context.device, source.stride);
    for (let first = 0; first < Math.max(source.count, 1); first += length) {
      const count = Math.min(length, source.count - first);
      windows.push({
        order: allocation.create('tree order', count * 4),
        nodes: allocation.create('tree nodes', 2 * firstLeaf(count) * NODE_BYTES),
      });
    }
    return this.#trees;
  }

  #markStale({ windows, allocation }: Trees): void {
    const { device, scheduler } = this.#context;
    if (allocation.isIncomplete) return;
    for (const { nodes: buffer } of windows) {
      if (scheduler.idle) {
        allocation.guard(() => writeBytes(device, buffer, 0, new Uint8Array(NODE_BYTES)));
        continue;
      }
      scheduler.write({
        dependencies: [allocation],
        record: (recording) => recording.clear({ buffer, offset: 0, size: NODE_BYTES }),
        fail: (error) => {
          allocation.writeFailure ??= error;
        },
      });
    }
  }
}
