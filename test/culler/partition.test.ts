import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Partition } from '../../src/scene/partition.js';
import { sequence } from '../support/culler-scenes.js';

test('parts hold their needs and never overlap, seed 1', () => {
  const growths = fc.array(fc.tuple(fc.nat(5), fc.nat(400)), { maxLength: 40, size: 'max' });
  const property = fc.property(fc.constantFrom(1, 64), growths, (step, changes) => {
    const parts = new Partition(6, 1024 + 6 * step, step, step - (step % 2));
    const needs = new Uint32Array(6);
    for (const [mesh, wanted] of changes) {
      needs[mesh] = 0;
      needs[mesh] = Math.min(wanted, 1024 - needs.reduce((sum, need) => sum + need));
      parts.fit(needs, [mesh]);
      let end = 0;
      for (const each of sequence(6).sort(
        (a, b) => parts.firstOf(a) - parts.firstOf(b) || parts.lengthOf(a) - parts.lengthOf(b),
      )) {
        expect(parts.lengthOf(each)).toBeGreaterThanOrEqual(needs[each]);
        expect(parts.firstOf(each)).toBeGreaterThanOrEqual(end);
        expect(parts.firstOf(each) % step).toBe(0);
        end = parts.firstOf(each) + parts.lengthOf(each);
      }
      expect(end).toBeLessThanOrEqual(parts.total);
    }
  });
  fc.assert(property, { seed: 1 });
});

test('16,000 uneven meshes, filled one by one, are all shared out only a few times', () => {
  const sizes = sequence(16_000).map((mesh) => (mesh % 4 ? 10 : 700));
  const total = 1.125 * sizes.reduce((sum, size) => sum + size) + 64 * sizes.length;
  const parts = new Partition(sizes.length, total - (total % 64), 64, 64);
  const needs = new Uint32Array(sizes.length);
  const outcomes = sizes.map((size, mesh) => {
    needs[mesh] = size;
    return parts.fit(needs, [mesh]);
  });
  expect(outcomes.filter((outcome) => outcome === 'all').length).toBeLessThan(20);
});
