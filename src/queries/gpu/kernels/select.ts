import source from '../../../../shaders/queries/select.wgsl?kernel';
import { CLUSTER_LEAVES, LEAF_SIZE } from '../../tree-layout.js';
import type { Rows } from '../../../gpu/readback/jobs.js';
import { shaderOf } from '../../../gpu/shader.js';
import type { Recording } from '../../../gpu/recording.js';
import type { ValuesOf } from '../../../gpu/structs.js';
import * as world from '../../../math/world.js';
import { ORIGIN } from '../../../validate/planes.js';
import type { Selection } from '../../selections.js';
import { type BoxSource, boxWindows, inStoredOrder } from './box-source.js';
import { grid, outputResources, shouldTranspose } from '../../../gpu/primitives/rows.js';
import { spreadThreads } from '../../../gpu/windows.js';
import { treeWindows, type WindowTree } from './box-tree.js';
import { frustumInput } from './classify.js';
import { recordCompaction } from '../../../gpu/primitives/compact.js';

const { kernels, structs } = shaderOf(source);

/** Covers the rounding of a squared distance, so that a box at exactly the radius is kept. */
const RADIUS_SLACK = 1 + 2 ** -19;

const UNUSED: ValuesOf<typeof structs.Selection> = {
  frustum: [],
  first_high: ORIGIN,
  first_low: ORIGIN,
  second_high: ORIGIN,
  second_low: ORIGIN,
  radius_sq: 0,
};

export const selectKernels = Object.values(kernels);

/** The shader's `KIND`. Selections of one kind can share a dispatch. */
export function kindOf(selection: Selection): number {
  if (selection.kind === 'frustum') return selection.exact ? 1 : 0;
  return selection.kind === 'radius' ? 2 : 3;
}

function selectionValues(boxes: BoxSource, selection: Selection): typeof UNUSED {
  if (selection.kind === 'frustum') {
    const { frustum, origin } = frustumInput(boxes, selection.frustum);
    return { ...UNUSED, frustum, first_high: origin };
  }
  const { high, low } = world.split(
    selection.kind === 'radius' ? selection.point : selection.minAtMost,
  );
  if (selection.kind === 'radius') {
    // The low part is narrowed too, and its error is not relative to the radius.
    const radius = selection.radius + Math.hypot(low.x, low.y, low.z) * 2 ** -21;
    return {
      ...UNUSED,
      first_high: high,
      first_low: low,
      radius_sq: radius * radius * RADIUS_SLACK,
    };
  }
  const second = world.split(selection.maxAtLeast);
  return {
    ...UNUSED,
    first_high: high,
    first_low: low,
    second_high: second.high,
    second_low: second.low,
  };
}

/** Writes a count and ascending indices for each selection, through the trees if they are given. */
export function recordSelect(
  recording: Recording,
  boxes: BoxSource,
  selections: readonly Selection[],
  output: Rows,
  trees?: readonly WindowTree[],
): void {
  const rows = selections.length;
  const queries = recording.upload(
    structs.Selection.pack(selections.map((selection) => selectionValues(boxes, selection))),
  );
  const { marked, clusters } = recording.tuning;
  const constants = { KIND: kindOf(selections[0]), MARKED: marked };
  const stored = inStoredOrder(boxes);
  recordCompaction(recording, boxes.count, output, (masks) => {
    const transposed = !trees && shouldTranspose(stored.count / marked, rows);
    const { rows: layout, output: marks } = outputResources(recording, masks, transposed);
    const shared = { queries, rows: layout, marks };
    if (trees || marked < 32 || boxes.live) recording.clear(masks);
    for (const { count, resources } of trees ? treeWindows(recording, boxes, trees) : []) {
      const threads = spreadThreads(count, clusters * CLUSTER_LEAVES * LEAF_SIZE);
      recording.dispatch(kernels.mark_clusters, [threads, rows], resources, shared, constants);
    }
    for (const { count, resources } of trees ? [] : boxWindows(recording, stored)) {
      const size = grid(spreadThreads(count, marked), rows, transposed);
      recording.dispatch(kernels.mark_boxes, size, resources, shared, constants);
    }
  });
}
