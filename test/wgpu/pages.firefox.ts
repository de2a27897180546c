import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { PNG } from 'pngjs';
import { type Browser, launch } from 'puppeteer-core';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { condaPrefix } from '../../scripts/adapter/conda.js';
import { wgsl } from '../../scripts/wgsl-plugin.js';
import library from '../../vite.config.js';
import { colorCount, LAUNCH_TIMEOUT, serveBuilt, watchDevices } from '../support/browser.js';

const PATIENCE = { timeout: 90_000, interval: 200 };
// conda-forge's Firefox does not declare the libraries that it loads.
const PACKAGES = ['firefox=157', 'gtk3', 'alsa-lib', 'dbus'];

let browser: Browser;
beforeAll(async () => {
  const prefix = condaPrefix('firefox', PACKAGES);
  const libraries = [process.env.LD_LIBRARY_PATH, join(prefix, 'lib')].filter(Boolean);
  browser = await launch({
    browser: 'firefox',
    executablePath: join(prefix, 'bin/FirefoxApp/firefox'),
    defaultViewport: { width: 320, height: 240 },
    env: { ...process.env, LD_LIBRARY_PATH: libraries.join(delimiter) },
    extraPrefsFirefox: {
      'dom.webgpu.enabled': true,
      'gfx.webgpu.ignore-blocklist': true,
      // It then looks up no host, and reaches only the pages of these tests.
      'network.dns.disabled': true,
      'network.proxy.type': 0,
    },
  });
}, LAUNCH_TIMEOUT);
afterAll(() => browser?.close());

async function open(config: Parameters<typeof serveBuilt>[0], path = '') {
  const site = await serveBuilt(config);
  const page = await browser.newPage();
  const [logged, errors]: string[][] = [[], []];
  page.on('console', (message) =>
    (message.type() === 'error' ? errors : logged).push(message.text()),
  );
  page.on('pageerror', (error) => errors.push(String(error)));
  await page.evaluateOnNewDocument(watchDevices);
  onTestFinished(async () => {
    await page.close();
    await site.close();
  });
  await page.goto(site.url + path);
  return { page, logged, errors };
}

test("the README's example prints what its comments promise", async () => {
  const [, example] = /```ts\r?\n(.*?)```/s.exec(readFileSync('README.md', 'utf8'))!;
  const promised = [...example.matchAll(/console\.log\(.*\); \/\/ (.*)/g)].map((match) => match[1]);
  const root = mkdtempSync(join(tmpdir(), 'webgpu-cull-readme-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const inBrowser = `
    const requestDevice = async () => (await navigator.gpu.requestAdapter()).requestDevice();
    const console = {
      log: (list) => window.console.log(\`\${list.constructor.name}(\${list.length}) [ \${list.join(', ')} ]\`),
    };`;
  writeFileSync(join(root, 'main.ts'), example.replace(/import .*webgpu-cull\/node.*/, inBrowser));
  writeFileSync(join(root, 'index.html'), '<script type="module" src="./main.ts"></script>');
  const { logged, errors } = await open({
    configFile: false,
    root,
    base: './',
    plugins: [wgsl()],
    resolve: library.resolve,
  });
  expect(promised).toHaveLength(2);
  await expect.poll(() => [...errors, ...logged], PATIENCE).toEqual(promised);
});

test('the demo draws a frame with LODs and occlusion, which its check finds right', async () => {
  const path = 'city.html?count=2000&traffic=0&inset=0';
  const { page, errors } = await open({ configFile: 'demo/vite.config.ts' }, path);
  const data = (selector: string, name: string) =>
    page.$eval(selector, (element, key) => element.getAttribute(`data-${key}`), name);
  await expect
    .poll(async () => errors[0] ?? Number(await data('#drawn', 'value')) > 0, PATIENCE)
    .toBe(true);
  expect(Number(await data('#drawn', 'value'))).toBeLessThan(2000);

  await page.$eval('[data-setting="verify"] button', (button) => button.click());
  await expect.poll(() => data('#verdict', 'result'), PATIENCE).toBe('pass');
  await page.addStyleTag({ content: 'body > :not(#view) { visibility: hidden !important }' });
  const picture = PNG.sync.read(Buffer.from(await page.screenshot()));
  expect(colorCount(picture)).toBeGreaterThan(150);
  expect(errors).toEqual([]);
});
