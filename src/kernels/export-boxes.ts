import source from '../../shaders/kernels/export-boxes.wgsl?kernel';
import type { Range } from '../gpu/buffers.js';
import { Kernel } from '../gpu/kernel.js';
import type { Recording } from '../gpu/recording.js';
import { Struct } from '../gpu/structs.js';
import { BOX_BYTES } from '../packing/boxes.js';
import type { SplitPosition } from '../packing/precision.js';
import { type BoxSource, boxRange, boxWindows, sourceConstants } from './box-source.js';
import { outputResources } from '../primitives/rows.js';
import { spreadThreads } from '../gpu/windows.js';

const kernel = new Kernel(source, 'export_boxes');
const originStruct = new Struct(source, 'WorldPosition');

/** Writes min-max floats, measured from an origin. */
export function recordExport(
  recording: Recording,
  boxes: BoxSource,
  from: SplitPosition,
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
      threads: spreadThreads(count, recording.tuning.light),
    });
  }
}
