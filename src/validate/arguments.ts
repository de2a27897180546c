import { CullError } from '../errors.js';
import type { Vec3 } from '../math/types.js';

/** Coordinates and matrix entries beyond this make a box invalid: the guarantee ends here. */
export const MAX_MAGNITUDE = 2 ** 40;

/** Signed too, as `1 << 31` is negative in JavaScript. */
export const MIN_LAYERS = -(2 ** 31);
export const MAX_LAYERS = 2 ** 32 - 1;

/** The arrays in which files, sockets and wasm hand over memory of any type. */
const RAW_ARRAYS = ['Int8Array', 'Uint8Array', 'Uint8ClampedArray', 'Uint16Array', 'Uint32Array'];

export function badArgument(message: string): CullError {
  return new CullError('invalid-argument', message);
}

/** A value as an error message shows it. */
export function describe(value: unknown): string {
  if (typeof value === 'string') return `'${value}'`;
  if (typeof value === 'function') return 'a function';
  if (typeof value !== 'object' || value === null) return String(value);
  const kind = value.constructor?.name ?? 'value';
  return `${/^[AEIO]/.test(kind) ? 'an' : 'a'} ${kind}`;
}

export function checkObject(name: string, value: unknown, known: readonly string[]): void {
  if (
    typeof value !== 'object' ||
    value === null ||
    Array.isArray(value) ||
    ArrayBuffer.isView(value)
  ) {
    throw badArgument(`${name} is ${describe(value)}; pass an object { ${known.join(', ')} }`);
  }
  for (const key of Object.keys(value)) {
    if (!known.includes(key)) {
      throw badArgument(`${name} has the unknown option '${key}'; it takes ${known.join(', ')}`);
    }
  }
}

export function checkChoice(name: string, value: unknown, choices: readonly unknown[]): void {
  if (!choices.includes(value)) {
    throw badArgument(`${name} is ${describe(value)}; use ${choices.map(describe).join(' or ')}`);
  }
}

export function checkInteger(name: string, value: number, min: number, max: number): void {
  if (!Number.isInteger(value) || value < min || value > max) {
    const range = max === Infinity ? `of ${min} or more` : `from ${min} to ${max}`;
    throw badArgument(`${name} is ${describe(value)}; use a whole number ${range}`);
  }
}

export function checkMultiple(name: string, value: number, step: number, min: number): void {
  checkInteger(name, value, min, Infinity);
  if (value % step !== 0) throw badArgument(`${name} is ${value}; use a multiple of ${step}`);
}

/** Accepts typed arrays and plain arrays of numbers. Holes and strings would become silent NaNs. */
export function checkNumbers(name: string, value: unknown): asserts value is ArrayLike<number> {
  if (Array.isArray(value)) {
    const index = value.findIndex((item) => typeof item !== 'number');
    if (index < 0) return;
    throw badArgument(
      `${name}[${index}] is ${describe(value[index])}; pass a flat array of numbers`,
    );
  }
  const typed = ArrayBuffer.isView(value) && 'length' in value;
  if (!typed || value instanceof BigInt64Array || value instanceof BigUint64Array) {
    throw badArgument(`${name} is ${describe(value)}; pass a typed array or an array of numbers`);
  }
  if (value.length === 0 && hasLostMemory(value as Float32Array)) {
    throw badArgument(
      `${name} is ${describe(value)} whose buffer is detached or has shrunk, as after a transfer or a wasm memory's grow; make a new view`,
    );
  }
}

/** Such a view passes for an empty one, except that its methods throw. */
function hasLostMemory(view: Float32Array): boolean {
  try {
    view.keys();
    return false;
  } catch {
    return true;
  }
}

/** As `checkNumbers`, for matrices, boxes and points, which a view of raw memory would garble. */
export function checkFloats(name: string, value: unknown): asserts value is ArrayLike<number> {
  checkNumbers(name, value);
  if (!ArrayBuffer.isView(value) || value instanceof Float32Array) return;
  // Unlike `instanceof`, the tag also knows the arrays of another realm.
  if (!RAW_ARRAYS.includes((value as Uint8Array)[Symbol.toStringTag])) return;
  throw badArgument(
    `${name} is ${describe(value)}, which may hold the bytes of floats; pass a Float32Array over its buffer, or Float64Array.from(it) if each element is a number`,
  );
}

/** How many records of `size` floats an array holds. */
export function countRecords(name: string, value: unknown, size: number, record: string): number {
  checkFloats(name, value);
  if (value.length % size !== 0) {
    throw badArgument(`${name} has ${value.length} numbers; pass ${size} for each ${record}`);
  }
  return value.length / size;
}

export function isCoordinate(value: unknown): boolean {
  return typeof value === 'number' && Math.abs(value) <= MAX_MAGNITUDE;
}

/** A three.js vector has a `length` too, but as a method. */
function isList(value: unknown): value is ArrayLike<unknown> {
  return Array.isArray(value) || ArrayBuffer.isView(value);
}

/** A checked copy of a point, which is `{ x, y, z }` or three numbers. */
export function readPoint(name: string, point: Vec3 | ArrayLike<number>): Vec3 {
  const isNumbers = isList(point) && !('x' in point);
  const { x, y, z } = isNumbers
    ? { x: point[0], y: point[1], z: point[2] }
    : ((point ?? {}) as Vec3);
  const isMiscounted = isNumbers && point.length !== 3;
  if (!isMiscounted && isCoordinate(x) && isCoordinate(y) && isCoordinate(z)) return { x, y, z };
  const shown = x === undefined ? describe(point) : `(${x}, ${y}, ${z})`;
  throw badArgument(
    `${name} ${isMiscounted ? `has ${point.length} numbers` : `is ${shown}`}; pass { x, y, z } or [x, y, z], with finite numbers up to 2^40`,
  );
}

/** A distance or size: zero and Infinity are both meaningful. */
export function checkThreshold(name: string, value: number): void {
  if (typeof value !== 'number' || !(value >= 0))
    throw badArgument(`${name} is ${describe(value)}; use a number of 0 or more`);
}
