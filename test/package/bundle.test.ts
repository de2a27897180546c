import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { build, type BuildEnvironmentOptions, type Rolldown } from 'vite';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { buildLibrary } from '../support/built-library.js';

const SHADER_TEXT = /\bfn \w+\(|vec3f|@compute/;
const GPU_CODE = /GPU[A-Z]|navigator|createShaderModule|createBuffer/;

/** Minified and gzipped, in kB of 1000 bytes: the chunks that load first, and all of them. */
const SIZE_LIMITS = [
  { name: 'createCuller', specifier: 'webgpu-cull', first: 65, total: 65 },
  { name: 'createBoundsService', specifier: 'webgpu-cull', first: 42, total: 42 },
  { name: 'cullScene', specifier: 'webgpu-cull/three', first: 62, total: 171 },
  { name: 'cullScene', specifier: 'webgpu-cull/babylon', first: 50, total: 100 },
  { name: 'cullScene', specifier: 'webgpu-cull/playcanvas', first: 50, total: 100 },
];

// The package is built and installed as a user gets it, so its exports and sideEffects count.
let project: string;
beforeAll(async () => {
  project = await mkdtemp(join(tmpdir(), 'webgpu-cull-bundle-'));
  const installed = join(project, 'node_modules/webgpu-cull');
  await buildLibrary(installed);
});
afterAll(() => rm(project, { recursive: true }));

async function chunksOf(name: string, specifier: string, options: BuildEnvironmentOptions) {
  const entry = join(project, 'main.js');
  await writeFile(entry, `import { ${name} } from '${specifier}'; console.log(${name});`);
  const { output } = (await build({
    configFile: false,
    root: project,
    logLevel: 'error',
    build: {
      ...options,
      write: false,
      rolldownOptions: { ...options.rolldownOptions, input: entry },
    },
  })) as Rolldown.RolldownOutput;
  return output.filter((file) => file.type === 'chunk');
}

function loadedFirst(chunks: Rolldown.OutputChunk[]) {
  const first = new Set(chunks.filter(({ isEntry }) => isEntry));
  for (const { imports } of first) {
    for (const chunk of chunks) if (imports.includes(chunk.fileName)) first.add(chunk);
  }
  return [...first];
}

async function bundle(name: string, specifier: string) {
  const chunks = await chunksOf(name, specifier, { minify: false });
  return chunks.map(({ code }) => code).join('\n');
}

test.for(SIZE_LIMITS)('$name of $specifier is within its size', async (limit, { annotate }) => {
  const options = { modulePreload: false, rolldownOptions: { external: [/^three/] } };
  const chunks = await chunksOf(limit.name, limit.specifier, options);
  const sizeOf = (some: Rolldown.OutputChunk[]) =>
    some.reduce((sum, { code }) => sum + gzipSync(code).length, 0) / 1000;
  const first = sizeOf(loadedFirst(chunks));
  const total = sizeOf(chunks);
  await annotate(`${first} kB first, ${total} kB in all`);
  expect.soft(first, 'kB that load first').toBeLessThanOrEqual(limit.first);
  expect.soft(total, 'kB in all').toBeLessThanOrEqual(limit.total);
});

test('raycast, select and the bounds service come in a chunk that no other one needs', async () => {
  const options = { minify: false, rolldownOptions: { external: [/^three/] } };
  const chunks = await chunksOf('cullScene', 'webgpu-cull/three', options);
  const holders = chunks.filter(({ code }) => /fn search_tree\(|function planesRound\(/.test(code));
  expect(holders).toMatchObject([{ isDynamicEntry: true }]);
  expect(chunks.flatMap(({ imports }) => imports)).not.toContain(holders[0].fileName);
});

test("a product has no other's kernels, and the WGSL that both use is bundled once", async () => {
  expect(await bundle('createCuller', 'webgpu-cull')).not.toContain('fn search_tree(');
  expect(await bundle('createBoundsService', 'webgpu-cull')).not.toContain('fn test_alone(');
  const both = await bundle('createCuller, createBoundsService', 'webgpu-cull');
  expect(both).toContain('fn search_tree(');
  expect(both).toContain('fn test_alone(');
  expect(both.match(/override SPREAD_STEP\b/g)).toHaveLength(1);
});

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
