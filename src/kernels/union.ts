import source from '../../shaders/kernels/union.wgsl?kernel';
import { alignUp } from '../gpu/buffers.js';
import type { Rows } from '../gpu/jobs.js';
import { Kernel } from '../gpu/kernel.js';
import type { Recording } from '../gpu/recording.js';
import { Struct } from '../gpu/structs.js';
import { BOX_BYTES } from '../packing/boxes.js';
import { type BoxSource, boxWindows, sourceConstants } from './box-source.js';
import { outputResources } from './rows.js';
import { spreadThreads } from './windows.js';

const boxesKernel = new Kernel(source, 'reduce_boxes');
const partialsKernel = new Kernel(source, 'reduce_partials');
const writeKernel = new Kernel(source, 'write_union');
const reductionStruct = new Struct(source, 'Reduction');

const ITEMS_A_THREAD = 128;

/** Every thread of a workgroup writes a partial result, even one with no items. */
function partialCount(items: number): number {
  return alignUp(spreadThreads(items, ITEMS_A_THREAD), boxesKernel.workgroupSize);
}

/** Writes the union as one box in each row. A row with room for two gets what narrowing lost as well. */
export function recordUnion(recording: Recording, boxes: BoxSource, output: Rows): void {
  const windows = [...boxWindows(recording, boxes)];
  const firstLevel = windows.reduce((sum, window) => sum + partialCount(window.count), 0);
  const secondLevel = partialCount(firstLevel);
  const partials = recording.scratch(
    (firstLevel + secondLevel + 1) * source.bindings.partials.stride,
  );

  let destination = 0;
  for (const { count, resources } of windows) {
    const reduction = recording.params(reductionStruct, { destination });
    recording.dispatch(boxesKernel, {
      resources: { ...resources, partials, reduction },
      constants: sourceConstants(boxes),
      threads: partialCount(count),
    });
    destination += partialCount(count);
  }
  recording.dispatch(partialsKernel, {
    resources: {
      partials,
      reduction: recording.params(reductionStruct, { count: firstLevel, destination }),
    },
    threads: secondLevel,
  });
  const reduction = recording.params(reductionStruct, { source: firstLevel, count: secondLevel });
  recording.dispatch(writeKernel, {
    resources: { partials, reduction, ...outputResources(recording, output) },
    constants: { KEEP_LOW_PARTS: output.stride > BOX_BYTES },
    threads: 1,
    rows: output.size / output.stride,
  });
}
