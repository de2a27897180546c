import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { build, type Rolldown } from 'vite';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { buildLibrary } from '../support/built-library.js';

const SHADER_TEXT = /\bfn \w+\(|vec3f|@compute/;
const GPU_CODE = /GPU[A-Z]|navigator|createShaderModule|createBuffer/;

// The package is built and installed as a user gets it, so its exports and sideEffects count.
let project: string;
beforeAll(async () => {
  project = await mkdtemp(join(tmpdir(), 'webgpu-cull-bundle-'));
  const installed = join(project, 'node_modules/webgpu-cull');
  await buildLibrary(installed);
});
afterAll(() => rm(project, { recursive: true }));

async function bundle(name: string, specifier: string) {
  const entry = join(project, 'main.js');
  await writeFile(entry, `import { ${name} } from '${specifier}'; console.log(${name});`);
  const { output } = (await build({
    configFile: false,
    root: project,
    logLevel: 'error',
    build: { write: false, minify: false, rolldownOptions: { input: entry } },
  })) as Rolldown.RolldownOutput;
  return output.map((file) => (file.type === 'chunk' ? file.code : '')).join('\n');
}

test('vec3 of webgpu-cull/math brings no GPU code, shader text or other namespace', async () => {
  const code = await bundle('vec3', 'webgpu-cull/math');
  expect(code).toContain('function cross(');
  expect(code).not.toMatch(SHADER_TEXT);
  expect(code).not.toMatch(GPU_CODE);
  expect(code).not.toContain('intersectsAabb');
});

test('the same search finds both in the bounds service', async () => {
  const code = await bundle('createBoundsService', 'webgpu-cull');
  expect(code).toMatch(SHADER_TEXT);
  expect(code).toMatch(GPU_CODE);
});

test('vec3 of webgpu-cull/wgsl brings only the text that it needs', async () => {
  const code = await bundle('vec3', 'webgpu-cull/wgsl');
  expect(code).toContain('fn vec3_cross(');
  expect(code).not.toMatch(/fn (aabb|frustum|mat4|quat|world)_/);
  expect(code).not.toMatch(GPU_CODE);
});

test('text that two strings share is bundled once', async () => {
  const code = await bundle('frustum, quat', 'webgpu-cull/wgsl');
  expect(code.match(/fn vec3_cross\(/g)).toHaveLength(1);
});

test('only webgpu-cull/lods brings the worker and loads meshoptimizer', async () => {
  const isThere = /meshoptimizer\/simplifier|worker_threads/;
  expect(await bundle('autoLods', 'webgpu-cull/lods')).toMatch(isThere);
  expect(await bundle('createCuller', 'webgpu-cull')).not.toMatch(isThere);
  expect(await bundle('cullScene', 'webgpu-cull/babylon')).not.toMatch(isThere);
});

// No engine is installed in the project, so an import of one would fail the build.
test('the core brings no adapter, and Babylon.js and PlayCanvas are not even imported by theirs', async () => {
  const insides = { babylon: '_renderWithThinInstances', playcanvas: 'setMeshInstanceMatrices' };
  const core = await bundle('createCuller, createBoundsService', 'webgpu-cull');
  for (const [engine, name] of Object.entries(insides)) {
    const code = await bundle('cullScene', `webgpu-cull/${engine}`);
    expect(Object.values(insides).filter((one) => code.includes(one))).toEqual([name]);
    expect(core).not.toContain(name);
  }
});
