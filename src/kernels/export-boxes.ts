import source from '../../shaders/kernels/export-boxes.wgsl?kernel';
import type { Range } from '../gpu/buffers.js';
import { Kernel } from '../gpu/kernel.js';
import type { Recording } from '../gpu/recording.js';
import { Struct, type StructValues } from '../gpu/structs.js';
import { BOX_BYTES } from '../packing/boxes.js';
import { type BoxSource, boxRange, boxWindows, sourceConstants } from './box-source.js';
import { outputResources } from './rows.js';
import { spreadThreads } from './windows.js';

const kernel = new Kernel(source, 'export_boxes');
const originStruct = new Struct(source, 'WorldPosition');

const BOXES_A_THREAD = 32;

/** Writes min-max floats, measured from an origin given as `world.split` makes it. */
export function recordExport(
  recording: Recording,
  boxes: BoxSource,
  from: StructValues,
  output: Range,
): void {
  const origin = recording.params(originStruct, from);
  for (const { first, count, resources } of boxWindows(recording, boxes, BOX_BYTES)) {
    recording.dispatch(kernel, {
      resources: {
        ...resources,
        origin,
        ...outputResources(recording, boxRange(output, first, count)),
      },
      constants: sourceConstants(boxes),
      threads: spreadThreads(count, BOXES_A_THREAD),
    });
  }
}
