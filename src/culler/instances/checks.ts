import { badArgument, checkInteger, checkNumbers } from '../../packing/validate.js';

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
  for (let i = 0; i < values.length; i++) {
    const value = values[i];
    if (!(value >= min && value <= max && Number.isInteger(value)))
      checkInteger(`${name}[${i}]`, value, min, max);
  }
}

/** Signed too, as `1 << 31` is negative in JavaScript. */
export const MIN_LAYERS = -(2 ** 31);
export const MAX_LAYERS = 2 ** 32 - 1;

export function checkAttributes(
  { meshIds, layers }: { meshIds?: ArrayLike<number>; layers?: ArrayLike<number> },
  count: number,
  meshCount: number,
): void {
  if (meshIds !== undefined) checkIntegers('meshIds', meshIds, 0, meshCount - 1, count);
  if (layers !== undefined) checkIntegers('layers', layers, MIN_LAYERS, MAX_LAYERS, count);
}
