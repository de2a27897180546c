import { copyFileSync, existsSync, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { condaPrefix } from './conda.js';
import type { Driver } from './install-tools.js';

const LOADER = 'libvulkan.so.1';
const OTHERWISE =
  'Or unset WEBGPU_CULL_ADAPTER, and set VK_ICD_FILENAMES to the lvp_icd JSON file of a recent Mesa.';

/** Lavapipe from the cache or from conda-forge. Dawn rejects the one in Debian 12. */
export function lavapipe(): Driver {
  const prefix = condaPrefix('lavapipe', ['mesa-lavapipe', 'libvulkan-loader'], OTHERWISE);
  // The loader gets a folder to itself, so that conda's other libraries do not shadow the system's.
  const loaderDirectory = join(prefix, 'loader');
  if (!existsSync(join(loaderDirectory, LOADER))) {
    mkdirSync(loaderDirectory, { recursive: true });
    copyFileSync(join(prefix, 'lib', LOADER), join(loaderDirectory, LOADER));
  }
  const manifests = join(prefix, 'share/vulkan/icd.d');
  const manifest = readdirSync(manifests).find((name) => name.startsWith('lvp_icd'))!;
  return { manifest: join(manifests, manifest), loaderDirectory };
}
