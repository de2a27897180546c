import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { cachedChromium } from '../../scripts/browser/cached-chromium.js';
import { findChromium } from '../../scripts/browser/find-chromium.js';

let root;
beforeEach(() => {
  root = mkdtempSync(join(tmpdir(), 'find-chromium-'));
  vi.stubEnv('WEBGPU_CULL_CHROMIUM', '');
  vi.stubEnv('XDG_CACHE_HOME', root);
  vi.stubEnv('PATH', [join(root, 'first'), join(root, 'second')].join(delimiter));
});
afterEach(() => {
  vi.unstubAllEnvs();
  rmSync(root, { recursive: true });
});

function executable(name) {
  const path = join(root, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, '', { mode: 0o755 });
  return path;
}

test('takes the setting before PATH', () => {
  executable('first/chromium');
  const chosen = executable('my-browser');
  vi.stubEnv('WEBGPU_CULL_CHROMIUM', chosen);
  expect(findChromium()).toBe(chosen);
});

test('takes the first program on PATH, and passes over a folder of that name', () => {
  mkdirSync(join(root, 'first/chromium'), { recursive: true });
  const chrome = executable('first/google-chrome');
  executable('second/chromium');
  expect(findChromium()).toBe(chrome);
});

test('refuses a setting that names no program', () => {
  executable('first/chromium');
  vi.stubEnv('WEBGPU_CULL_CHROMIUM', root);
  expect(findChromium).toThrow(`WEBGPU_CULL_CHROMIUM is '${root}', which is not an executable`);
});

test('a download that fails gives the remedy, and a cached copy needs no apt', () => {
  expect(() => cachedChromium('The remedy.')).toThrow(/apt-get .* failed:[^]*The remedy\./);
  const launcher = executable('webgpu-cull/chromium/launch');
  expect(cachedChromium('The remedy.')).toBe(launcher);
});
