import {
  CLUSTER_LEAVES,
  firstLeaf,
  LEAF_SIZE,
  SortPolicy,
  spatialOrder,
} from '../../cpu/box-order.js';
import type { Allocation } from '../../gpu/allocation.js';
import { writeBytes } from '../../gpu/buffers.js';
import type { Hold, Query } from '../../gpu/jobs.js';
import { type BoxSource } from '../../kernels/box-source.js';
import { windowLength } from '../../kernels/windows.js';
import { nodeStruct, recordFit, type WindowTree } from '../../kernels/box-tree.js';
import { recordExport } from '../../kernels/export-boxes.js';
import { BOX_BYTES, BOX_NUMBERS } from '../../packing/boxes.js';
import type { Context } from './context.js';

/** The clusters whose sizes stand for the whole tree: this many runs of this many. */
const SAMPLE_RUNS = 8;
const SAMPLE_RUN = 32;

type ReadAhead = Parameters<Hold['run']>[0];

/**
 * A GPU set's trees. The GPU fits their bounds, which is all that right answers need. The order
 * comes from the CPU's sort, for which the boxes are read back once.
 */
export class GpuTree {
  policy: SortPolicy;
  readonly #context: Context;
  readonly #boxes: Allocation;
  #allocation?: Allocation;
  #windows: WindowTree[] = [];
  /** The nodes are right for the boxes as the jobs queued so far leave them. */
  #fitted = false;
  #fitWaiting = false;
  #reviewWaiting = false;

  constructor(context: Context, boxes: Allocation, count: number) {
    this.#context = context;
    this.#boxes = boxes;
    this.policy = new SortPolicy(count);
  }

  get isFitted(): boolean {
    return this.#fitted && !this.#allocation?.failure;
  }

  noteChange(boxes: number): void {
    this.policy.noteChange(boxes);
    this.#fitted = this.#fitWaiting = false;
  }

