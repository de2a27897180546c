import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { cpuFunctions, shaderFunctions, twinName } from './twins/catalog.js';
import { ROWS } from './twins/table.js';

const WITHOUT_TWIN = {
  'casterVolume.fromFrustum': 'its planes need f64, and are made once for all threads',
  'centeredBox.toString': 'WGSL has no strings',
  'frustum.toString': 'WGSL has no strings',
  'gjk.intersects': 'WGSL cannot pass functions as arguments',
  'scalar.roundDownF32': 'WGSL has no f64 to narrow',
  'scalar.roundUpF32': 'WGSL has no f64 to narrow',
  'world.split': 'it makes the f32 pair that a shader starts from',
};

const cpuNames = [...cpuFunctions.keys()];
const twinned = cpuNames.filter((name) => shaderFunctions.has(twinName(name)));

test('every CPU function has a twin, or a reason to have none', () => {
  const untwinned = cpuNames.filter((name) => !twinned.includes(name));
  expect(untwinned.sort()).toEqual(Object.keys(WITHOUT_TWIN).sort());
});

test('every twin has a parity row', () => {
  expect([...new Set(ROWS.map(({ name }) => name))].sort()).toEqual([...twinned].sort());
});

test("every WGSL function that carries a namespace's prefix is a twin or marked internal", () => {
  const prefixes = cpuNames.map((name) => twinName(name.replace(/\..*/, '.')));
  const twins = new Set(twinned.map(twinName));
  const strays = [...shaderFunctions.keys()]
    .filter((name) => !name.includes('_internal_'))
    .filter((name) => prefixes.some((prefix) => name.startsWith(prefix)) && !twins.has(name));
  expect(strays).toEqual([]);
});

test('the docs name every function without a twin', () => {
  const page = readFileSync('docs/conventions.md', 'utf8');
  expect(Object.keys(WITHOUT_TWIN).filter((name) => !page.includes(`\`${name}\``))).toEqual([]);
});
