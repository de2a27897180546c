// The packed package in a user's project: in Node, through Vite, and as plain modules.

import { spawnSync } from 'node:child_process';
import { cp, mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Browser } from 'playwright-core';
import { createServer, preview } from 'vite';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { LAUNCH_TIMEOUT, launchBrowser, serveBuilt } from '../support/browser.js';
import { buildLibrary } from '../support/built-library.js';
import { SLOW } from '../support/slow.js';

/** A flat grid of 512 triangles, of which its 64 border edges need about as many. */
const PROGRAM = `
  import { autoLods } from 'webgpu-cull/lods';
  const positions = [];
  for (let cell = 0; cell < 256; cell++)
    for (const corner of [0, 1, 2, 2, 1, 3]) positions.push((cell % 16) + (corner & 1), (cell >> 4) + (corner >> 1), 0);
  const outcome = await autoLods().simplify({ positions }).then(
    ({ lods }) => (lods.at(-1).parts[0].indexCount < 3 * 100 ? 'simplified' : 'unchanged'),
    ({ code, message }) => code + ': ' + message,
  );
  console.log(outcome);
  globalThis.outcome = outcome;`;
const MISSING = /^unsupported: .*npm install meshoptimizer/;
const LOCAL = { host: '127.0.0.1', port: 0 };

let folder: string;
const projectOf = (hasPeer: boolean) => join(folder, hasPeer ? 'with-peer' : 'without-peer');

function npm(command: string, cwd: string) {
  const flags = `--offline --ignore-scripts --cache ${join(folder, 'cache')}`;
  const { status, stderr } = spawnSync(`npm ${command} ${flags}`, {
    cwd,
    shell: true,
    encoding: 'utf8',
  });
  expect(status, stderr).toBe(0);
}

describe('installed from a tarball', SLOW, () => {
  let browser: Browser;

  beforeAll(async () => {
    folder = await mkdtemp(join(tmpdir(), 'webgpu-cull-lods-'));
    await buildLibrary(join(folder, 'package'));
    const manifest = join(folder, 'package/package.json');
    // npm would run `prepare`, even with --ignore-scripts.
    const { scripts: _, ...fields } = (await import('../../package.json')).default;
    await writeFile(manifest, JSON.stringify(fields));
    npm('pack ./package', folder);
    for (const hasPeer of [true, false]) {
      const project = projectOf(hasPeer);
      await mkdir(project);
      await writeFile(join(project, 'package.json'), '{ "type": "module" }');
      await writeFile(join(project, 'main.js'), PROGRAM);
      await writeFile(
        join(project, 'index.html'),
        '<script type="module" src="./main.js"></script>',
      );
      npm(`install --no-audit ../${fields.name}-${fields.version}.tgz`, project);
    }
    const peer = 'node_modules/meshoptimizer';
    await cp(peer, join(projectOf(true), peer), { recursive: true, dereference: true });
    browser = await launchBrowser();
  }, LAUNCH_TIMEOUT);

  afterAll(async () => {
    await browser?.close();
    await rm(folder, { recursive: true });
  });

  async function outcomeAt(url: string) {
    const page = await browser.newPage();
    onTestFinished(() => page.close());
    await page.goto(url);
    return (await page.waitForFunction('globalThis.outcome')).jsonValue();
  }

  async function serveFiles(root: string) {
    const server = await preview({
      configFile: false,
      logLevel: 'error',
      appType: 'mpa',
      root,
      build: { outDir: root },
      preview: { ...LOCAL, cors: true },
    });
    onTestFinished(() => server.close());
    return `http://127.0.0.1:${(server.httpServer.address() as AddressInfo).port}`;
  }

  describe.each([
    ['with meshoptimizer', true, /^simplified/],
    ['without meshoptimizer', false, MISSING],
  ])('%s', (_, hasPeer, expected) => {
    test('Node waits for the answer, and then ends', () => {
      const options = { cwd: projectOf(hasPeer), encoding: 'utf8', timeout: 60_000 } as const;
      // A launcher's NODE_PATH may lead to this repository's own copy.
      const env = { ...process.env, NODE_PATH: '' };
      const { status, stdout, stderr } = spawnSync(process.execPath, ['main.js'], {
        ...options,
        env,
      });
      expect(status, stderr).toBe(0);
      expect(stdout).toMatch(expected);
    });

    test("Vite's production build", async () => {
      const site = await serveBuilt({ configFile: false, root: projectOf(hasPeer), base: './' });
      onTestFinished(() => site.close());
      expect(await outcomeAt(site.url)).toMatch(expected);
    });

    test("Vite's dev server, which pre-bundles it", async () => {
      const root = projectOf(hasPeer);
      const server = await createServer({
        configFile: false,
        logLevel: 'error',
        root,
        server: LOCAL,
      });
      onTestFinished(() => server.close());
      await server.listen();
      expect(await outcomeAt(server.resolvedUrls!.local[0])).toMatch(expected);
    });

    test('plain modules from another origin, with an import map', async () => {
      const project = projectOf(hasPeer);
      const cdn = await serveFiles(join(project, 'node_modules'));
      const imports = {
        'webgpu-cull/lods': `${cdn}/webgpu-cull/dist/lods/index.js`,
        ...(hasPeer && {
          'meshoptimizer/simplifier': `${cdn}/meshoptimizer/meshopt_simplifier.js`,
        }),
      };
      const page = `<script type="importmap">${JSON.stringify({ imports })}</script>
        <script type="module" src="./main.js"></script>`;
      await writeFile(join(project, 'plain.html'), page);
      expect(await outcomeAt(`${await serveFiles(project)}/plain.html`)).toMatch(expected);
    });
  });
});
