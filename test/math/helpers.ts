import { expect } from 'vitest';
import { mat4, vec3, type Aabb, type Vec3 } from '../../src/math/index.js';
import type { Random } from '../support/random.js';

export const v = vec3.create;
export const DEPTHS = ['zero-to-one', 'minus-one-to-one', 'reversed'] as const;

/** At the origin, looking down -Z. */
export const VIEW = { fovY: Math.PI / 2, aspect: 1, near: 1, far: 100 };
export const CAMERA = { ...VIEW, position: v(0, 0, 0), forward: v(0, 0, -1), up: v(0, 1, 0) };

export function cube(x: number, y: number, z: number, half: number): Aabb {
  return { min: v(x - half, y - half, z - half), max: v(x + half, y + half, z + half) };
}

export function corners({ min, max }: Aabb): Vec3[] {
  return Array.from({ length: 8 }, (_, i) =>
    v(i & 1 ? max.x : min.x, i & 2 ? max.y : min.y, i & 4 ? max.z : min.z),
  );
}

export function randomVec3(random: Random, reach = 10): Vec3 {
  const component = () => random.range(-reach, reach);
  return v(component(), component(), component());
}

/** Sheared, and mirrored half of the time. */
export function randomAffine(random: Random): number[] {
  return mat4.identity().map((entry, i) => (i % 4 === 3 ? entry : random.range(-3, 3)));
}

function flatten(value: unknown): number[] {
  return typeof value === 'object' ? Object.values(value!).flatMap(flatten) : [Number(value)];
}

/** Compares all the numbers in two values of one shape. */
export function expectClose(actual: unknown, expected: unknown, digits = 9) {
  expect(flatten(actual)).toEqual(flatten(expected).map((x) => expect.closeTo(x, digits)));
}

export function expectInvalid(call: () => unknown, message: RegExp) {
  expect(call).toThrow(
    expect.objectContaining({ code: 'invalid-argument', message: expect.stringMatching(message) }),
  );
}
