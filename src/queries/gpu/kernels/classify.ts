import classifySource from '../../../../shaders/queries/classify.wgsl?kernel';

import type { Rows } from '../../../gpu/readback/jobs.js';
import { shaderOf } from '../../../gpu/shader.js';
import type { Recording } from '../../../gpu/recording.js';
import type { ValuesOf } from '../../../gpu/structs.js';
import type { Frustum } from '../../../math/types.js';
import { localOrigin, ORIGIN, packPlanes } from '../../../validate/planes.js';
import { type BoxSource, boxWindows, inStoredOrder } from './box-source.js';
import { recordFill } from './fill-rows.js';
import { outputResources } from '../../../gpu/primitives/rows.js';
import { spreadThreads } from '../../../gpu/windows.js';

const { kernels, structs } = shaderOf(classifySource);

export type FrustumInput = ValuesOf<typeof structs.FrustumQuery>;

export const classifyKernel = kernels.classify;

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
    queries: recording.upload(structs.FrustumQuery.pack(inputs)),
    ...outputResources(recording, output),
  };
  if (boxes.live) recordFill(recording, shared, countPlanes ? 0x06060606 : 0);
  for (const window of boxWindows(recording, inStoredOrder(boxes))) {
    const size = [spreadThreads(window.count, recording.tuning.classified), inputs.length] as const;
    const given = [window.resources, shared, { COUNT_PLANES: countPlanes }] as const;
    if (!boxes.live) recording.dispatch(kernels.classify, size, ...given);
    else recording.dispatch(kernels.classify_slots, size, ...given, { scattered: shared.output });
  }
}
