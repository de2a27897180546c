import source from '../../../../shaders/queries/transform.wgsl?kernel';
import { bindable, type BufferSlice } from '../../../gpu/buffers.js';
import { shaderOf } from '../../../gpu/shader.js';
import type { Recording } from '../../../gpu/recording.js';
import { MATRIX_BYTES } from '../../../validate/matrices.js';
import { anchorRange, type BoxSource, boxRange, boxWindows } from './box-source.js';
import { outputResources } from '../../../gpu/primitives/rows.js';
import { spreadThreads } from '../../../gpu/windows.js';

const { kernels, structs } = shaderOf(source);

/** Matrices for a transform. All of them may be too many for one buffer, so they come by window. */
export interface MatrixSource {
  /** Zero when all boxes share one. */
  readonly stride: number;
  /** Each is followed by what narrowing it to f32 lost. */
  readonly split: boolean;
  /** Where the matrix of box `first` is, for a window of `count` boxes. */
  locate(recording: Recording, first: number, count: number): Omit<BufferSlice, 'size'>;
}

export interface TransformTarget extends Omit<BufferSlice, 'size'> {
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
    recording.dispatch(
      kernels.transform_boxes,
      spreadThreads(count, recording.tuning.light),
      resources,
      outputResources(recording, boxRange(target, first, count)),
      {
        columns: binding,
        matrix_window: recording.params(structs.MatrixWindow, {
          first_column: firstWord / 4,
          stride_columns: stride / 16,
        }),
        result_anchors: target.anchors
          ? anchorRange(target.anchors, first, count)
          : recording.scratch(4),
      },
      { SPLIT_MATRICES: split, ANCHOR_RESULT: target.anchors !== undefined },
    );
  }
}
