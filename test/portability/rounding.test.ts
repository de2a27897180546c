// @module-tag slow
// WGSL lets a sum round either way, but the adapters here all round to nearest. So the sums that
// carry f64 positions are rewritten to round one way, by an exact two-sum.
import { describe, expect, test } from 'vitest';
import { expectGuarantee, WORLDS } from '../support/guarantee-paths.js';
import { deviceRewriting } from '../support/rewritten-shaders.js';

const TERM = String.raw`[\w.]+`;
const SETTLED_SUM = new RegExp(String.raw`split_settled\((${TERM}) ([+-]) (${TERM})\)`, 'g');

const directedSum = (away: string) => `
  fn directed_sum(a: vec3f, b: vec3f) -> vec3f {
    let sum = split_settled(a + b);
    let of_b = split_settled(sum - a);
    let lost = split_settled(a - split_settled(sum - of_b)) + split_settled(b - of_b);
    let bits = bitcast<vec3u>(sum);
    let other = select(bits - 1u, bits + 1u, (lost > vec3f()) == (sum > vec3f()));
    return select(sum, bitcast<vec3f>(other), ${away});
  }`;

describe.each([
  { way: 'up', away: 'lost > vec3f()' },
  { way: 'down', away: 'lost < vec3f()' },
  { way: 'to the farther neighbour', away: 'lost != vec3f()' },
])('with sums that round $way', ({ away }) => {
  test('no path culls a far f64 shape that touches the frustum, seed 135', async () => {
    let sums = 0;
    const device = await deviceRewriting((code) => {
      if (!code.includes('fn split_settled')) return code;
      const rewritten = code.replace(SETTLED_SUM, (_, a, sign, b) => {
        sums++;
        return `directed_sum(vec3f(${a}), vec3f(${sign === '-' ? '-' : ''}${b}))`;
      });
      return rewritten + directedSum(away);
    });
    for (const world of WORLDS.filter(({ name }) => /^far.*f64/.test(name)))
      await expectGuarantee({ ...world, seed: 135, count: 1000 }, device);
    expect(sums).toBeGreaterThan(100);
  });
});
