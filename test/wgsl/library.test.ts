import { describe, expect, test } from 'vitest';
import * as math from '../../src/math/index.js';
import * as library from '../../src/wgsl/index.js';
import { shaderFunctions, cpuFunctions, twinName } from '../math/parity/twins/catalog.js';
import { readBuffer, storageBuffer } from '../support/buffers.js';
import { testDevice } from '../support/device.js';

const { combine, ...modules } = library;
const entries = Object.entries(modules);

async function compilerMessages(code: string) {
  const device = await testDevice();
  const { messages } = await device.createShaderModule({ code }).getCompilationInfo();
  return messages.map(({ message }) => message);
}

test('there is a string for each namespace of the CPU library but gjk', () => {
  const namespaces = Object.keys(math).filter((name) => !['Containment', 'gjk'].includes(name));
  expect(Object.keys(modules).sort()).toEqual(namespaces.sort());
});

describe.each(entries)('%s', (namespace, code) => {
  test('compiles alone, and has all twins of its namespace', async () => {
    expect(await compilerMessages(code)).toEqual([]);
    const twins = [...cpuFunctions.keys()]
      .filter((name) => name.startsWith(`${namespace}.`))
      .map(twinName)
      .filter((name) => shaderFunctions.has(name));
    expect(twins.length).toBeGreaterThan(0);
    expect(twins.filter((name) => !code.includes(`fn ${name}(`))).toEqual([]);
  });

  test('combines with each other string', async () => {
    for (const [other, otherCode] of entries.filter(([name]) => name > namespace)) {
      expect(await compilerMessages(combine(code, otherCode)), other).toEqual([]);
    }
    expect(combine(code, code)).toBe(code);
  });
});

test('all strings combine, and so do results of combine', async () => {
  const all = Object.values(modules);
  expect(await compilerMessages(combine(...all))).toEqual([]);
  expect(combine(combine(...all.slice(0, 7)), combine(...all.slice(4)))).toBe(combine(...all));
  expect(combine()).toBe('');
});

test.each([
  ['fn mine() {}', 'modules[1] is "fn mine() {}"; pass an unchanged export'],
  [`${modules.vec3} fn mine() {}`, '..."; pass an unchanged export'],
  [math.vec3, 'modules[1] is of type object; pass'],
  [undefined, 'modules[1] is of type undefined; pass'],
])('combine rejects foreign argument %#', (foreign, message) => {
  expect(() => combine(modules.aabb, foreign as string)).toThrow(
    expect.objectContaining({
      code: 'invalid-argument',
      message: expect.stringContaining(message),
    }),
  );
});

test.each([
  ['one string', modules.vec3, 'vec3_distance(vec3f(1, 2, 0), vec3f(data[0], 6, 0))', 5],
  [
    'combined strings',
    combine(modules.centeredBox, modules.quat),
    `centered_box_distance_sq(
      CenteredBox(vec3f(3, 0, 0), vec3f(1)),
      quat_rotate(vec4f(0, 0, 1, 0), vec3f(data[0], 0, 0)),
    )`,
    36,
  ],
])("a user's shader calls into %s", async (_, prelude, expression, expected) => {
  const device = await testDevice();
  const code = `${prelude}
    @group(0) @binding(0) var<storage, read_write> data: array<f32>;
    @compute @workgroup_size(1) fn main() { data[0] = ${expression}; }`;
  const pipeline = await device.createComputePipelineAsync({
    layout: 'auto',
    compute: { module: device.createShaderModule({ code }) },
  });
  const buffer = storageBuffer(device, Float32Array.of(4));
  const layout = pipeline.getBindGroupLayout(0);
  const bindings = [{ binding: 0, resource: { buffer } }];
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, device.createBindGroup({ layout, entries: bindings }));
  pass.dispatchWorkgroups(1);
  pass.end();
  device.queue.submit([encoder.finish()]);
  expect(new Float32Array(await readBuffer(device, buffer))[0]).toBeCloseTo(expected, 4);
});
