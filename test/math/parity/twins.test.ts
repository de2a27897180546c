import { beforeAll, describe, expect, test } from 'vitest';
import { testDevice } from '../../support/device.js';
import { createRandom } from '../../support/random.js';
import { cpuFunctions, shaderFunctions, twinName } from './twins/catalog.js';
import { casesOf } from './twins/inputs.js';
import { pairUp, type Pair } from './twins/marshal.js';
import { runTwins } from './twins/run.js';
import { POSITION_TOLERANCE, ROWS } from './twins/table.js';

const SEED = 3;

function agree(pairs: Pair[], tolerance: number) {
  const floats = pairs.filter(({ kind, cpu }) => kind === 'float' && Number.isFinite(cpu));
  const scale = Math.max(1, ...floats.map(({ cpu }) => Math.abs(cpu)));
  const allowed = { float: tolerance * scale, count: 0, position: POSITION_TOLERANCE };
  return pairs.every(({ cpu, gpu, kind }) => cpu === gpu || Math.abs(cpu - gpu) <= allowed[kind]);
}

const namespaces = [...new Set(ROWS.map(({ name }) => name.split('.')[0]))];

describe.each(namespaces)(`%s twins, seed ${SEED}`, (namespace) => {
  const rows = ROWS.filter(({ name }) => name.startsWith(`${namespace}.`)).map((row, index) => ({
    ...row,
    index,
    twin: shaderFunctions.get(twinName(row.name))!,
    cases: casesOf(row.inputs, createRandom(SEED)),
  }));
  let outputs: number[][][];
  beforeAll(async () => {
    outputs = await runTwins(await testDevice(), rows);
  });

  test.each(rows)('$name is within $tolerance of the CPU', (row) => {
    const reference = cpuFunctions.get(row.name)!;
    const results = row.cases.map((values, i) => {
      const compare = (cpuValues) =>
        pairUp(row.twin.returnType, reference(...cpuValues), [...outputs[row.index][i]]);
      const pairs = compare(row.cpuArguments?.(values) ?? values);
      const accepted = row.padded ? [pairs, compare(row.padded(values))] : [pairs];
      return { values, pairs, agrees: accepted.some((each) => agree(each, row.tolerance)) };
    });
    const differences = results
      .filter(({ agrees }) => !agrees)
      .map(({ values, pairs }) => ({
        arguments: JSON.stringify(values),
        cpu: pairs.map(({ cpu }) => cpu).join(),
        gpu: pairs.map(({ gpu }) => gpu).join(),
      }));
    expect(differences.slice(0, 3)).toEqual([]);

    // Otherwise a twin that returns a constant would pass.
    const distinct = new Set(results.map(({ pairs }) => pairs.map(({ cpu }) => cpu).join()));
    expect(distinct.size).toBeGreaterThan(Math.min(row.inputs.length, 1));
  });
});
