import { spawnSync } from 'node:child_process';
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { buildLibrary } from '../support/built-library.js';

const PROGRAM = `
import { BoxGeometry, InstancedMesh, Scene } from 'three';
import { cullScene } from 'webgpu-cull/three';
const warnings = [];
console.warn = (message) => warnings.push(message);
const results = [{}, { _renderScene() {} }].map((members) => {
  const renderer = { isWebGPURenderer: true, render: () => 'drawn', dispose() {}, ...members };
  const mesh = new InstancedMesh(new BoxGeometry(), undefined, 1000);
  const culling = cullScene(renderer, new Scene().add(mesh));
  culling.configure(mesh, { enabled: true });
  const result = [renderer.render(), culling.isCulled(mesh), warnings.splice(0).length];
  culling.dispose();
  return result;
});
console.log(JSON.stringify(results));`;

test('beside a three.js with no three/webgpu, the adapter imports, stands aside and warns once', async () => {
  const project = await mkdtemp(join(tmpdir(), 'webgpu-cull-old-three-'));
  onTestFinished(() => rm(project, { recursive: true }));
  await buildLibrary(join(project, 'node_modules/webgpu-cull'));
  const three = join(project, 'node_modules/three');
  const core = pathToFileURL(resolve('node_modules/three/build/three.core.js')).href;
  await mkdir(three);
  await writeFile(join(three, 'package.json'), '{ "type": "module", "exports": "./three.js" }');
  await writeFile(join(three, 'three.js'), `export * from '${core}';`);
  await writeFile(join(project, 'main.mjs'), PROGRAM);
  const { stdout, stderr } = spawnSync(process.execPath, ['main.mjs'], { cwd: project });
  expect(String(stderr)).toBe('');
  expect(JSON.parse(String(stdout))).toEqual([
    ['drawn', false, 1],
    ['drawn', false, 1],
  ]);
});
