import source from '../../shaders/kernels/scene/edit-scene.wgsl?kernel';
import type { Records } from '../gpu/buffer-arguments.js';
import { bindable } from '../gpu/buffers.js';
import type { Recording, Resources } from '../gpu/recording.js';
import { shaderOf } from '../gpu/shader.js';
import { windowLength } from '../gpu/windows.js';
import { MATRIX_BYTES } from '../packing/matrices.js';

const { structs } = shaderOf(source);

/**
 * Binds `columns` and `matrix_window` for each run of the first `end` matrices that fits a binding.
 * The first matrix is that of `firstId`.
 */
export function* matrixWindows(
  recording: Recording,
  matrices: Records,
  end = matrices.count,
  firstId = 0,
): Generator<{ first: number; count: number; resources: Resources<'columns' | 'matrix_window'> }> {
  const { buffer, offset, stride } = matrices;
  const length = windowLength(recording.device, stride);
  for (let first = 0; first < end; first += length) {
    // The binding does not follow `end`, so that its bind groups last.
    const size = (Math.min(length, matrices.count - first) - 1) * stride + MATRIX_BYTES;
    const { binding, firstWord } = bindable({ buffer, offset: offset + first * stride, size });
    const count = Math.min(length, end - first);
    const window = {
      first_id: firstId + first,
      count,
      first_column: firstWord / 4,
      stride_columns: stride / 16,
    };
    yield {
      first,
      count,
      resources: {
        columns: binding,
        matrix_window: recording.params(structs.MatrixWindow, window),
      },
    };
  }
}
