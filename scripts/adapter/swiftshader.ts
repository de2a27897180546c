import { existsSync, mkdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { isDebian, unpackDebian } from './debian.js';
import { cacheDirectory, say, type Driver } from './install-tools.js';

const MANIFEST = 'vk_swiftshader_icd.json';
const FILES = [MANIFEST, 'libvk_swiftshader.so', 'libvulkan.so.1'];
const BROWSER_DIRECTORIES = [
  '/usr/lib/chromium',
  '/usr/lib/chromium-browser',
  '/usr/lib64/chromium-browser',
  '/opt/google/chrome',
];

const REMEDY =
  process.platform === 'linux'
    ? `Install a Vulkan driver for your GPU, or install Chrome or Chromium, which hold SwiftShader. If the browser is not in ${BROWSER_DIRECTORIES.join(', ')}, run with VK_ICD_FILENAMES=DIR/${MANIFEST} LD_LIBRARY_PATH=DIR, where DIR is its folder. With micromamba installed, WEBGPU_CULL_ADAPTER=lavapipe works too.`
    : `Update your GPU's driver (WebGPU needs Metal or Direct3D 12), or install Chrome and set VK_ICD_FILENAMES to the ${MANIFEST} in its folder.`;

/** SwiftShader from an installed browser, from the cache, or from Debian's archive. */
export function swiftShader(): Driver {
  const cached = join(cacheDirectory(), 'swiftshader');
  const directory = [...BROWSER_DIRECTORIES, cached].find(isComplete) ?? download(cached);
  return { manifest: join(directory, MANIFEST), loaderDirectory: directory };
}

function isComplete(directory: string): boolean {
  return FILES.every((file) => existsSync(join(directory, file)));
}

function download(destination: string): string {
  if (!isDebian()) throw new Error(`SwiftShader is not installed. ${REMEDY}`);
  say(`Getting SwiftShader: unpacking Debian's chromium-common into ${destination}.`);
  unpackDebian({ packages: ['chromium-common'], remedy: REMEDY }, (root) => {
    mkdirSync(destination, { recursive: true });
    for (const file of FILES) {
      renameSync(join(root, 'usr/lib/chromium', file), join(destination, file));
    }
  });
  return destination;
}
