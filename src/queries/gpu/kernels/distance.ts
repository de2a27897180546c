import source from '../../../../shaders/queries/distance.wgsl?kernel';
import type { Rows } from '../../../gpu/readback/jobs.js';
import { shaderOf } from '../../../gpu/shader.js';
import type { Recording } from '../../../gpu/recording.js';
import type { SplitPosition } from '../../../validate/precision.js';
import { type BoxSource, boxWindows, inStoredOrder } from './box-source.js';
import { recordFill } from './fill-rows.js';
import { outputResources } from '../../../gpu/primitives/rows.js';
import { spreadThreads } from '../../../gpu/windows.js';

const { kernels, structs } = shaderOf(source);

const INFINITY_BITS = 0x7f800000;

/** Writes an f32 a box for each point. */
export function recordDistances(
  recording: Recording,
  boxes: BoxSource,
  points: readonly SplitPosition[],
  output: Rows,
): void {
  const shared = {
    queries: recording.upload(structs.WorldPosition.pack(points)),
    ...outputResources(recording, output),
  };
  if (boxes.live) recordFill(recording, shared, INFINITY_BITS);
  for (const window of boxWindows(recording, inStoredOrder(boxes))) {
    recording.dispatch(
      kernels.distance_sq,
      [spreadThreads(window.count, recording.tuning.light), points.length],
      window.resources,
      shared,
    );
  }
}
