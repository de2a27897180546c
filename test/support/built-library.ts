import { copyFile } from 'node:fs/promises';
import { join } from 'node:path';
import { build, mergeConfig } from 'vite';
import library from '../../vite.config.js';

/** Builds the package's code into a folder, as a user gets it. */
export async function buildLibrary(folder: string): Promise<void> {
  const outDir = join(folder, 'dist');
  await build(mergeConfig(library, { configFile: false, logLevel: 'error', build: { outDir } }));
  await copyFile('package.json', join(folder, 'package.json'));
}
