import { describe, expect, test } from 'vitest';
import instanceTexture from '../../shaders/adapters/pull/instance-texture.wgsl';
import placeFromRecords from '../../shaders/adapters/gather/place-from-records.wgsl';
import { readWgslFolder } from '../../scripts/wgsl/files.js';
import { minify } from '../../scripts/wgsl/minify.js';
import { print, tokenize } from '../../scripts/wgsl/tokens.js';
import { link, type WgslModule } from '../../src/gpu/wgsl-module.js';
import { readBuffer, storageBuffer } from '../support/buffers.js';
import { testDevice } from '../support/device.js';
import { minifiedTexts } from '../support/minified.js';

const file = (source: string, ...imports: WgslModule[]): WgslModule => ({
  name: 'file',
  source,
  imports,
});
const shader = (declarations: string, body: string) => `${declarations}
@group(0) @binding(0) var<storage, read_write> long_output: array<i32>;
@compute @workgroup_size(1) fn main() { ${body} }`;

async function errorIn(code: string) {
  const device = await testDevice();
  device.pushErrorScope('validation');
  device.createShaderModule({ code });
  return (await device.popErrorScope())?.message;
}

async function resultOf(code: string): Promise<number> {
  const device = await testDevice();
  const compute = { module: device.createShaderModule({ code }), entryPoint: 'main' };
  const pipeline = device.createComputePipeline({ layout: 'auto', compute });
  const buffer = storageBuffer(device, new Uint32Array(1));
  const entries = [{ binding: 0, resource: { buffer } }];
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
  pass.dispatchWorkgroups(1);
  pass.end();
  device.queue.submit([encoder.finish()]);
  return new Int32Array(await readBuffer(device, buffer))[0];
}

test.each([
  ['let a = b ; // c\n return  a ;', 'let a=b;return a;'],
  ['let /* a /* nested */ comment */ a', 'let a'],
  ['a - -b', 'a- -b'],
  ['a / *b', 'a/ *b'],
  ['a & &b', 'a& &b'],
  ['a >>= b >> c', 'a>>=b>>c'],
  ['var a: array<vec2<u32>> = b', 'var a:array<vec2<u32>> =b'],
  ['f(1e-3, 0x1p-20f, 1., )', 'f(1e-3,0x1p-20f,1.)'],
  ['struct Größe { a: u32, }', 'struct Größe{a:u32}'],
])('%j is printed as %j', (code, expected) => {
  expect(print(tokenize(code))).toBe(expected);
});

describe('a shader gives the same answer, and keeps no long name, with', () => {
  const many = Array.from({ length: 800 }, (_, index) => index);
  test.each([
    [
      'a local that hides a global',
      'const long_a = 3; fn long_f(long_b: i32) -> i32 { let long_a = long_a + long_b; return long_a; }',
      '{ let long_a = 9; } for (var long_a = 0; long_a < 1; long_a++) {} long_output[0] = long_f(long_a);',
      6,
    ],
    [
      'a local that hides a built-in',
      'fn long_f(min: i32) -> i32 { let max = max(min, 4); return max; }',
      'long_output[0] = min(long_f(2), 7);',
      4,
    ],
    [
      'members that are named like swizzles and built-in results',
      'struct long_S { long_a: i32, e: i32, x: i32, r: i32, whole: vec2i, long_b: i32 }',
      `let s = long_S(1, 2, 4, 8, vec2i(16, 0), 32);
       long_output[0] = s.long_a + s.e + s.x + s.r + s.whole.x + s.long_b + i32(modf(64.5).whole);`,
      127,
    ],
    [
      'an override that is named like a short name',
      'override E: i32 = 1; override e: i32 = 2; const long_a = 4;',
      'let long_b = 8; long_output[0] = E + e + long_a + long_b;',
      15,
    ],
    [
      'names that only types mention, and a directive',
      'diagnostic(off, derivative_uniformity); const long_n = 2; alias long_T = array<i32, long_n>; const_assert long_n > 1;',
      'var<function> long_a: long_T = long_T(1, 5); long_output[0] = long_a[1];',
      5,
    ],
    [
      'constants that are only a number, and keep their type and their sign',
      'const long_a = 7u; const long_b = 2; const long_c: f32 = 2; const long_d = -1;',
      'long_output[0] = i32(~long_a >> 28u) - long_d + 7 / long_b + i32(10 * (7 / long_c));',
      54,
    ],
    [
      'more names than there are letters',
      many.map((index) => `const long_g${index}: i32 = ${index};`).join(''),
      `${many.map((index) => `let long_l${index} = long_g${index};`).join('')}
       long_output[0] = long_l3 + long_l799;`,
      802,
    ],
  ])('%s', async (_, declarations, body, expected) => {
    const [code] = minifiedTexts([file(shader(declarations, body))]);
    expect(code).not.toContain('long_');
    expect(await resultOf(code)).toBe(expected);
  });
});

test("an attribute's words are not names", async () => {
  const source = `
const flat = 1.0;
struct Varyings { @builtin(position) position: vec4f, @location(0) @interpolate(flat) location: f32 }
@vertex fn main(@builtin(vertex_index) vertex_index: u32) -> Varyings {
  return Varyings(vec4f(f32(vertex_index)), flat);
}`;
  expect(await errorIn(minifiedTexts([file(source)])[0])).toBeUndefined();
});

describe('shaders that share a file', () => {
  const library = file(`
fn both() -> i32 { return 100 + hook(); }
fn first_only() -> i32 { return 200; }
fn unused() -> i32 { return 300; }`);
  const first = file(
    shader('fn hook() -> i32 { return abs(-1); }', 'long_output[0] = both() + first_only();'),
    library,
  );
  const second = file(
    shader(
      'fn hook() -> i32 { return abs(); } fn abs() -> i32 { return 2; }',
      'long_output[0] = both();',
    ),
    library,
  );
  const files = [library, first, second];

  test('hold what they reach once, and nothing else', () => {
    const usersOf = (number: string) =>
      minify(files).flatMap(({ text, users }) => (text.includes(number) ? [users] : []));
    expect(usersOf('100')).toEqual([[first, second]]);
    expect(usersOf('200')).toEqual([[first]]);
    expect(usersOf('300')).toEqual([]);
  });

  test('may each declare a name for it, or hide a built-in', async () => {
    const [, ...codes] = minifiedTexts(files);
    expect([await resultOf(codes[0]), await resultOf(codes[1])]).toEqual([301, 102]);
  });
});

test.each([
  ['fn f() {', 'does not end'],
  ['/* /* */', 'is not closed'],
  ['let a = 1;', 'let starts no declaration'],
])('%j is refused', (source, message) => {
  expect(() => minify([file(source)])).toThrow(new RegExp(`file.wgsl: .*${message}`));
});

describe("the library's shaders", () => {
  test('compile when minified if they do as written', async () => {
    const files = readWgslFolder('shaders');
    const codes = minifiedTexts(files);
    let checked = 0;
    for (const [index, one] of files.entries()) {
      if (codes[index] === '' || (await errorIn(link(one)))) continue;
      expect(await errorIn(codes[index]), one.path).toBeUndefined();
      checked++;
    }
    expect(checked).toBeGreaterThan(30);
  });

  test("are minified for the adapters too, but keep their names in an engine's shader", () => {
    expect(link(placeFromRecords)).not.toMatch(/\/\/|matrix_column/);
    expect(link(instanceTexture)).toMatch(/^struct CulledRange\{.*first_id:.*\nfn culled_texel\(/);
  });
});
