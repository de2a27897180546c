import { spawnSync } from 'node:child_process';
import { copyFileSync, existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { cacheDirectory, run, say, type Driver } from './install-tools.js';

const LOADER = 'libvulkan.so.1';
const REMEDY =
  'Install micromamba (https://mamba.readthedocs.io) and put it on PATH, or unset ' +
  'WEBGPU_CULL_ADAPTER and set VK_ICD_FILENAMES to the lvp_icd JSON file of a recent Mesa.';

/** Lavapipe from the cache or from conda-forge. Dawn rejects the one in Debian 12. */
export function lavapipe(): Driver {
  const prefix = join(cacheDirectory(), 'lavapipe');
  // The loader gets a folder to itself, so that conda's other libraries do not shadow the system's.
  const loaderDirectory = join(prefix, 'loader');
  if (!existsSync(join(loaderDirectory, LOADER))) {
    install(prefix);
    mkdirSync(loaderDirectory);
    copyFileSync(join(prefix, 'lib', LOADER), join(loaderDirectory, LOADER));
  }
  const manifests = join(prefix, 'share/vulkan/icd.d');
  const manifest = readdirSync(manifests).find((name) => name.startsWith('lvp_icd'))!;
  return { manifest: join(manifests, manifest), loaderDirectory };
}

function install(prefix: string): void {
  if (spawnSync('micromamba', ['--version']).error) {
    throw new Error(`WEBGPU_CULL_ADAPTER=lavapipe needs micromamba to get lavapipe. ${REMEDY}`);
  }
  say(
    `Getting lavapipe: installing conda-forge's mesa-lavapipe into ${prefix}. This happens once.`,
  );
  rmSync(prefix, { recursive: true, force: true });
  mkdirSync(cacheDirectory(), { recursive: true });
  const options = ['--yes', '--prefix', prefix, '--override-channels', '--channel', 'conda-forge'];
  const packages = ['mesa-lavapipe', 'libvulkan-loader'];
  run('micromamba', ['create', ...options, ...packages], cacheDirectory(), REMEDY);
}
