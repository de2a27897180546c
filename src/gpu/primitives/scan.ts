import source from '../../../shaders/gpu/primitives/scan.wgsl?kernel';
import { alignUp, type BufferSlice } from '../buffers.js';
import { shaderOf } from '../shader.js';
import type { Recording } from '../recording.js';

const { kernels } = shaderOf(source);

export const scanKernel = kernels.scan;

/** The words that a row of `count` numbers takes. What follows the numbers means nothing. */
export function scanStride(count: number): number {
  return alignUp(count, 4);
}

/** Replaces each u32 of each row by the sum up to and including it. The rows fill the range. */
export function recordScan(recording: Recording, sums: BufferSlice, rows = 1): void {
  recording.dispatch(kernels.scan, [kernels.scan.workgroupSize, rows], { sums });
}