  /** The caller's buffer may have changed at any time, but not within one batch. */
  noteUnknownChange(count: number): void {
    if (!this.#fitWaiting) this.noteChange(count);
  }

  /** Queues whatever makes the trees right, and tight enough, for a query queued next. */
  prepare(
    source: BoxSource,
    probes: number,
    { sortIfStale = false } = {},
  ): { windows: readonly WindowTree[]; allocation: Allocation } {
    const allocation = this.allocate(source).allocation;
    const stale = sortIfStale && this.policy.isStale();
    const due = this.policy.needsReview(probes) && !this.#reviewWaiting;
    const review = (stale || due) && source.count > 0;
    if (!this.isFitted && !(review && !this.policy.everSorted)) this.#queueFit(source, allocation);
    if (review) {
      this.#reviewWaiting = true;
      const { edits } = this.policy;
      const run: Hold['run'] = (read, isHolding) =>
        this.#review(source, read, isHolding, { edits, stale }).finally(
          () => (this.#reviewWaiting = false),
        );
      this.#context.scheduler.hold({ subjects: [this.#boxes, allocation], run });
      this.#queueFit(source, allocation);
    }
    return { windows: this.#windows, allocation };
  }

  /** The buffers, made on first use with the boxes in their own order. */
  allocate(source: BoxSource): { windows: readonly WindowTree[]; allocation: Allocation } {
    if (this.#allocation?.isIncomplete) this.#startOver(source.count);
    if (this.#allocation) return { windows: this.#windows, allocation: this.#allocation };
    const { device } = this.#context;
    const allocation = (this.#allocation = this.#context.allocate());
    const length = windowLength(device, source.stride);
    for (let first = 0; first < Math.max(source.count, 1); first += length) {
      const count = Math.min(length, source.count - first);
      const order = allocation.create('tree order', count * 4);
      allocation.guard(() =>
        writeBytes(
          device,
          order,
          0,
          new Uint32Array(count).map((_, index) => index),
        ),
      );
      this.#windows.push({
        first,
        count,
        order,
        nodes: allocation.create('tree nodes', 2 * firstLeaf(count) * nodeStruct.size),
      });
    }
    return { windows: this.#windows, allocation };
  }

  destroy(): void {
    this.#allocation?.release();
  }

  /** The boxes are sound, so a tree that found no memory is tried again. */
  #startOver(count: number): void {
    this.destroy();
    this.#allocation = undefined;
    this.#windows = [];
    this.#fitted = this.#fitWaiting = false;
    this.policy = new SortPolicy(count);
  }

  #queueFit(source: BoxSource, allocation: Allocation): void {
    this.#fitted = this.#fitWaiting = true;
    this.#context.scheduler.write({
      subjects: [this.#boxes, allocation],
      record: (recording) => {
        this.#fitWaiting = false;
        allocation.writeFailure = undefined;
        recordFit(recording, source, this.#windows);
      },
      fail: (error) => (allocation.writeFailure ??= error),
    });
  }

  async #review(
    source: BoxSource,
    read: ReadAhead,
    isHolding: () => boolean,
    { edits, stale }: { edits: number; stale: boolean },
  ): Promise<void> {
    // A sort queued ahead of this one may have seen the same boxes.
    const worthSorting = stale
      ? this.policy.isStale(edits)
      : !this.policy.everSorted || this.policy.review(await read(this.#sampleQuery()));
    if (!worthSorting) return;
    const corners = await read({
      subjects: [this.#boxes],
      input: undefined,
      bytes: source.count * BOX_BYTES,
      record: (recording, _, output) => recordExport(recording, source, {}, output),
      decode: (bytes) => new Float32Array(bytes),
    });
    // Once work has been forced past this, a new order would no longer be followed by a fit.
    if (!isHolding()) return;
    const sizes = this.#windows.flatMap(({ first, count, order: buffer }) => {
      const own = corners.subarray(first * BOX_NUMBERS, (first + count) * BOX_NUMBERS);
      const order = spatialOrder(own);
      this.#allocation!.guard(() => writeBytes(this.#context.device, buffer, 0, order));
      return sampledRuns(count).flatMap(({ start, length }) =>
        Array.from({ length }, (_, i) => clusterSize(own, order, start + i)),
      );
    });
    this.policy.noteSorted(sizes, edits);
  }

  #sampleQuery(): Query<undefined, number[]> {
    const runs = this.#windows.flatMap(({ count, nodes }) =>
      sampledRuns(count).map(({ start, length }) => ({
        buffer: nodes,
        offset: (firstLeaf(count) / CLUSTER_LEAVES + start) * nodeStruct.size,
        size: length * nodeStruct.size,
      })),
    );
    return {
      subjects: [this.#allocation!],
      input: undefined,
      bytes: runs.reduce((sum, run) => sum + run.size, 0),
      record: (recording, _, { buffer, offset }) => {
        let at = offset;
        for (const run of runs) {
          recording.copy(run, buffer, at);
          at += run.size;
        }
      },
      decode: (bytes) =>
        Array.from({ length: bytes.byteLength / nodeStruct.size }, (_, index) => {
          const node = new Float32Array(bytes, index * nodeStruct.size);
          return [0, 1, 2].reduce(
            (sum, axis) =>
              sum + node[nodeStruct.word('max') + axis] - node[nodeStruct.word('min') + axis],
            0,
          );
        }),
    };
  }
}

function sampledRuns(count: number): { start: number; length: number }[] {
  const clusters = Math.ceil(count / LEAF_SIZE / CLUSTER_LEAVES);
  if (clusters <= SAMPLE_RUNS * SAMPLE_RUN) return [{ start: 0, length: clusters }];
  return Array.from({ length: SAMPLE_RUNS }, (_, run) => ({
    start: Math.floor((run * clusters) / SAMPLE_RUNS),
    length: SAMPLE_RUN,
  }));
}

/** The sum of a cluster's sides, as its node will have it. */
function clusterSize(corners: Float32Array, order: Uint32Array, cluster: number): number {
  const length = LEAF_SIZE * CLUSTER_LEAVES;
  const members = Array.from(order.subarray(cluster * length, (cluster + 1) * length));
  const usable = members.filter((index) => Number.isFinite(corners[index * BOX_NUMBERS]));
  const column = (part: number): number[] =>
    usable.map((index) => corners[index * BOX_NUMBERS + part]);
  return [0, 1, 2].reduce(
    (sum, axis) => sum + Math.max(...column(axis + 3)) - Math.min(...column(axis)),
    0,
  );
}
