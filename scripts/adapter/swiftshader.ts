import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { cacheDirectory, run, say, type Driver } from './install-tools.js';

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

function isDebian(): boolean {
  const release = '/etc/os-release';
  return existsSync(release) && /^ID="?debian"?$/m.test(readFileSync(release, 'utf8'));
}

function download(destination: string): string {
  if (!isDebian()) throw new Error(`SwiftShader is not installed. ${REMEDY}`);
  say(`Getting SwiftShader: unpacking Debian's chromium-common into ${destination}.`);
  say('This happens once, needs no root and installs nothing on the system.');

  mkdirSync(destination, { recursive: true });
  const work = mkdtempSync(`${destination}-download-`);
  try {
    // Package lists of our own: the system's may be empty or stale, and only root can update them.
    mkdirSync(join(work, 'lists/partial'), { recursive: true });
    const config = [
      `Dir::State::Lists "${work}/lists";`,
      `Dir::Cache "${work}";`,
      '#clear APT::Update::Post-Invoke;',
      '#clear APT::Update::Post-Invoke-Success;',
    ];
    writeFileSync(join(work, 'apt.conf'), config.join('\n') + '\n');
    run('apt-get', ['-c', 'apt.conf', 'update'], work, REMEDY);
    run('apt-get', ['-c', 'apt.conf', 'download', 'chromium-common'], work, REMEDY);
    const archive = readdirSync(work).find((name) => name.endsWith('.deb'))!;
    run('dpkg-deb', ['--extract', archive, 'root'], work, REMEDY);
    for (const file of FILES) {
      renameSync(join(work, 'root/usr/lib/chromium', file), join(destination, file));
    }
  } finally {
    rmSync(work, { recursive: true, force: true });
  }
  return destination;
}
