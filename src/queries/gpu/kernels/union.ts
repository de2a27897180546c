import source from '../../../../shaders/queries/union.wgsl?kernel';
import { alignUp } from '../../../gpu/buffers.js';
import type { Rows } from '../../../gpu/readback/jobs.js';
import { shaderOf } from '../../../gpu/shader.js';
import type { Recording, Resources } from '../../../gpu/recording.js';
import { BOX_BYTES } from '../../../validate/boxes.js';
import { type BoxSource, boxWindows, inStoredOrder } from './box-source.js';
import { outputResources } from '../../../gpu/primitives/rows.js';
import { spreadThreads } from '../../../gpu/windows.js';

const { kernels, structs } = shaderOf(source);

/** Writes the union as one box in each row. A row with room for two gets what narrowing lost as well. */
export function recordUnion(recording: Recording, boxes: BoxSource, output: Rows): void {
  const { workgroupSize } = kernels.reduce_boxes;
  // Every thread of a workgroup writes a partial result, even one with no items.
  const resultsOf = (items: number): number =>
    alignUp(spreadThreads(items, recording.tuning.united), workgroupSize);
  const windows = [...boxWindows(recording, inStoredOrder(boxes))];
  const levels = [windows.reduce((sum, window) => sum + resultsOf(window.count), 0)];
  while (levels.at(-1)! > workgroupSize) levels.push(resultsOf(levels.at(-1)!));
  const total = levels.reduce((sum, count) => sum + count, 1);
  const partials = recording.scratch(total * source.structs.Extremes.size);
  const step = (
    first: number,
    count: number,
    destination: number,
  ): Resources<'partials' | 'reduction'> => ({
    partials,
    reduction: recording.params(structs.Reduction, { source: first, count, destination }),
  });

  let end = 0;
  for (const { count, resources } of windows) {
    recording.dispatch(kernels.reduce_boxes, resultsOf(count), resources, step(0, count, end));
    end += resultsOf(count);
  }
  for (const count of levels.slice(0, -1)) {
    const threads = resultsOf(count);
    recording.dispatch(kernels.reduce_partials, threads, step(end - count, count, end));
    end += threads;
  }
  const last = levels.at(-1)!;
  recording.dispatch(
    kernels.write_union,
    [1, output.size / output.stride],
    step(end - last, last, end),
    outputResources(recording, output),
    { KEEP_LOW_PARTS: output.stride > BOX_BYTES },
  );
}
