import classifySource from '../../shaders/kernels/classify.wgsl?kernel';

import type { Rows } from '../gpu/jobs.js';
import { Kernel, type Warmup } from '../gpu/kernel.js';
import type { Recording } from '../gpu/recording.js';
import { Struct, type ValuesOf } from '../gpu/structs.js';
import type { Frustum } from '../math/types.js';
import { localOrigin, ORIGIN, packPlanes } from '../packing/planes.js';
import { type BoxSource, boxWindows, PLAIN_BOXES, sourceConstants } from './box-source.js';
import { outputResources } from '../primitives/rows.js';
import { spreadThreads } from '../gpu/windows.js';

const classifyKernel = new Kernel(classifySource, 'classify');
const queryStruct = new Struct(classifySource, 'FrustumQuery');

export type FrustumInput = ValuesOf<typeof queryStruct>;

export const classifyWarmup: Warmup = classifyKernel.warmup({
  ...PLAIN_BOXES,
  COUNT_PLANES: false,
});

/** A copy of a frustum, ready for the given boxes. */
export function frustumInput(boxes: BoxSource, frustum: Frustum): FrustumInput {
  const origin = boxes.anchors ? localOrigin(frustum) : ORIGIN;
  return { frustum: packPlanes(frustum, origin), origin };
}

/** Writes a byte a box for each frustum: its containment, or how many planes it is behind. */
export function recordClassify(
  recording: Recording,
  boxes: BoxSource,
  inputs: readonly FrustumInput[],
  output: Rows,
  countPlanes: boolean,
): void {
  const shared = {
    queries: recording.upload(queryStruct.pack(inputs)),
    ...outputResources(recording, output),
  };
  for (const window of boxWindows(recording, boxes)) {
    recording.dispatch(classifyKernel, {
      resources: { ...window.resources, ...shared },
      constants: { ...sourceConstants(boxes), COUNT_PLANES: countPlanes },
      threads: spreadThreads(window.count, recording.tuning.classified),
      rows: inputs.length,
    });
  }
}
