import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Partition } from '../../../src/culler/scene/partition.js';
import { sequence } from '../../support/culler-scenes.js';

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

test('parts that are released and taken again never overlap, seed 2', () => {
  const steps = fc.array(fc.tuple(fc.nat(7), fc.nat(300)), { maxLength: 60, size: 'max' });
  const property = fc.property(fc.constantFrom(1, 64), steps, (step, changes) => {
    const parts = new Partition(8, 1024 + 8 * step, step, step - (step % 2));
    const needs = new Uint32Array(8);
    for (const [mesh, wanted] of changes) {
      needs[mesh] = 0;
      if (wanted % 3 === 0) parts.release(mesh);
      else needs[mesh] = Math.min(wanted, 1024 - needs.reduce((sum, need) => sum + need));
      parts.fit(needs, [mesh]);
      const taken = sequence(8).flatMap((each) =>
        sequence(parts.lengthOf(each), parts.firstOf(each)),
      );
      expect(new Set(taken).size).toBe(taken.length);
      expect(Math.max(...taken)).toBeLessThan(parts.total);
      expect(sequence(8).filter((each) => parts.lengthOf(each) < needs[each])).toEqual([]);
    }
  });
  fc.assert(property, { seed: 2, numRuns: 200 });
});

test('tiles of other meshes take the place of removed ones, and nothing else moves', () => {
  const parts = new Partition(200, 11_250, 1, 0);
  const needs = new Uint32Array(200);
  const outcomes = sequence(500).map((swap) => {
    const meshes = sequence(20, 20 * (swap % 10));
    for (const mesh of meshes) parts.release(mesh);
    meshes.forEach(
      (mesh, index) => (needs[mesh] = 12 + 4 * ((index + swap * 7 + (swap >> 3)) % 20)),
    );
    return parts.fit(needs, meshes);
  });
  expect(outcomes.slice(50)).not.toContain('all');
});
