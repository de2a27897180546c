import source from '../../../../shaders/queries/export-boxes.wgsl?kernel';
import type { BufferSlice } from '../../../gpu/buffers.js';
import { shaderOf } from '../../../gpu/shader.js';
import type { Recording } from '../../../gpu/recording.js';
import { BOX_BYTES } from '../../../validate/boxes.js';
import type { SplitPosition } from '../../../validate/precision.js';
import { type BoxSource, boxRange, boxWindows } from './box-source.js';
import { outputResources } from '../../../gpu/primitives/rows.js';
import { spreadThreads } from '../../../gpu/windows.js';

const { kernels, structs } = shaderOf(source);

/** Writes min-max floats, measured from an origin. */
export function recordExport(
  recording: Recording,
  boxes: BoxSource,
  from: SplitPosition,
  output: BufferSlice,
): void {
  const origin = recording.params(structs.WorldPosition, from);
  for (const { first, count, resources } of boxWindows(recording, boxes, BOX_BYTES)) {
    recording.dispatch(
      kernels.export_boxes,
      spreadThreads(count, recording.tuning.light),
      resources,
      outputResources(recording, boxRange(output, first, count)),
      { origin },
    );
  }
}
