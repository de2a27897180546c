import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { build } from 'vite';
import { describe, expect, onTestFinished, test } from 'vitest';
import { wgsl } from '../../scripts/wgsl-plugin.js';
import { reflectKernel } from '../../scripts/wgsl/reflection.js';
import earlyTest from '../../shaders/culler/test-early.wgsl?kernel';
import { link } from '../../src/gpu/wgsl-module.js';
import { testDevice } from '../support/device.js';
import base from './shaders/base.wgsl';
import kernelModule from './shaders/kernel.wgsl';
import kernel from './shaders/kernel.wgsl?kernel';
import middle from './shaders/middle.wgsl';

describe('modules', () => {
  test('hold their own text and share their includes', () => {
    expect(middle.name).toBe('middle');
    expect(middle.source).toBe(readFileSync('test/scripts/shaders/middle.wgsl', 'utf8'));
    expect(middle.imports[0]).toBe(base);
    expect(kernelModule.imports[1]).toBe(base);
  });

  test('link once each, dependencies first', () => {
    const expected = [base, middle, kernelModule].map(({ source }) => source).join('\n');
    expect(link(kernelModule)).toBe(expected);
    expect(link(middle, kernelModule, base)).toBe(expected);
    expect(link()).toBe('');
  });
});

test('a kernel is minified', () => {
  expect(kernel.name).toBe('kernel');
  expect(kernel.code).toContain('fn control_flow(){');
  expect(kernel.code).not.toMatch(/\/\/|\n|span_end|Params|bool/);
});

describe('reflection', () => {
  test('is the same after packing', () => {
    expect(kernel).toEqual({
      name: kernel.name,
      code: kernel.code,
      ...reflectKernel(link(kernelModule)),
    });
  });

  test('has only the structs that the code beside the shaders names', () => {
    expect(Object.keys(earlyTest.structs)).toContain('ViewParams');
    expect(Object.keys(earlyTest.structs)).not.toContain('Plane');
  });

  test('gives the kind of each binding', () => {
    expect(kernel.bindings).toMatchObject({
      params: { group: 0, binding: 0, kind: 'uniform' },
      spans: { binding: 1, kind: 'read-only-storage' },
      points: { binding: 2, kind: 'read-only-storage' },
      words: { binding: 3, kind: 'storage' },
      tally: { binding: 5, kind: 'storage' },
      depth: { binding: 6, kind: 'texture' },
      samples: { binding: 7, kind: 'multisampled-texture' },
    });
  });

  test('lays out the host-shareable structs', () => {
    expect(Object.keys(kernel.structs)).toEqual(['Span', 'Params', 'Tally']);
    expect(kernel.structs.Params).toEqual({
      size: 208,
      fields: {
        count: { offset: 0, size: 4, type: 'u32' },
        matrix: { offset: 16, size: 48, type: 'f32' },
        planes: { offset: 64, size: 96, type: 'f32' },
        bias: { offset: 160, size: 8, type: 'i32' },
        span: { offset: 176, size: 16, type: 'struct' },
        last: { offset: 192, size: 16, type: 'f32' },
      },
    });
    expect(kernel.structs.Tally.fields).toMatchObject({
      total: { offset: 0, size: 4, type: 'u32' },
      points: { offset: 16, type: 'f32' },
    });
  });

  test('follows calls, pointers, shadowing and control flow', () => {
    expect(kernel.entryPoints).toEqual({
      calls: { workgroupSize: 32, bindings: ['spans', 'words'] },
      pointers: { workgroupSize: 64, bindings: ['params', 'spans', 'tally'] },
      shadows: { workgroupSize: 8, bindings: ['tally'] },
      scopes_end: { workgroupSize: 16, bindings: ['params', 'spans', 'words'] },
      control_flow: {
        workgroupSize: 1,
        bindings: ['params', 'points', 'words', 'depth', 'samples'],
      },
    });
  });

  test.each(Object.keys(kernel.entryPoints))('agrees with the compiler on %s', async (name) => {
    const device = await testDevice();
    const resourceFor = ({ kind }) =>
      kind.endsWith('texture')
        ? device
            .createTexture({
              size: [1, 1],
              format: 'rgba8unorm',
              sampleCount: kind === 'texture' ? 1 : 4,
              usage: GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.RENDER_ATTACHMENT,
            })
            .createView()
        : device.createBuffer({
            size: 256,
            usage: kind === 'uniform' ? GPUBufferUsage.UNIFORM : GPUBufferUsage.STORAGE,
          });

    // An automatic layout refuses a missing entry and a spare one alike.
    device.pushErrorScope('validation');
    const module = device.createShaderModule({ code: kernel.code });
    const pipeline = device.createComputePipeline({
      layout: 'auto',
      compute: { module, entryPoint: name },
    });
    device.createBindGroup({
      layout: pipeline.getBindGroupLayout(0),
      entries: kernel.entryPoints[name].bindings.map((variable) => ({
        binding: kernel.bindings[variable].binding,
        resource: resourceFor(kernel.bindings[variable]),
      })),
    });
    expect((await device.popErrorScope())?.message).toBeUndefined();
  });
});

test.each([
  ['a missing include', '// #include ./gone.wgsl', /a\.wgsl includes \.\/gone\.wgsl/],
  ['a cycle', '// #include ./a.wgsl', /include each other: .*a\.wgsl -> .*a\.wgsl/],
  ['a syntax error', 'fn broken( {', /Cannot reflect .*a\.wgsl: \S/],
  ['a sampler', '@group(0) @binding(0) var s: sampler;', /s is a sampler/],
  [
    'a workgroup size that is set at run time',
    'override N: u32; @compute @workgroup_size(N) fn main() {}',
    /workgroup size of main is unknown/,
  ],
])('the build fails on %s', async (_, source, message) => {
  const root = mkdtempSync(join(tmpdir(), 'wgsl-plugin-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  writeFileSync(join(root, 'a.wgsl'), source);
  writeFileSync(join(root, 'main.js'), "export { default } from './a.wgsl?kernel';");
  const result = build({
    root,
    configFile: false,
    logLevel: 'silent',
    plugins: [wgsl()],
    build: { write: false, lib: { entry: 'main.js', formats: ['es'] } },
  });
  await expect(result).rejects.toThrow(message);
});
