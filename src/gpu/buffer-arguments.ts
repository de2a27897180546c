import {
  badArgument,
  checkInteger,
  checkMultiple,
  checkObject,
  describe,
} from '../validate/arguments.js';
import { MATRIX_BYTES } from '../validate/matrices.js';
import { Usage } from './buffers.js';

/** A binding of the smallest legal limit still holds a whole window of such records. */
const MAX_STRIDE = 65536;

/** Records in a buffer of the caller's. */
export interface Records {
  readonly buffer: GPUBuffer;
  readonly offset: number;
  readonly stride: number;
  readonly count: number;
}

/** Whether an argument is `{ buffer, ... }` rather than numbers. Typed arrays have a `buffer` too. */
export function isBufferArgument<T extends object>(value: ArrayLike<number> | T): value is T {
  return (
    typeof value === 'object' && value !== null && 'buffer' in value && !ArrayBuffer.isView(value)
  );
}

/** Checks that a caller's buffer can be bound as storage up to byte `end`. */
export function checkStorageBuffer(name: string, buffer: GPUBuffer, end: number): void {
  if (typeof buffer?.mapAsync !== 'function')
    throw badArgument(`${name} is ${describe(buffer)}; pass a GPUBuffer`);
  if ((buffer.usage & Usage.STORAGE) === 0) {
    throw badArgument(`${name} lacks STORAGE usage; add GPUBufferUsage.STORAGE when you create it`);
  }
  if (buffer.size < end)
    throw badArgument(`${name} has ${buffer.size} bytes; this needs ${end}, its offset included`);
}

/** Checks `{ buffer, offset, stride, count }`, and fills in its defaults. */
export function readRecords(
  name: string,
  given: Partial<Records> & Pick<Records, 'buffer'>,
  record: { size: number; alignment: number; count?: number; checkCount?(count: number): void },
): Records {
  checkObject(name, given, ['buffer', 'offset', 'stride', 'count']);
  const { buffer, offset = 0, stride = record.size, count = record.count! } = given;
  checkInteger(`${name}.count`, count, 0, Infinity);
  checkMultiple(`${name}.offset`, offset, record.alignment, 0);
  checkInteger(`${name}.stride`, stride, record.size, MAX_STRIDE);
  checkMultiple(`${name}.stride`, stride, record.alignment, record.size);
  record.checkCount?.(count);
  checkStorageBuffer(
    `${name}.buffer`,
    buffer,
    count === 0 ? 0 : offset + (count - 1) * stride + record.size,
  );
  return { buffer, offset, stride, count };
}

export function readMatrixRecords(
  given: Parameters<typeof readRecords>[1],
  count: number,
): Records {
  return readRecords('matrices', given, { size: MATRIX_BYTES, alignment: 16, count });
}
