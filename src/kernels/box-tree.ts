import fitSource from '../../shaders/kernels/fit-tree.wgsl?kernel';
import orderSource from '../../shaders/kernels/order-tree.wgsl?kernel';
import { whole } from '../gpu/buffers.js';
import { Kernel, type Warmup } from '../gpu/kernel.js';
import type { Recording, Resources } from '../gpu/recording.js';
import { Struct } from '../gpu/structs.js';
import { spreadThreads } from '../gpu/windows.js';
import { FEW_ITEMS, SpatialSort, spatialSortWarmups } from '../primitives/spatial-sort.js';
import {
  type BoxSource,
  type BoxWindow,
  boxWindows,
  PLAIN_BOXES,
  sourceConstants,
} from './box-source.js';

const locateKernel = new Kernel(orderSource, 'locate_boxes');
const orderKernel = new Kernel(orderSource, 'store_order');
const leavesKernel = new Kernel(fitSource, 'fit_leaves');
const tiersKernel = new Kernel(fitSource, 'fit_tiers');
const fitStruct = new Struct(fitSource, 'Fit');
export const NODE_BYTES = fitSource.structs.Node.size;

/** The nodes under a thread of `fit_tiers`. */
const TIER_SPAN = 32;

export const treeWarmups: readonly Warmup[] = [
  locateKernel.warmup(PLAIN_BOXES),
  orderKernel.warmup({}),
  leavesKernel.warmup(PLAIN_BOXES),
  tiersKernel.warmup({}),
  ...spatialSortWarmups,
];

/** The tree over one window of a set: boxes are read at random, so a tree cannot span two. */
export interface WindowTree {
  readonly nodes: GPUBuffer;
  readonly order: GPUBuffer;
}

/** The windows of a set, each with its tree bound too. */
export function treeWindows(
  recording: Recording,
  boxes: BoxSource,
  trees: readonly WindowTree[],
): (BoxWindow & { resources: Resources<'nodes' | 'order'> })[] {
  return Array.from(boxWindows(recording, boxes), (window, index) => ({
    ...window,
    resources: {
      ...window.resources,
      nodes: whole(trees[index].nodes),
      order: whole(trees[index].order),
    },
  }));
}

/** Puts each tree's boxes in an order that makes its nodes compact. A fit must follow. */
export function recordOrder(
  recording: Recording,
  boxes: BoxSource,
  trees: readonly WindowTree[],
): void {
  if (boxes.count <= FEW_ITEMS) return;
  const windows = treeWindows(recording, boxes, trees);
  const sort = new SpatialSort(recording.device, windows[0].count);
  recording.retire(sort.buffer);
  for (const { count, resources } of windows) {
    const threads = spreadThreads(count, recording.tuning.light);
    const constants = sourceConstants(boxes);
    recording.dispatch(locateKernel, {
      resources: { ...resources, ...sort.space },
      constants,
      threads,
    });
    sort.start(recording, count);
    sort.advance(recording);
    recording.dispatch(orderKernel, { resources: { ...resources, ...sort.space }, threads });
  }
}

/**
 * Makes every node enclose its boxes as they are now, whatever the order. With `onlyIfStale`, for
 * commands that run at an unknown time, it does nothing unless a change has cleared node 0.
 */
export function recordFit(
  recording: Recording,
  boxes: BoxSource,
  trees: readonly WindowTree[],
  { onlyIfStale = false } = {},
): void {
  for (const { resources } of treeWindows(recording, boxes, trees)) {
    const withFit = (count: number): typeof resources & Resources<'fit'> => ({
      ...resources,
      fit: recording.params(fitStruct, { count, only_if_stale: onlyIfStale }),
    });
    const leaves = resources.nodes.size / NODE_BYTES / 2;
    const constants = sourceConstants(boxes);
    recording.dispatch(leavesKernel, { resources: withFit(leaves), constants, threads: leaves });
    for (let count = leaves; count > 1; count /= TIER_SPAN)
      recording.dispatch(tiersKernel, { resources: withFit(count), threads: count / TIER_SPAN });
  }
}
