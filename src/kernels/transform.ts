import source from '../../shaders/kernels/transform.wgsl?kernel';
import { bindable, type Range } from '../gpu/buffers.js';
import { Kernel } from '../gpu/kernel.js';
import type { Recording } from '../gpu/recording.js';
import { Struct } from '../gpu/structs.js';
import { MATRIX_BYTES } from '../packing/matrices.js';
import {
  anchorRange,
  type BoxSource,
  boxRange,
  boxWindows,
  sourceConstants,
} from './box-source.js';
import { outputResources } from '../primitives/rows.js';
import { spreadThreads } from '../gpu/windows.js';

const kernel = new Kernel(source, 'transform_boxes');
const windowStruct = new Struct(source, 'MatrixWindow');

/** Matrices for a transform. All of them may be too many for one buffer, so they come by window. */
export interface MatrixSource {
  /** Zero when all boxes share one. */
  readonly stride: number;
  /** Each is followed by what narrowing it to f32 lost. */
  readonly split: boolean;
  /** Where the matrix of box `first` is, for a window of `count` boxes. */
  locate(recording: Recording, first: number, count: number): Omit<Range, 'size'>;
}

export interface TransformTarget extends Omit<Range, 'size'> {
  readonly anchors?: GPUBuffer;
}

export function recordTransform(
  recording: Recording,
  boxes: BoxSource,
  matrices: MatrixSource,
  target: TransformTarget,
): void {
  const { stride, split } = matrices;
  for (const { first, count, resources } of boxWindows(recording, boxes, stride)) {
    const size = (count - 1) * stride + MATRIX_BYTES * (split ? 2 : 1);
    const { binding, firstWord } = bindable({ ...matrices.locate(recording, first, count), size });
    recording.dispatch(kernel, {
      resources: {
        ...resources,
        ...outputResources(recording, boxRange(target, first, count)),
        columns: binding,
        matrix_window: recording.params(windowStruct, {
          first_column: firstWord / 4,
          stride_columns: stride / 16,
        }),
        result_anchors: target.anchors
          ? anchorRange(target.anchors, first, count)
          : recording.scratch(4),
      },
      constants: {
        ...sourceConstants(boxes),
        SPLIT_MATRICES: split,
        ANCHOR_RESULT: target.anchors !== undefined,
      },
      threads: spreadThreads(count, recording.tuning.light),
    });
  }
}
