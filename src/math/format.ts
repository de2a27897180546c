import type { Vec3 } from './types.js';

/** A vector as text forms and error messages show it. */
export function formatVec3(v: Vec3): string {
  return `(${v.x}, ${v.y}, ${v.z})`;
}

/** A value of any type for an error message, with strings quoted so that '1' differs from 1. */
export function formatValue(value: unknown): string {
  return typeof value === 'string' ? `'${value}'` : String(value);
}
