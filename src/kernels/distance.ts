import source from '../../shaders/kernels/distance.wgsl?kernel';
import type { Rows } from '../gpu/jobs.js';
import { Kernel } from '../gpu/kernel.js';
import type { Recording } from '../gpu/recording.js';
import { Struct, type StructValues } from '../gpu/structs.js';
import { type BoxSource, boxWindows, sourceConstants } from './box-source.js';
import { outputResources } from './rows.js';
import { spreadThreads } from './windows.js';

const kernel = new Kernel(source, 'distance_sq');
const pointStruct = new Struct(source, 'WorldPosition');

const BOXES_A_THREAD = 32;

/** Writes an f32 a box for each point, given as `world.split` makes it. */
export function recordDistances(
  recording: Recording,
  boxes: BoxSource,
  points: readonly StructValues[],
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
      threads: spreadThreads(window.count, BOXES_A_THREAD),
      rows: points.length,
    });
  }
}
