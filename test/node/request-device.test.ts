import { describe, expect, test } from 'vitest';
import { requestDevice } from 'webgpu-cull/node';
import { runNode } from '../support/child-process.js';
import { testDevice } from '../support/device.js';

function runScript(script, env = {}) {
  const code = `const { requestDevice } = await import('./src/node/index.ts');\n${script}`;
  return runNode(['--expose-gc', '--input-type=module', '-e', code], env);
}

describe('options', () => {
  test('give the default limits unless more is asked for', async () => {
    const plain = await testDevice();
    expect(plain.limits.maxStorageBuffersPerShaderStage).toBe(8);
    expect(plain.limits.maxComputeInvocationsPerWorkgroup).toBe(256);
    expect(GPUBufferUsage.STORAGE).toBe(0x80);
    expect(await testDevice()).toBe(plain);

    const raised = await testDevice({ requiredLimits: { maxStorageBuffersPerShaderStage: 9 } });
    expect(raised.limits.maxStorageBuffersPerShaderStage).toBeGreaterThanOrEqual(9);
  });

  test('give a compatibility device', async () => {
    const device = await testDevice({ featureLevel: 'compatibility' });
    expect(device.features.has('core-features-and-limits')).toBe(false);
    expect(device.limits.maxComputeInvocationsPerWorkgroup).toBe(128);
  });

  test.each([
    [null, 'invalid-argument', /options is null/],
    [{ limits: {} }, 'invalid-argument', /options\.limits is unknown; use featureLevel/],
    [{ featureLevel: 'max' }, 'invalid-argument', /featureLevel is 'max'; pass 'core' or/],
    [{ dawnFlags: ['verbose'] }, 'invalid-argument', /dawnFlags .* 'name=value'/],
    [{ requiredLimits: { maxBindGroups: 1000 } }, 'unsupported', /maxBindGroups: 1000/],
    [{ requiredFeatures: ['telepathy'] }, 'unsupported', /telepathy/],
  ])('%j is refused', async (options, code, message) => {
    await expect(requestDevice(options as never)).rejects.toMatchObject({
      code,
      message: expect.stringMatching(message),
    });
  });
});

describe('the process', () => {
  // Long enough on a software adapter to be running still when the script reaches its end.
  const submitWork = `
    const device = await requestDevice();
    const code = \`
      @group(0) @binding(0) var<storage, read_write> words: array<u32>;
      @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
        for (var i = 0u; i < 1000u; i++) { words[id.x] += 1u; }
      }\`;
    const size = 4 * 64 * 256;
    const words = device.createBuffer({ size, usage: GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC });
    const staging = device.createBuffer({ size, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST });
    const pipeline = device.createComputePipeline({ layout: 'auto', compute: { module: device.createShaderModule({ code }) } });
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries: [{ binding: 0, resource: words }] }));
    pass.dispatchWorkgroups(256);
    pass.end();
    encoder.copyBufferToBuffer(words, staging);
    device.queue.submit([encoder.finish()]);
  `;

  test.each([
    ['with work still running', ''],
    ['with the device destroyed under running work', 'device.destroy();'],
    ['with a listener on the loss of the device', 'device.lost.then(() => {});'],
  ])('ends cleanly %s', (_, ending) => {
    const result = runScript(`${submitWork} ${ending} console.log('end');`);
    expect(result).toMatchObject({ status: 0, signal: null, stdout: 'end\n' });
  });

  test('waits for a map, even when only the buffer is referenced', () => {
    const result = runScript(`
      const staging = await (async () => { ${submitWork} return staging; })();
      gc();
      await new Promise(setImmediate);
      gc();
      setImmediate(gc);
      staging.mapAsync(GPUMapMode.READ).then(() => {
        console.log(String(new Uint32Array(staging.getMappedRange()).at(-1)));
      });
    `);
    expect(result).toMatchObject({ status: 0, signal: null, stdout: '1000\n' });
  });

  test('loads no GPU code on import', () => {
    const result = runScript(`
      const isLoaded = process.report.getReport().sharedObjects.some((path) => path.endsWith('dawn.node'));
      console.log(typeof GPUBufferUsage, String(isLoaded));
    `);
    expect(result.stdout).toBe('undefined false\n');
  });
});

describe('the remedy is given', () => {
  const report = '.catch((error) => console.log(error.code, error.message));';

  test('when there is no adapter', () => {
    const result = runScript(`await requestDevice({ dawnFlags: ['backend=vulkan'] })${report}`, {
      VK_ICD_FILENAMES: 'missing.json',
      VK_DRIVER_FILES: 'missing.json',
    });
    expect(result.stdout).toMatch(/^unsupported No WebGPU adapter.*VK_ICD_FILENAMES/);
  });

  test('when webgpu is not installed', () => {
    const result = runScript(`
      const { cpSync, mkdtempSync, rmSync, writeFileSync } = await import('node:fs');
      const root = mkdtempSync((await import('node:os')).tmpdir() + '/no-webgpu-');
      for (const path of ['node', 'errors.ts']) cpSync('src/' + path, root + '/' + path, { recursive: true });
      writeFileSync(root + '/package.json', '{ "type": "module" }');
      const copy = await import((await import('node:url')).pathToFileURL(root + '/node/index.ts').href);
      await copy.requestDevice()${report}
      rmSync(root, { recursive: true });
    `);
    expect(result.stdout).toMatch(/^unsupported .*npm install webgpu/);
  });
});
