import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import * as math from '../../src/math/index.js';

interface Entry {
  api: string;
  box3d: string;
  tolerance: { scaled?: number; absolute?: number };
  compare?: 'either sign' | 'any unit perpendicular';
  cases: { args: unknown[]; result: unknown }[];
}

const entries: Entry[] = JSON.parse(
  readFileSync(new URL('../fixtures/box3d-math.json', import.meta.url), 'utf8'),
  (_, value) => (['NaN', 'Infinity', '-Infinity'].includes(value) ? Number(value) : value),
);
const namespaces = { ...math, Math };

/** Every number or boolean in a value, by its path. */
function leaves(value, path = 'result'): Record<string, number> {
  if (typeof value !== 'object') return { [path]: value };
  const parts = Object.entries(value).map(([key, part]) => leaves(part, `${path}.${key}`));
  return Object.assign({}, ...parts);
}

function expectWithin(actual, expected, { scaled, absolute }: Entry['tolerance'], label: string) {
  const got = leaves(actual);
  const wanted = leaves(expected);
  expect(Object.keys(got).sort(), label).toEqual(Object.keys(wanted).sort());
  const magnitudes = Object.values(wanted).filter(Number.isFinite).map(Math.abs);
  const limit = absolute ?? scaled! * Math.max(1, ...magnitudes);
  for (const [path, value] of Object.entries(wanted)) {
    const where = `${path} of ${label}`;
    if (Number.isFinite(value))
      expect(Math.abs(got[path] - value), where).toBeLessThanOrEqual(limit);
    else expect(got[path], where).toBe(value);
  }
}

const dot = (a, b) => Object.keys(a).reduce((sum, key) => sum + a[key] * b[key], 0);
const negated = (q) => ({ x: -q.x, y: -q.y, z: -q.z, w: -q.w });

test('the fixture has cases for 112 functions', () => {
  const names = entries.filter(({ cases }) => cases.length > 0).map(({ box3d }) => box3d);
  expect(new Set(names).size).toBe(112);
});

test.each(entries)('$api agrees with $box3d', ({ api, tolerance, compare, cases }) => {
  const [namespace, name] = api.split('.');
  for (const { args, result } of cases) {
    const actual = namespaces[namespace][name](...args);
    const label = `${api}(${JSON.stringify(args)})`;
    if (compare === 'any unit perpendicular') {
      expectWithin([dot(actual, actual), dot(actual, args[0])], [1, 0], tolerance, label);
    } else {
      const flips = compare === 'either sign' && dot(actual, result) < 0;
      expectWithin(flips ? negated(actual) : actual, result, tolerance, label);
    }
  }
});
