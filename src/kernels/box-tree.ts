import source from '../../shaders/kernels/fit-tree.wgsl?kernel';
import { whole } from '../gpu/buffers.js';
import { Kernel } from '../gpu/kernel.js';
import type { Recording } from '../gpu/recording.js';
import { Struct } from '../gpu/structs.js';
import { type BoxSource, type BoxWindow, boxWindows, sourceConstants } from './box-source.js';

const leavesKernel = new Kernel(source, 'fit_leaves');
const tierKernel = new Kernel(source, 'fit_tier');
const tierStruct = new Struct(source, 'Tier');
export const nodeStruct = new Struct(source, 'Node');

/** The tree over one window of a set: boxes are read at random, so a tree cannot span two. */
export interface WindowTree {
  readonly first: number;
  readonly count: number;
  readonly nodes: GPUBuffer;
  readonly order: GPUBuffer;
}

/** The windows of a set, each with its tree bound too. */
export function treeWindows(
  recording: Recording,
  boxes: BoxSource,
  trees: readonly WindowTree[],
): BoxWindow[] {
  return Array.from(boxWindows(recording, boxes), (window, index) => ({
    ...window,
    resources: {
      ...window.resources,
      nodes: whole(trees[index].nodes),
      order: whole(trees[index].order),
    },
  }));
}

/** Makes every node enclose its boxes as they are now, whatever the order. */
export function recordFit(
  recording: Recording,
  boxes: BoxSource,
  trees: readonly WindowTree[],
): void {
  treeWindows(recording, boxes, trees).forEach(({ resources }, index) => {
    const leaves = trees[index].nodes.size / nodeStruct.size / 2;
    recording.dispatch(leavesKernel, {
      resources,
      constants: sourceConstants(boxes),
      threads: leaves,
    });
    for (let first = leaves / 2; first >= 1; first /= 2) {
      recording.dispatch(tierKernel, {
        resources: { ...resources, tier: recording.params(tierStruct, { first }) },
        threads: first,
      });
    }
  });
}
