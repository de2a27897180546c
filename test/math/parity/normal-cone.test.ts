// The guarantee of the cone test, on the CPU and in WGSL. Each case has a triangle that only just faces
// the eye, at the very rim of its cone and its sphere. Integers keep the oracle exact.
import { describe, expect, test } from 'vitest';
import { normalCone, type NormalCone } from 'webgpu-cull';
import { sequence } from '../../support/culler-scenes.js';
import { testDevice } from '../../support/device.js';
import { cross, dot, sub, turned } from '../../support/meshlet-oracle.js';
import { createRandom, type Random } from '../../support/random.js';
import { shaderFunctions } from './twins/catalog.js';
import { runTwins } from './twins/run.js';

const CASES = 4000;
const vector = ([x, y, z]: number[]) => ({ x, y, z });
const unit = (v: number[]) => v.map((part) => part / Math.hypot(...v));
const along = (a: number[], b: number[], t: number) => a.map((part, axis) => part + t * b[axis]);
const roundedUp = (value: number) => Math.fround(value * (1 + 2 ** -22));
const isF32 = (values: number[]) => values.every((value) => Math.fround(value) === value);

function grazingCase(random: Random, isOrthographic: boolean) {
  const integers = (size: number) => sequence(3).map(() => random.index(2 * size + 1) - size);
  const power = (most: number) => 2 ** random.index(most + 1);
  const first = integers(6);
  const second = integers(6);
  const normal = cross(first, second);
  const corner = integers(3 * power(8));
  // In the triangle's plane, but for a little of the normal.
  const inPlane = along(
    along([0, 0, 0], first, integers(power(10))[0]),
    second,
    integers(power(10))[0],
  );
  const toEye = along(inPlane, normal.map(Math.sign), 1 / 8);

  // Nearly flat matrices lose the most digits.
  const x = integers(power(4));
  const y = integers(power(4));
  const z = random.index(2) ? along(along(integers(1), x, 9), y, -7) : integers(power(6));
  const scale = power(30) / 2 ** 15;
  const linear = [x, y, z].flatMap((column) => [...column.map((part) => part * scale), 0]);
  const translation = integers(power(19)).map((part) => part * scale);
  const viewer = isOrthographic
    ? turned(linear, sub([0, 0, 0], toEye))
    : along(translation, turned(linear, along(corner, toEye, 1)), 1);
  if (dot(normal, normal) === 0 || !isF32(viewer)) return grazingCase(random, isOrthographic);

  // The axis leans away from the eye, and the sphere lies before the triangle.
  const lean = random.index(3) ? random.range(0, 1.5) : 0;
  const tilted = along(unit(normal), unit(sub([0, 0, 0], toEye)), Math.tan(lean));
  const axis = unit(tilted).map((part) => Math.fround(part * (1 - 2 ** -23)));
  if (!(dot(axis, unit(normal)) > 0.05)) return grazingCase(random, isOrthographic);
  const center = along(corner, unit(normal), random.index(2) * random.range(0, 5)).map(Math.fround);
  const cone: NormalCone = {
    center: vector(center),
    radius: roundedUp(Math.hypot(...sub(center, corner))),
    axis: vector(axis),
    cutoff: roundedUp(Math.hypot(...cross(unit(axis), unit(normal)))),
  };
  const volume = dot(x, cross(y, z));
  // From straight behind, at a distance at which no rounding matters.
  const behind = turned(
    linear,
    axis.map((part) => part * 2 ** 21),
  );
  const isPlain = volume > 0.05 * Math.hypot(...x, ...y, ...z) ** 3 && lean < 1;
  const opposite = isOrthographic ? behind : sub(translation, behind);
  const matrix = [...linear, ...translation, 1];
  return { cone, matrix, viewer, opposite: opposite.map(Math.fround), isPlain, volume };
}

describe.each([
  ['isBackfacing', 'normal_cone_is_backfacing'],
  ['isBackfacingAlong', 'normal_cone_is_backfacing_along'],
])('%s, seed 159', (name, twinName) => {
  const random = createRandom(159);
  const cases = sequence(CASES).map(() => grazingCase(random, name !== 'isBackfacing'));

  async function verdicts(chosen: typeof cases, from: 'viewer' | 'opposite') {
    const values = chosen.map((one) => [one.cone, one.matrix, vector(one[from])]);
    const twin = shaderFunctions.get(twinName)!;
    const [gpu] = await runTwins(await testDevice(), [{ twin, cases: values }]);
    const cpu = values.filter((one) => normalCone[name](...one));
    return { cpu: cpu.length, gpu: gpu.filter(([verdict]) => verdict).length };
  }

  test('never drops a triangle that faces the eye', async () => {
    expect(await verdicts(cases, 'viewer')).toEqual({ cpu: 0, gpu: 0 });
  });

  test('drops it from behind, unless it is mirrored or flattened', async () => {
    const plain = cases.filter(({ isPlain }) => isPlain);
    const mirrored = cases.filter(({ volume }) => volume <= 0);
    expect(Math.min(plain.length, mirrored.length)).toBeGreaterThan(40);
    expect(await verdicts(plain, 'opposite')).toEqual({ cpu: plain.length, gpu: plain.length });
    expect(await verdicts(mirrored, 'opposite')).toEqual({ cpu: 0, gpu: 0 });
  });
});
