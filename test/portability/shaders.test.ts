// What WebKit or Metal refuses and Dawn accepts. Dawn's own compiler is the oracle for each.
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { describe, expect, test } from 'vitest';
import { WgslScanner } from 'wgsl_reflect/wgsl_reflect.module.js';
import { RENDER_CODE } from '../../demo/render/pipelines.js';
import { readWgsl } from '../../scripts/wgsl/files.js';
import { Kernel } from '../../src/gpu/kernel.js';
import { tuningOf } from '../../src/gpu/tuning.js';
import { type KernelSource, link } from '../../src/gpu/wgsl-module.js';
import { testDevice } from '../support/device.js';
import { sourceFiles } from '../support/imports.js';

const kernels = Object.entries(
  import.meta.glob<KernelSource>(['../../shaders/{gpu,culler,queries}/**/*.wgsl'], {
    query: '?kernel',
    import: 'default',
    eager: true,
  }),
).filter(([, source]) => Object.keys(source.entryPoints).length > 0);
const files = [...sourceFiles('shaders'), ...sourceFiles('demo')].filter((file) =>
  file.endsWith('.wgsl'),
);

async function errorsIn(code: string): Promise<string[]> {
  const device = await testDevice();
  device.pushErrorScope('validation');
  device.createShaderModule({ code });
  const error = await device.popErrorScope();
  return error ? [error.message] : [];
}

describe('a pipeline gets only the override constants that its entry point uses', () => {
  /** Without their defaults, the compiler asks for each of those that it uses. */
  async function unusedOf(code: string, entryPoint: string, constants: Record<string, number>) {
    const device = await testDevice();
    const module = device.createShaderModule({
      code: code.replace(/\b(override \w+: ?\w+) ?=[^;]*;/g, '$1;'),
    });
    const unused: string[] = [];
    for (const name of Object.keys(constants)) {
      const { [name]: _, ...others } = constants;
      const compute = { module, entryPoint, constants: others };
      const error = await device
        .createComputePipelineAsync({ layout: 'auto', compute })
        .catch(String);
      if (!String(error as string).includes('uninitialized')) unused.push(name);
    }
    return unused;
  }

  test('the check sees an unused one', async () => {
    const code = `
override USED: u32 = 1u;
override SPARE: u32 = 1u;
@compute @workgroup_size(1) fn main() { _ = USED; }`;
    expect(await unusedOf(code, 'main', { USED: 1, SPARE: 1 })).toEqual(['SPARE']);
  });

  test('in every kernel', async () => {
    const device = await testDevice();
    let descriptor!: GPUComputePipelineDescriptor;
    // It notes the descriptor, so that only the check compiles.
    const noting = new Proxy(device, {
      get: (_, name) =>
        name === 'createComputePipeline'
          ? (given) => (descriptor = given)
          : device[name].bind(device),
    });
    const everyConstant = new Proxy({}, { get: () => 1 });
    const found: Record<string, string[]> = {};
    let given = 0;
    for (const [file, source] of kernels) {
      const { code } = source;
      if (!(await isWhole(code))) continue;
      for (const entryPoint of Object.keys(source.entryPoints)) {
        new Kernel(source, entryPoint).pipeline(noting, tuningOf(device), [everyConstant]);
        const constants = descriptor.compute.constants!;
        const unused = await unusedOf(code, entryPoint, constants);
        if (unused.length > 0) found[`${file} ${entryPoint}`] = unused;
        given += Object.keys(constants).length;
      }
    }
    expect(found).toEqual({});
    expect(given).toBeGreaterThan(80);
  });
});

/** Some files leave names for their includers to define, and are checked through those. */
const isWhole = async (code: string) => (await errorsIn(code)).length === 0;

const linked = (file: string) => link(readWgsl(resolve(file), new Map()));

describe('no loop round a barrier shares its bound with another loop, which FXC may refuse', () => {
  /** The fields of uniforms that bound loops of both kinds. */
  function sharedBounds(code: string): string[] {
    const bounds = [new Set<string>(), new Set<string>()];
    const uniforms = [...code.matchAll(/var<uniform> (\w+)/g)].map(([, name]) => name);
    const waiting = [...code.matchAll(/^fn (\w+)[^]*?^\}/gm)]
      .filter(([body]) => body.includes('Barrier('))
      .map(([, name]) => name);
    const barrier = new RegExp(['Barrier', ...waiting].map((name) => `${name}\\(`).join('|'));
    for (const [, , body, header] of code.matchAll(/^(?=( +)((?:for|while)\b(.*)[^]*?^\1\}))/gm)) {
      for (const [value, name] of header.matchAll(/(\w+)(?:\.\w+)?/g))
        if (uniforms.includes(name)) bounds[Number(barrier.test(body))].add(value);
    }
    return [...bounds[0]].filter((value) => bounds[1].has(value));
  }

  test('the check sees the loop that FXC refused', () => {
    const code = linked('shaders/queries/search.wgsl').replace('place < k;', 'place < search.k;');
    expect(sharedBounds(code)).toEqual(['search.k']);
  });

  test('in every kernel', () => {
    expect(
      kernels.flatMap(([file]) => sharedBounds(linked(resolve('test/portability', file)))),
    ).toEqual([]);
  });
});

