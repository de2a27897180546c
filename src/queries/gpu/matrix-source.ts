import { readMatrixRecords } from '../../gpu/buffer-arguments.js';
import { type BoxSource } from './kernels/box-source.js';
import { windowLength } from '../../gpu/windows.js';
import type { MatrixSource } from './kernels/transform.js';
import { badArgument } from '../../validate/arguments.js';
import { MATRIX_BYTES, MATRIX_NUMBERS, packMatrices } from '../../validate/matrices.js';
import { needsDoublePrecision } from '../../validate/precision.js';
import type { MatrixBuffer } from '../../culler/types.js';
import type { Snapshot } from './context.js';

export function borrowedMatrices(matrices: MatrixBuffer, boxCount: number): MatrixSource {
  const { buffer, offset, stride, count } = readMatrixRecords(matrices, boxCount);
  if (count !== 1 && count !== boxCount) {
    throw badArgument(
      `matrices.count is ${count}; ${boxCount} boxes need 1 (one for all) or ${boxCount} (one each)`,
    );
  }
  const step = count === 1 ? 0 : stride;
  return {
    stride: step,
    split: false,
    locate: (_, first) => ({ buffer, offset: offset + first * step }),
  };
}

/** Packs an array window by window, and passes each part to `hold` at once. */
export function uploadedMatrices(
  device: GPUDevice,
  matrices: ArrayLike<number>,
  boxes: BoxSource,
  hold: (packed: Float32Array) => Pick<Snapshot, 'locate'>,
): MatrixSource {
  const split = needsDoublePrecision(matrices);
  const count = matrices.length / MATRIX_NUMBERS;
  const stride = count === 1 ? 0 : MATRIX_BYTES * (split ? 2 : 1);
  const length = windowLength(device, Math.max(boxes.stride, stride));
  const parts: Pick<Snapshot, 'locate'>[] = [];
  for (let first = 0; first < count; first += length) {
    parts.push(hold(packMatrices(matrices, first, Math.min(length, count - first), split)));
  }
  return {
    stride,
    split,
    locate: (recording, first) => parts[count === 1 ? 0 : first / length].locate(recording),
  };
}
