import source from '../../shaders/kernels/distance.wgsl?kernel';
import type { Rows } from '../gpu/jobs.js';
import { Kernel } from '../gpu/kernel.js';
import type { Recording } from '../gpu/recording.js';
import { Struct } from '../gpu/structs.js';
import type { SplitPosition } from '../packing/precision.js';
import { type BoxSource, boxWindows, sourceConstants } from './box-source.js';
import { outputResources } from '../primitives/rows.js';
import { spreadThreads } from '../gpu/windows.js';

const kernel = new Kernel(source, 'distance_sq');
const pointStruct = new Struct(source, 'WorldPosition');

/** Writes an f32 a box for each point. */
export function recordDistances(
  recording: Recording,
  boxes: BoxSource,
  points: readonly SplitPosition[],
  output: Rows,
): void {
  const shared = {
    queries: recording.upload(pointStruct.pack(points)),
    ...outputResources(recording, output),
  };
  for (const window of boxWindows(recording, boxes)) {
    recording.dispatch(kernel, {
      resources: { ...window.resources, ...shared },
      constants: sourceConstants(boxes),
      threads: spreadThreads(window.count, recording.tuning.light),
      rows: points.length,
    });
  }
}
