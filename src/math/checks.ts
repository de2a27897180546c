import { CullError } from '../errors.js';
import { formatValue, formatVec3 } from './format.js';
import type { Mat3, Mat4, Perspective, Vec3, ViewVolume } from './types.js';

/** The error for an argument, in the form "far is 0; pass ...". */
export function invalidArgument(name: string, value: unknown, remedy: string): CullError {
  return new CullError('invalid-argument', `${name} is ${formatValue(value)}; ${remedy}`);
}

/** Throws unless the matrix has nine entries. */
export function checkMat3(name: string, m: Mat3): void {
  if (m?.length === 9) return;
  const found = m?.length === undefined ? 'is not an array' : `has ${m.length} numbers`;
  throw new CullError(
    'invalid-argument',
    `${name} ${found}; pass 9 in column-major order, with no padding`,
  );
}

/** Throws unless the matrix has sixteen entries. */
export function checkMat4(name: string, m: Mat4): void {
  if (m?.length === 16) return;
  const found = m?.length === undefined ? 'is not an array' : `has ${m.length} numbers`;
  throw new CullError(
    'invalid-argument',
    `${name} ${found}; pass 16 in column-major order (matrix.elements in three.js)`,
  );
}

/** Throws unless the matrix has sixteen finite entries. */
export function checkFiniteMat4(name: string, m: Mat4): void {
  checkMat4(name, m);
  for (let i = 0; i < 16; i++) {
    if (!Number.isFinite(m[i])) {
      throw invalidArgument(`${name}[${i}]`, m[i], 'pass a matrix of finite numbers');
    }
  }
}

/** Throws unless the value is a finite number. */
export function checkFinite(name: string, value: number): void {
  if (!Number.isFinite(value)) throw invalidArgument(name, value, 'pass a finite number');
}

/** Throws unless the value is a finite number above zero. */
export function checkPositive(name: string, value: number): void {
  if (!(Number.isFinite(value) && value > 0)) {
    throw invalidArgument(name, value, 'pass a finite number above 0');
  }
}

/** Throws unless `x`, `y` and `z` are numbers. A NaN passes, to be found by what tests for it. */
export function checkVec3(name: string, v: Vec3): void {
  if (typeof v?.x === 'number' && typeof v.y === 'number' && typeof v.z === 'number') return;
  throw new CullError(
    'invalid-argument',
    `${name} is not a vector; pass { x, y, z } (vec3.fromArray converts an array)`,
  );
}

/** Throws unless the vector has a finite `x`, `y` and `z`. */
export function checkFiniteVec3(name: string, v: Vec3): void {
  if (Number.isFinite(v?.x) && Number.isFinite(v.y) && Number.isFinite(v.z)) return;
  const found = v?.x === undefined ? 'not a vector' : formatVec3(v);
  throw new CullError(
    'invalid-argument',
    `${name} is ${found}; pass { x, y, z } with finite numbers (vec3.fromArray converts an array)`,
  );
}

function checkFar(near: number, far: number): void {
  if (!(typeof far === 'number' && far > near)) {
    throw invalidArgument('far', far, `pass a distance beyond near (${near})`);
  }
}

/** Throws unless the view has a volume. `far` may be infinite. */
export function checkPerspective(view: Perspective): void {
  const { fovY, aspect, near, far } = view ?? {};
  if (!(Number.isFinite(fovY) && fovY > 0 && fovY < Math.PI)) {
    throw invalidArgument('fovY', fovY, 'pass an angle in radians, between 0 and pi');
  }
  checkPositive('aspect', aspect);
  checkPositive('near', near);
  checkFar(near, far);
}

/** Throws unless the view has a volume. `far` may be infinite, and the rectangle flipped. */
export function checkViewVolume(volume: ViewVolume): void {
  for (const name of ['left', 'right', 'bottom', 'top', 'near'] as const) {
    checkFinite(name, volume?.[name]);
  }
  if (volume.right === volume.left) {
    throw invalidArgument('right', volume.right, 'pass a value that differs from left');
  }
  if (volume.top === volume.bottom) {
    throw invalidArgument('top', volume.top, 'pass a value that differs from bottom');
  }
  checkFar(volume.near, volume.far);
}
