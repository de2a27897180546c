import { expect, test } from 'vitest';
import { scalar } from '../../src/math/index.js';
import { createRandom } from '../support/random.js';
import { expectClose } from './helpers.js';

test('trigonometry is within 1e-11 at every magnitude (seed 1)', () => {
  const random = createRandom(1);
  const angles = [
    Number.MAX_VALUE,
    ...Array.from({ length: 65 }, (_, i) => ((i - 32) * Math.PI) / 8),
    ...Array.from({ length: 1050 }, (_, i) => random.range(-1, 1) * 2 ** (i - 26)),
  ];
  for (const angle of angles) {
    const expected = [Math.cos(angle), Math.sin(angle)];
    const unwound = scalar.unwindAngle(angle);
    expect(Math.abs(unwound)).toBeLessThanOrEqual(Math.PI);
    expectClose([Math.cos(unwound), Math.sin(unwound)], expected, 11);
    expectClose(scalar.cosSin(angle), expected, 11);
    expectClose([scalar.cos(angle), scalar.sin(angle)], expected, 11);
    const [x, y] = expected.map((part) => part * (Math.abs(angle) || 1));
    expectClose(scalar.atan2(y, x), Math.atan2(y, x), 11);
  }
});

test('axes are exact, and what is not finite has no angle', () => {
  expect(scalar.cosSin(0)).toEqual({ cos: 1, sin: 0 });
  expect(scalar.cosSin(90 * scalar.DEG_TO_RAD)).toEqual({ cos: 0, sin: 1 });
  expect(scalar.atan2(0, -1) * scalar.RAD_TO_DEG).toBe(180);
  expect(scalar.atan2(0, -0)).toBe(0);
  expect(scalar.atan2(Infinity, Infinity)).toBe(scalar.PI / 4);
  expect(scalar.atan2(NaN, 0)).toBeNaN();
  for (const angle of [NaN, Infinity]) expect(scalar.cosSin(angle)).toEqual({ cos: NaN, sin: NaN });
});

test('directed rounding gives the two f32 neighbours (seed 2)', () => {
  const random = createRandom(2);
  for (let exponent = -160; exponent < 135; exponent++) {
    const value = (random.range(-1, 1) * 2 ** exponent * Math.PI) / 3;
    const bounds = [scalar.roundDownF32(value), scalar.roundUpF32(value)];
    expect(bounds.map(Math.fround)).toEqual(bounds);
    expect(bounds[0] < value && value < bounds[1]).toBe(true);
    const [down, up] = new Int32Array(Float32Array.from(bounds, Math.abs).buffer);
    expect(Math.abs(up - down)).toBe(1);
  }
});

test.each([0, 1, -0.5, 2 ** -149, Infinity, -Infinity, NaN])('rounding keeps the f32 %d', (x) => {
  expect([scalar.roundDownF32(x), scalar.roundUpF32(x)]).toEqual([x, x]);
});
