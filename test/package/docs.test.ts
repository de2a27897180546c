// A ```ts block in the docs is a whole program, and a comment after a console.log is what it prints.
// A ```js block is a fragment, and is left alone.

import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { mkdir, mkdtemp, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { buildLibrary } from '../support/built-library.js';
import { runNode } from '../support/child-process.js';
import { slowIf } from '../support/slow.js';

const pages = ['README.md', ...readdirSync('docs').map((name) => `docs/${name}`)];
const programs = pages
  .filter((page) => page.endsWith('.md'))
  .flatMap((page) => {
    const text = readFileSync(page, 'utf8').replaceAll('\r\n', '\n');
    return [...text.matchAll(/^ *```(?:ts|typescript)\n(.*?)^ *```$/gms)].map(
      ({ 1: code, index }) => {
        const fence = text.slice(0, index).split('\n').length;
        return {
          place: `${page}:${fence}`,
          file: `${page.replace('/', '-')}-${fence}.mts`,
          // Padded, so that an error has the line number of the page.
          code: '\n'.repeat(fence) + code,
          promised: [...code.matchAll(/console\.log\(.*\); \/\/ (.*)$/gm)].map((match) => match[1]),
        };
      },
    );
  });

// The programs run against a fresh build, installed as a user gets it.
let project: string;
beforeAll(async () => {
  project = await mkdtemp(join(tmpdir(), 'webgpu-cull-docs-'));
  const installed = join(project, 'node_modules/webgpu-cull');
  await mkdir(installed, { recursive: true });
  for (const name of readdirSync('node_modules')) {
    await symlink(resolve('node_modules', name), join(project, 'node_modules', name), 'junction');
  }
  await buildLibrary(installed);
  for (const { file, code } of programs) await writeFile(join(project, file), code);
  const config = {
    extends: resolve('tsconfig.json'),
    include: [
      '*.mts',
      resolve('src/gpu/wgsl-imports.d.ts'),
      resolve('src/lods/script-imports.d.ts'),
      resolve('shaders/reflected.d.ts'),
    ],
  };
  await writeFile(join(project, 'tsconfig.json'), JSON.stringify(config));
});
afterAll(() => rm(project, { recursive: true }));

test('the culler and the service each have a program that promises output', () => {
  const places = programs
    .filter(({ promised }) => promised.length > 0)
    .map(({ place }) => place.split(':')[0]);
  expect(places).toEqual(expect.arrayContaining(['docs/culler.md', 'docs/service.md']));
});

test('every link leads to a file, and to a heading that it has', () => {
  const anchorsOf = (file: string) =>
    [...readFileSync(file, 'utf8').matchAll(/^#+ (.*)$/gm)].map(({ 1: heading }) =>
      heading
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const links = [...pages, 'CHANGELOG.md', 'CONTRIBUTING.md']
    .filter((page) => page.endsWith('.md'))
    .flatMap((page) =>
      [...readFileSync(page, 'utf8').matchAll(/\]\((?!https?:)([^#)]*)#?([^)]*)\)/g)].map(
        ({ 1: path, 2: anchor }) => ({
          page,
          file: path ? join(dirname(page), path) : page,
          anchor,
        }),
      ),
    );
  const isBroken = ({ file, anchor }) =>
    !existsSync(file) || (anchor && !anchorsOf(file).includes(anchor));
  expect(links.length).toBeGreaterThan(100);
  expect(links.filter(isBroken)).toEqual([]);
});

test('every program type-checks', () => {
  const tsc = ['node_modules/typescript/bin/tsc', '--project', project];
  const { status, stdout } = spawnSync(process.execPath, tsc, { encoding: 'utf8' });
  expect({ status, stdout }).toEqual({ status: 0, stdout: '' });
});

for (const { place, file, promised } of programs)
  test(
    `${place} runs, and prints what its comments promise`,
    slowIf(!place.startsWith('README')),
    () => {
      // This tsconfig has no aliases, so 'webgpu-cull' is the installed package.
      const env = { TSX_TSCONFIG_PATH: resolve('tsconfig.build.json'), FORCE_COLOR: '0' };
      const { status, stdout, stderr } = runNode([join(project, file)], env);
      expect(status, stderr).toBe(0);
      expect(stdout.split('\n').slice(0, -1), stderr).toEqual(promised);
    },
  );
