import fitSource from '../../../../shaders/queries/fit-tree.wgsl?kernel';
import orderSource from '../../../../shaders/queries/order-tree.wgsl?kernel';
import { whole } from '../../../gpu/buffers.js';
import { shaderOf } from '../../../gpu/shader.js';
import type { Recording, Resources } from '../../../gpu/recording.js';
import { spreadThreads } from '../../../gpu/windows.js';
import {
  FEW_ITEMS,
  SpatialSort,
  spatialSortKernels,
} from '../../../gpu/primitives/spatial-sort.js';
import { type BoxSource, type BoxWindow, boxWindows } from './box-source.js';

const orderShader = shaderOf(orderSource);
const fitShader = shaderOf(fitSource);
export const NODE_BYTES = fitSource.structs.Node.size;

/** The nodes under a thread of `fit_tiers`. */
const TIER_SPAN = 32;

export const treeKernels = [
  ...Object.values({ ...orderShader.kernels, ...fitShader.kernels }),
  ...spatialSortKernels,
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
    recording.dispatch(orderShader.kernels.locate_boxes, threads, resources, sort.space);
    sort.start(recording, count);
    sort.advance(recording);
    recording.dispatch(orderShader.kernels.store_order, threads, resources, sort.space);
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
    const fit = (count: number): Resources<'fit'> => ({
      fit: recording.params(fitShader.structs.Fit, { count, only_if_stale: onlyIfStale }),
    });
    const leaves = resources.nodes.size / NODE_BYTES / 2;
    recording.dispatch(fitShader.kernels.fit_leaves, leaves, resources, fit(leaves));
    for (let count = leaves; count > 1; count /= TIER_SPAN)
      recording.dispatch(fitShader.kernels.fit_tiers, count / TIER_SPAN, resources, fit(count));
  }
}
