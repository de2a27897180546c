import { CullError } from '../errors.js';
import { isBufferArgument, readMatrixRecords, type Records } from '../gpu/buffer-arguments.js';
import { MATRIX_BYTES, MATRIX_NUMBERS } from '../packing/matrices.js';
import {
  badArgument,
  checkInteger,
  checkNumbers,
  checkObject,
  countRecords,
} from '../packing/validate.js';
import type { Roster } from './roster.js';
import type { Instances, InstanceUpdate } from './types.js';

/** A loop of its own, which stays fast whatever other kinds of array a program passes. */
function areAtMost(values: Uint32Array, max: number): boolean {
  for (let i = 0, { length } = values; i < length; i++) if (values[i] > max) return false;
  return true;
}

/** Checks whole numbers from `min` to `max`, and that there are `count` of them if that is given. */
export function checkIntegers(
  name: string,
  values: ArrayLike<number>,
  min: number,
  max: number,
  count?: number,
): void {
  checkNumbers(name, values);
  if (count !== undefined && values.length !== count) {
    throw badArgument(`${name} has ${values.length} numbers; ${count} instances need one each`);
  }
  if (values instanceof Uint32Array && min <= 0 && areAtMost(values, max)) return;
  for (let i = 0; i < values.length; i++) {
    const value = values[i];
    if (!(value >= min && value <= max && Number.isInteger(value)))
      checkInteger(`${name}[${i}]`, value, min, max);
  }
}

/** Signed too, as `1 << 31` is negative in JavaScript. */
export const MIN_LAYERS = -(2 ** 31);
export const MAX_LAYERS = 2 ** 32 - 1;

function checkAttributes(
  { meshIds, layers }: { meshIds?: ArrayLike<number>; layers?: ArrayLike<number> },
  count: number,
  meshCount: number,
): void {
  if (meshIds !== undefined) checkIntegers('meshIds', meshIds, 0, meshCount - 1, count);
  if (layers !== undefined) checkIntegers('layers', layers, MIN_LAYERS, MAX_LAYERS, count);
}

/** Checks the argument of `setInstances`. `driven` is set if the matrices are in the caller's buffer. */
export function readInstances(
  instances: Instances,
  capacity: number,
  meshCount: number,
): { count: number; driven?: Records } {
  checkObject('instances', instances, ['matrices', 'meshIds', 'layers']);
  const { matrices, meshIds, layers } = instances;
  const given = isBufferArgument(matrices)
    ? readMatrixRecords(matrices, (meshIds ?? layers)?.length ?? capacity)
    : undefined;
  const count = given?.count ?? countRecords('matrices', matrices, MATRIX_NUMBERS, 'instance');
  if (count > capacity) {
    throw new CullError(
      'limit-exceeded',
      `matrices has ${count} instances; create the culler with a capacity of ${count} or more, not ${capacity}`,
    );
  }
  checkAttributes(instances, count, meshCount);
  if (!given) return { count };
  // Ids can be added later, so all that the caller's buffer holds stays readable.
  const held = Math.floor((given.buffer.size - given.offset - MATRIX_BYTES) / given.stride) + 1;
  return { count, driven: { ...given, count: Math.min(Math.max(held, 0), capacity) } };
}

export function checkUpdate(
  update: InstanceUpdate,
  roster: Roster,
  driven: Records | undefined,
  capacity: number,
): void {
  checkObject('update', update, ['ids', 'matrices', 'meshIds', 'layers']);
  const { ids, matrices } = update;
  checkIntegers('ids', ids, 0, (driven?.count ?? capacity) - 1);
  checkAttributes(update, ids.length, roster.counts.length);
  if (matrices === undefined) {
    for (let i = 0; !driven && i < ids.length; i++) {
      if (!roster.has(ids[i]))
        throw badArgument(`ids has ${ids[i]}, which is not in use; pass matrices to add it`);
    }
    return;
  }
  if (driven)
    throw badArgument(
      'matrices live in your own GPUBuffer; write to that, and leave them out here',
    );
  checkNumbers('matrices', matrices);
  if (matrices.length !== ids.length * MATRIX_NUMBERS) {
    throw badArgument(
      `matrices has ${matrices.length} numbers; ${ids.length} ids need ${ids.length * MATRIX_NUMBERS}`,
    );
  }
}