describe('no uniform holds an array, which Adreno misreads at an index that differs by thread', () => {
  function uniformArrays(code: string): string[] {
    const holdsArray = (type: string): boolean => {
      const members = new RegExp(`struct ${type} \\{([^}]*)`).exec(code)?.[1] ?? '';
      const types = [...members.matchAll(/^ *\w+: (\w+)/gm)].map(([, member]) => member);
      return type === 'array' || types.some(holdsArray);
    };
    return [...code.matchAll(/var<uniform> (\w+): (\w+)/g)]
      .filter(([, , type]) => holdsArray(type))
      .map(([, name]) => name);
  }

  test('the check sees one, also inside a struct', () => {
    const code = `
struct Table { rows: array<vec4u, 2> }
var<uniform> plain: vec4u;
var<uniform> bare: array<vec4u, 2>;
var<uniform> inner: Table;`;
    expect(uniformArrays(code)).toEqual(['bare', 'inner']);
  });

  test('in every shader of the library', () => {
    const own = files.filter((file) => file.startsWith('shaders'));
    expect(own.length).toBeGreaterThan(50);
    expect(own.flatMap((file) => uniformArrays(linked(file)))).toEqual([]);
  });
});

describe('no constructor is given an & or | of bools, which is an int on Metal', () => {
  const BUILT_IN = /^(array|bool|[fiu]32|f16|vec[234][fhiu]?|mat[234]x[234][fh]?)$/;

  /** Puts `~~`, which only integers take, before each such argument. */
  function demandingIntegers(code: string): string {
    const tokens = new WgslScanner(code).scanTokens().map(({ lexeme }) => lexeme);
    const types = new Set(tokens.filter((_, at) => ['struct', 'alias'].includes(tokens[at - 1])));
    const open: {
      isConstructor: boolean;
      isGroup: boolean;
      start: number;
      hasOperator: boolean;
    }[] = [];
    const calleeBefore = (at: number) => {
      let before = at - 1;
      for (let depth = 0; before > 0 && (depth > 0 || /^>+$/.test(tokens[before])); before--) {
        if (/^>+$/.test(tokens[before])) depth += tokens[before].length;
        if (tokens[before] === '<') depth--;
      }
      return tokens[before] ?? '';
    };
    const rewritten = [...tokens];
    tokens.forEach((token, at) => {
      const inner = open.at(-1);
      if (inner?.isConstructor && inner.hasOperator && [',', ')'].includes(token)) {
        rewritten[inner.start] = `~ ~ ( ${rewritten[inner.start]}`;
        rewritten[at] = `) ${token}`;
      }
      if (token === '(' || token === '[') {
        const callee = calleeBefore(at);
        const isConstructor = token === '(' && (types.has(callee) || BUILT_IN.test(callee));
        open.push({
          isConstructor,
          isGroup: at === inner?.start,
          start: at + 1,
          hasOperator: false,
        });
      } else if (token === ')' || token === ']') {
        const { isGroup, hasOperator } = open.pop()!;
        if (isGroup && [',', ')'].includes(tokens[at + 1]))
          open.at(-1)!.hasOperator ||= hasOperator;
      } else if (inner && token === ',')
        Object.assign(inner, { start: at + 1, hasOperator: false });
      else if (inner && at > inner.start && (token === '&' || token === '|'))
        inner.hasOperator = true;
    });
    return rewritten.join(' ');
  }

  test.each([
    ['Pair(a & b, 1u)', 1],
    ['Pair((a | (n > 1u)), n)', 1],
    ['array(a, a & b)', 1],
    ['vec2<bool>(a | b, b)', 1],
    ['Pair(a && b, n & 1u)', 0],
    ['Pair((n & 1u) != 0u, (n | 2u))', 0],
  ])('the check finds in %s: %d', async (value, count) => {
    const code = `struct Pair { a: bool, n: u32 } fn f(a: bool, b: bool, n: u32) { _ = ${value}; }`;
    expect([await isWhole(code), (await errorsIn(demandingIntegers(code))).length]).toEqual([
      true,
      count,
    ]);
  });

  test('in the kernels, the twins and the demo', async () => {
    const checked: string[] = [];
    const errors: string[] = [];
    for (const code of [...files.map(linked), RENDER_CODE]) {
      if (!(await isWhole(code))) continue;
      errors.push(...(await errorsIn(demandingIntegers(code))).map((error) => error.slice(0, 120)));
      checked.push(code);
    }
    expect(errors).toEqual([]);
    const isChecked = (file: string) =>
      checked.some((code) => code.includes(readFileSync(file, 'utf8')));
    expect(files.filter((file) => !isChecked(file))).toEqual([]);
  });
});
